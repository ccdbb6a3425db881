/* role.h - what a piece of text is for. A theme gives each role its colours; no page names a colour. */
#pragma once

enum role {
    ROLE_TEXT,
    ROLE_DIM,
    ROLE_STRONG,
    ROLE_HEADING,
    ROLE_CODE,
    ROLE_LINK,
    ROLE_GOOD,
    ROLE_INFO,
    ROLE_WARNING,
    ROLE_CRITICAL,
    ROLE_BAR,
    ROLE_BUSY,
    ROLE_TAIL,
    ROLE_DRIVER,
    ROLE_WAITING,
    ROLE_LOST,
    ROLE_SIDE_A,
    ROLE_SIDE_B,
    ROLE_COLUMN,
    ROLE_SORTED,
    ROLE_SELECTED,
    ROLE_TITLE,
    ROLE_TAB,
    ROLE_CURRENT_TAB,
    ROLE_KEY,
    ROLE_STATUS,
    ROLE_COUNT
};

struct role_info {
    const char *name; /* in theme files */
    const char *help;
};

extern const struct role_info roles[ROLE_COUNT];
