/* progress.h - how long work tells its caller where it is, and learns that it should stop. */
#pragma once

#include "base/units.h"

struct progress {
    /* `total` may be NONE. Returning false cancels the work. Always called on the thread that started the work. */
    bool (*report)(void *context, const char *what, int64_t done, int64_t total);
    void *context;
};

/* False if the work should stop. `progress` may be NULL. */
static inline bool progress_step(const struct progress *progress, const char *what, int64_t done, int64_t total)
{
    return !progress || progress->report(progress->context, what, done, total);
}
