/* key.h - one press of a key, by the name that key tables and help use for it; or one act of the mouse. */
#pragma once

#include <stdbool.h>

enum mouse_act { NO_MOUSE, MOUSE_PRESS, MOUSE_DRAG, MOUSE_RELEASE, MOUSE_WHEEL_UP, MOUSE_WHEEL_DOWN };

struct key {
    /* A character in UTF-8; Up, Down, Left, Right, PgUp, PgDn, Home, End, Enter, Esc, Tab, Shift-Tab, Space, Backspace
     * or Delete; or one of those after "Ctrl-" or "Alt-". */
    char name[24];
    bool pasted;          /* it is text, and never a command */
    enum mouse_act mouse; /* in place of a name */
    int x, y;
};
