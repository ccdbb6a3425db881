/* terminal.h - the one module that knows curses: it shows a grid and waits for keys.
 * There is one terminal, and it is put back as it was on closing, on suspension and in a crash. */
#pragma once

#include "tui/grid.h"
#include "tui/key.h"
#include "tui/theme.h"

enum { FOREVER = -1 };

enum terminal_event {
    EVENT_TIMEOUT,
    EVENT_KEY,
    EVENT_REDRAW, /* it was resized or resumed */
    EVENT_END,    /* it was closed, or the process was told to end */
};

/* Draws on standard output. Keys come from standard input, or from /dev/tty if that is a pipe or a file. */
bool terminal_open(struct error *err);
/* If a signal asked the process to end, returns its number; otherwise 0. */
int terminal_close(void);

void terminal_size(int *width, int *height);
/* 0 for a monochrome terminal. */
int terminal_colours(void);
void terminal_show(const struct grid *grid, const struct theme *theme);
/* Makes the next terminal_show write every cell. */
void terminal_forget_screen(void);

/* While the mouse is off, the terminal uses it to select text. */
void terminal_use_mouse(bool on);
/* Gives the terminal to a program until it ends. */
bool terminal_lend(struct words command, struct error *err);

/* Sleeps until something happens. Ctrl-C arrives as a key, and Ctrl-Z is dealt with here. */
enum terminal_event terminal_wait(int timeout_ms, struct key *key);
/* For long work: whether to stop. It stays true until the next terminal_wait. */
bool terminal_interrupted(void);
