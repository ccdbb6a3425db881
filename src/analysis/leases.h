/* leases.h - how long dynamic allocation would hold executors, given when tasks need them. */
#pragma once

#include "analysis/replay.h"

/* Set the first two members, and zero the rest. */
struct leases {
    struct allocation allocation;
    int64_t slots_each;
    int64_t needed, executor_ms;
    int_vec since_ms; /* for each executor: when it became needed, or idle */
};

/* From that time on, so many tasks run. Times never go back. */
void leases_note(struct leases *leases, int64_t at_ms, int64_t tasks);
/* The slot time that was held by the end. Frees the leases. */
int64_t leases_close(struct leases *leases, int64_t end_ms);
