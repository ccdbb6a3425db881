/* signals.h - the signals that concern a full-screen program. Handlers only set flags, but for the one for crashes. */
#pragma once

#include <stdbool.h>

/* A crash puts back the modes that `input` has now, and writes `undo` to standard output. */
void signals_catch(int input);
void signals_set_undo(const char *undo);
void signals_release(void);

/* Whether that signal has come since it was last taken. */
bool signal_take(int number);
/* SIGTERM, SIGHUP or SIGQUIT if one has come; otherwise 0. */
int signal_to_end(void);
/* Stops the process as Ctrl-Z would have, and returns when it is continued. */
void signals_suspend(void);
/* Sleeps until `input` can be read, a signal is pending or the time is up. A negative time never is. */
bool signals_wait_for(int input, int timeout_ms);
