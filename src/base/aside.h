/* aside.h - long work on another thread, while the caller does some of its own. */
#pragma once

#include "base/progress.h"

struct errand {
    void (*work)(void *context, const struct progress *progress);
    void *context;
};

/* Returns when both are done. Only this thread reports to `progress`, and cancelling that stops both. */
void do_both(struct errand aside, struct errand here, const struct progress *progress);
