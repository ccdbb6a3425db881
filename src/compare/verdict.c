/* Whether B is really faster or slower than A. One unchanged job can vary by half from run to run. */
#include "compare/steps.h"

#include <math.h>

#define CLEAR_DRIFT 0.25
enum { RUNS_FOR_RANK_TEST = 5 };

const char *const verdict_names[] = {"inconclusive", "same", "faster", "slower"};

/* As a share of the smaller, so that swapping sides gives the same size. */
static double distance(int64_t a, int64_t b)
{
    return ratio(llabs(a - b), MAX(MIN(a, b), 1));
}

static bool ranges_overlap(struct ids a, struct ids b)
{
    return a.at[0] <= b.at[b.n - 1] && b.at[0] <= a.at[a.n - 1];
}

/* Mann-Whitney, two-sided, by the normal approximation with continuity correction. */
static double rank_test(struct ids a, struct ids b)
{
    double wins = 0;
    EACH (first, a)
        EACH (second, b)
            wins += (*first > *second) + 0.5 * (*first == *second);
    double pairs = (double)a.n * (double)b.n;
    return erfc(MAX(fabs(wins - pairs / 2) - 0.5, 0) / sqrt(pairs * (double)(a.n + b.n + 1) / 6));
}

static void conclude(struct comparison *comparison, bool real, bool small, const char *reason)
{
    if (real)
        comparison->verdict = comparison->change > 0 ? SLOWER : FASTER;
    else
        comparison->verdict = small ? SAME : INCONCLUSIVE;
    comparison->reason = reason;
}

static void decide_by_reruns(struct comparison *comparison, double size)
{
    struct ids a = comparison->durations[A];
    struct ids b = comparison->durations[B];
    const char *ranges = SAY("A's %s runs took %s to %s, and B's %s took %s to %s", NUMBER(a.n), MS(a.at[0]),
                             MS(a.at[a.n - 1]), NUMBER(b.n), MS(b.at[0]), MS(b.at[b.n - 1]));
    if (MIN(a.n, b.n) >= RUNS_FOR_RANK_TEST) {
        double p = rank_test(a, b);
        conclude(comparison, p < 0.05 && size > 0, size < CLEAR_CHANGE,
                 SAY("%s; a rank test gives p = %.3f.", ranges, p));
    } else {
        bool overlap = ranges_overlap(a, b);
        conclude(comparison, !overlap && size >= CLEAR_CHANGE, size < CLEAR_CHANGE,
                 SAY("%s: the ranges %s, and the medians differ by %s.", ranges, overlap ? "overlap" : "do not overlap",
                     SHARE(size)));
    }
}

/* No change to a job's queries touches its start-up, so that shows a busier or a quieter machine. */
static const char *sign_of_drift(struct comparison *comparison)
{
    int64_t a_ms = comparison->analysis[A]->account.ms[TIME_START_UP];
    int64_t b_ms = comparison->analysis[B]->account.ms[TIME_START_UP];
    bool drifted = (b_ms > a_ms) == (comparison->delta_ms > 0) && llabs(b_ms - a_ms) >= SECOND_MS &&
                   distance(a_ms, b_ms) >= CLEAR_DRIFT;
    return drifted ? SAY(" Start-up went from %s to %s too, so the machine may explain part of the difference.",
                         MS(a_ms), MS(b_ms))
                   : "";
}

static void decide_by_causes(struct comparison *comparison, double size)
{
    int64_t explained_ms = 0;
    EACH (pair, comparison->pairs)
        explained_ms += pair->explained ? pair->delta_ms : 0;
    bool explained = comparison->delta_ms && (double)explained_ms / (double)comparison->delta_ms > 0.5;
    if (ranges_overlap(comparison->durations[A], comparison->durations[B]))
        conclude(comparison, false, !comparison->delta_ms,
                 comparison->delta_ms ? "The durations of A's runs overlap those of B's. Compare three runs of each."
                                      : "The durations are equal.");
    else if (size > 1)
        conclude(comparison, true, false,
                 SAY("With so few runs the noise is unknown, but one side took more than twice as long as the other.%s",
                     sign_of_drift(comparison)));
    else if (explained && size >= CLEAR_CHANGE)
        conclude(comparison, true, false,
                 SAY("With so few runs the noise is unknown, but most of the difference is in work that changed.%s",
                     sign_of_drift(comparison)));
    else
        conclude(comparison, false, false,
                 SAY("With so few runs the noise is unknown, and %s. Judge by rows, bytes and plans instead, or "
                     "compare three runs of each.",
                     size < CLEAR_CHANGE ? "the difference is small" : "no change explains most of the difference"));
}

static void decide_by_batches(struct comparison *comparison)
{
    const struct stream_summary *a = comparison->stream[A];
    const struct stream_summary *b = comparison->stream[B];
    double size = distance(a->median_ms, b->median_ms);
    bool slower = b->median_ms > a->median_ms;
    /* Longer batches are no loss if they are larger too, so the rate must agree. */
    bool agrees = slower == (b->processing_rate < a->processing_rate) &&
                  distance(or_zero(a->processing_rate), or_zero(b->processing_rate)) >= CLEAR_CHANGE;
    bool apart = slower ? b->median_ms > a->p95_ms : a->median_ms > b->p95_ms;
    comparison->change = ratio(b->median_ms - a->median_ms, a->median_ms);
    conclude(comparison, size >= CLEAR_CHANGE && agrees && apart, size < CLEAR_CHANGE,
             SAY("Streams are judged by their batches: the median batch time went from %s to %s, and rows processed "
                 "per minute went from %s to %s.",
                 MS(a->median_ms), MS(b->median_ms), NUMBER(a->processing_rate), NUMBER(b->processing_rate)));
}

bool look_alike(const struct comparison *comparison)
{
    return MAX(comparison->matched[A], comparison->matched[B]) >= 0.5;
}

/* A rewrite can leave little to match, so a name of the user's own vouches for the job. */
static bool are_one_job(const struct comparison *comparison)
{
    const struct run_info *a = &comparison->analysis[A]->run->info;
    const struct run_info *b = &comparison->analysis[B]->run->info;
    return look_alike(comparison) || (!run_name_is_generic(a) && shape_of(a->name) == shape_of(or_else(b->name, "")));
}

const char *incomparable(const struct comparison *comparison)
{
    for (int side = A; side < BOTH; side++) {
        if (comparison->diagnosis[side]->failures.cause)
            return side == A ? "A failed" : "B failed";
        if (!comparison->stream[side] && !run_is_over(comparison->analysis[side]->run) &&
            comparison->analysis[side]->scope.kind == SCOPE_RUN)
            return side == A ? "A's log has no end" : "B's log has no end";
        if (!comparison->analysis[side]->account.busy_slot_ms && comparison->analysis[!side]->account.busy_slot_ms)
            return side == A ? "A ran no task" : "B ran no task";
    }
    return are_one_job(comparison) ? NULL : "The runs do different work";
}

void decide(struct comparison *comparison)
{
    int64_t a_ms = comparison->analysis[A]->account.duration_ms;
    double size = distance(a_ms, a_ms + comparison->delta_ms);
    comparison->change = ratio(comparison->delta_ms, a_ms);
    if (incomparable(comparison))
        conclude(comparison, false, false, SAY("%s, so the durations cannot be compared.", incomparable(comparison)));
    else if (comparison->stream[A])
        decide_by_batches(comparison);
    else if (MIN(comparison->durations[A].n, comparison->durations[B].n) >= FEW_RUNS)
        decide_by_reruns(comparison, size);
    else
        decide_by_causes(comparison, size);
}
