/* key.h - one press of a key, by the name that key tables and help use for it. */
#pragma once

#include <stdbool.h>

struct key {
    /* A character in UTF-8; Up, Down, Left, Right, PgUp, PgDn, Home, End, Enter, Esc, Tab, Shift-Tab, Space, Backspace
     * or Delete; or one of those after "Ctrl-" or "Alt-". */
    char name[24];
    bool pasted; /* it is text, and never a command */
};
