/* Why a pair's time differs. Time = rows x task time a row / slots / the share of them in use, so the ratio of two
 * times is a product of four ratios, and the large ones are the reasons. */
#include "compare/steps.h"

#include <math.h>

#define STEADY 1.1

static double quotient(int64_t b, int64_t a)
{
    return a > 0 && b > 0 ? (double)b / (double)a : 1;
}

static bool moved(int64_t a, int64_t b, double factor)
{
    return (double)MAX(or_zero(a), or_zero(b)) > factor * (double)MIN(or_zero(a), or_zero(b));
}

static int64_t slots_of(const struct analysis *analysis, const struct work *work)
{
    int64_t slots = 0;
    EACH (index, work->stages)
        slots = MAX(slots, analysis->stages[*index].slots);
    return slots;
}

static int64_t longest_task_ms(const struct analysis *analysis, const struct work *work)
{
    int64_t longest_ms = 0;
    EACH (index, work->stages) {
        const struct tasks *tasks = &analysis->run->stages.at[*index].tasks;
        for (size_t row = 0; row < tasks->n; row++)
            longest_ms = MAX(longest_ms, task_get(tasks, row, TASK_DURATION_MS));
    }
    return longest_ms;
}

static bool counts(double factor, double whole)
{
    return log(factor) * log(whole) > 0 && fabs(log(factor)) >= MAX(log(STEADY), 0.25 * fabs(log(whole)));
}

static PRINTF(2, 3) void add_reason(struct buffer *why, const char *format, ...)
{
    struct arena scratch = {0};
    va_list values;
    va_start(values, format);
    buffer_separate(why, "; ");
    buffer_put(why, arena_vprintf(&scratch, format, values));
    va_end(values);
    arena_free(&scratch);
}

/* Signs that a setting took hold, which noise would not give. */
static bool add_effects(struct buffer *why, const struct totals *a, const struct totals *b)
{
    size_t before = why->n;
    if (moved(a->succeeded, b->succeeded, 1.5))
        add_reason(why, "it ran %s task%s instead of %s", NUMBER(b->succeeded), plural(b->succeeded),
                   NUMBER(a->succeeded));
    if (moved(a->sum[TASK_DISK_SPILL_BYTES], b->sum[TASK_DISK_SPILL_BYTES], 2))
        add_reason(why, "it spilled %s instead of %s", BYTES(b->sum[TASK_DISK_SPILL_BYTES]),
                   BYTES(a->sum[TASK_DISK_SPILL_BYTES]));
    if (moved(a->sum[TASK_SHUFFLE_WRITE_BYTES], b->sum[TASK_SHUFFLE_WRITE_BYTES], 1.5))
        add_reason(why, "it shuffled %s instead of %s", BYTES(b->sum[TASK_SHUFFLE_WRITE_BYTES]),
                   BYTES(a->sum[TASK_SHUFFLE_WRITE_BYTES]));
    return why->n > before;
}

static void add_factors(struct comparison *comparison, struct pair *pair, struct buffer *why)
{
    const struct work *a = pair->side[A];
    const struct work *b = pair->side[B];
    int64_t slots[BOTH] = {slots_of(comparison->analysis[A], a), slots_of(comparison->analysis[B], b)};
    double whole = quotient(b->ms, a->ms);
    double rows = quotient(b->totals.sum[TASK_INPUT_RECORDS], a->totals.sum[TASK_INPUT_RECORDS]);
    double effort = quotient(b->totals.sum[TASK_DURATION_MS], a->totals.sum[TASK_DURATION_MS]);
    double cores = quotient(slots[A], slots[B]);
    if (a->count != b->count && counts(quotient(b->count, a->count), whole)) {
        add_reason(why, "it ran %s time%s instead of %s", NUMBER(b->count), plural((int64_t)b->count),
                   NUMBER(a->count));
        pair->explained = true;
    } else if (counts(rows, whole)) {
        add_reason(why, "%s data: it read %s rows instead of %s", rows > 1 ? "more" : "less",
                   NUMBER(b->totals.sum[TASK_INPUT_RECORDS]), NUMBER(a->totals.sum[TASK_INPUT_RECORDS]));
        pair->explained = true;
    }
    if (counts(cores, whole)) {
        add_reason(why, "%s cores: it had %s slots instead of %s", cores > 1 ? "fewer" : "more", NUMBER(slots[B]),
                   NUMBER(slots[A]));
        pair->explained = true;
    }
    if (counts(effort / rows, whole) && !pair->only[A] && !pair->only[B])
        add_reason(why, "%s %s per row", FACTOR(MAX(effort / rows, rows / effort)),
                   effort > rows ? "slower" : "faster");
    if (counts(whole / effort / cores, whole)) {
        int64_t longest[BOTH] = {longest_task_ms(comparison->analysis[A], a),
                                 longest_task_ms(comparison->analysis[B], b)};
        if (counts(quotient(longest[B], longest[A]), whole))
            add_reason(why, "a %s tail: the longest task took %s instead of %s", whole > 1 ? "longer" : "shorter",
                       MS(longest[B]), MS(longest[A]));
        else
            add_reason(why, "%s cores stood idle", whole > 1 ? "more" : "fewer");
    }
}

void explain_pair(struct comparison *comparison, struct pair *pair)
{
    if (!pair->side[A] || !pair->side[B]) {
        pair->why = pair->side[A] ? "only in A" : "only in B";
        pair->explained = true;
        return;
    }
    struct buffer why = {0};
    if (pair->only[A] || pair->only[B]) {
        add_reason(&why, "a new plan");
        pair->explained = true;
    }
    int64_t longer_ms = MAX(comparison->analysis[A]->account.duration_ms, comparison->analysis[B]->account.duration_ms);
    if (moved(pair->side[A]->ms, pair->side[B]->ms, STEADY) && llabs(pair->delta_ms) >= longer_ms / 100) {
        add_factors(comparison, pair, &why);
        pair->explained |= add_effects(&why, &pair->side[A]->totals, &pair->side[B]->totals) &&
                           (pair->repartitioned ||
                            (count_changes(comparison, CHANGE_SETTING) + count_changes(comparison, CHANGE_VERSION) +
                             count_changes(comparison, CHANGE_RESOURCE)));
    }
    pair->why = buffer_finish(&why, &comparison->arena);
}
