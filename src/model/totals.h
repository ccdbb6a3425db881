/* totals.h - what the tasks of a stage attempt or an executor add up to. */
#pragma once

#include "model/tasks.h"

/* The highest sample of each kind of memory, in bytes. */
enum peak {
    PEAK_HEAP,
    PEAK_OFF_HEAP,
    PEAK_EXECUTION,
    PEAK_STORAGE,
    PEAK_DIRECT,
    PEAK_JVM_RSS,
    PEAK_PYTHON_RSS,
    PEAK_OTHER_RSS,
    PEAK_COUNT
};

extern const char *const peak_keys[PEAK_COUNT]; /* in JSON, CSV and the store */

struct totals {
    union {
        int64_t sum[TASK_FIELD_COUNT]; /* from FIRST_METRIC on, over every attempt */
        /* In the room of the fields that have no sum. */
        struct {
            int64_t succeeded, failed, killed;
            int64_t peak[PEAK_COUNT];
        };
    };
};

_Static_assert(offsetof(struct totals, peak[PEAK_COUNT]) == offsetof(struct totals, sum[FIRST_METRIC]), "they differ");

struct totals totals_blank(void);
NEVER_NULL struct totals *totals_copy(struct totals totals);
void totals_add(struct totals *totals, const struct totals *more);
/* Counts the task under its outcome and adds its metrics. */
void totals_add_task(struct totals *totals, const struct task *task);
void totals_add_tasks(struct totals *totals, const struct tasks *tasks);
