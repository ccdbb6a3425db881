#include "model/totals.h"

const char *const peak_keys[PEAK_COUNT] = {"peak_heap_bytes",       "peak_off_heap_bytes", "peak_execution_bytes",
                                           "peak_storage_bytes",    "peak_direct_bytes",   "peak_jvm_rss_bytes",
                                           "peak_python_rss_bytes", "peak_other_rss_bytes"};

struct totals totals_blank(void)
{
    struct totals totals;
    EACH_OF (sum, totals.sum)
        *sum = NONE;
    totals.succeeded = totals.failed = totals.killed = 0;
    return totals;
}

struct totals *totals_copy(struct totals totals)
{
    return memcpy(xresize(NULL, 1, sizeof totals), &totals, sizeof totals);
}

void totals_add(struct totals *totals, const struct totals *more)
{
    totals->succeeded += more->succeeded;
    totals->failed += more->failed;
    totals->killed += more->killed;
    for (size_t field = FIRST_METRIC; field < TASK_FIELD_COUNT; field++)
        totals->sum[field] = add_known(totals->sum[field], more->sum[field]);
    for (size_t peak = 0; peak < PEAK_COUNT; peak++)
        totals->peak[peak] = MAX(totals->peak[peak], more->peak[peak]);
}

static void count(struct totals *totals, int64_t outcome)
{
    totals->succeeded += outcome == OUTCOME_SUCCESS;
    totals->failed += outcome == OUTCOME_FAILED || outcome == OUTCOME_RESUBMITTED;
    totals->killed += outcome == OUTCOME_KILLED;
}

void totals_add_task(struct totals *totals, const struct task *task)
{
    count(totals, task->field[TASK_OUTCOME]);
    for (size_t field = FIRST_METRIC; field < TASK_FIELD_COUNT; field++)
        totals->sum[field] = add_known(totals->sum[field], task->field[field]);
}

void totals_add_tasks(struct totals *restrict totals, const struct tasks *tasks)
{
    for (size_t row = 0; row < tasks->n; row++) {
        count(totals, task_get(tasks, row, TASK_OUTCOME));
        for (enum task_field field = FIRST_METRIC; field < TASK_FIELD_COUNT; field++)
            totals->sum[field] = add_known(totals->sum[field], task_get(tasks, row, field));
    }
}
