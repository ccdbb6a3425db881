/* What a fix would change, as changes to stages and claims on the clock, and what a replay says that saves. */
#include "rules/checker.h"

#include "stats/order.h"

/* No fix makes a stage's work free. */
#define LEAST_KEPT 0.03

void draft_basis(struct draft *draft, enum certainty certainty, const char *basis)
{
    draft->certainty = certainty;
    draft->it.basis = basis;
}

static double share_of(const struct stage *stage, int64_t task_ms)
{
    return ratio(task_ms, stage_sum(stage, TASK_DURATION_MS));
}

void draft_spare(struct draft *draft, const struct stage *stage, int64_t task_ms)
{
    if (stage)
        vec_push(&draft->remedy.changes, (struct stage_change){stage, MAX(1 - share_of(stage, task_ms), LEAST_KEPT)});
}

void draft_spare_share(struct draft *draft, const struct stage *stage, double share)
{
    if (stage)
        draft_spare(draft, stage, scale(or_zero(stage_sum(stage, TASK_RUN_MS)), share));
}

void draft_drop_stage(struct draft *draft, const struct stage *stage)
{
    if (stage)
        vec_push(&draft->remedy.changes, (struct stage_change){stage, 0});
}

void draft_resplit(struct draft *draft, const struct stage *stage, int64_t tasks, int64_t task_ms)
{
    vec_push(&draft->remedy.changes,
             (struct stage_change){stage, MAX(share_of(stage, task_ms), LEAST_KEPT / 10), tasks});
}

void draft_cut_tasks(struct draft *draft, const struct stage *stage, int64_t piece_ms, bool clips)
{
    vec_push(&draft->remedy.changes, (struct stage_change){stage, 1, .piece_ms = MAX(piece_ms, 1), .clips = clips});
}

void draft_spare_clock(struct draft *draft, int64_t at_ms, int64_t wall_ms)
{
    if (wall_ms > 0)
        vec_push(&draft->remedy.claims, (struct clock_claim){at_ms, wall_ms});
}

static void merge_change(struct stage_change *change, const struct stage_change *other, enum overlap overlap)
{
    if (!(change->kept > 0 && other->kept > 0))
        change->kept = 0;
    else if (overlap == PARTS_OF_ONE)
        change->kept = MAX(change->kept + other->kept - 1, LEAST_KEPT);
    else if (overlap == SEPARATE_FIXES || change->kept > 1)
        change->kept *= other->kept;
    else
        change->kept = MIN(change->kept, other->kept);
    change->tasks = change->tasks ? change->tasks : other->tasks;
    if (!change->piece_ms) {
        change->piece_ms = other->piece_ms;
        change->clips = other->clips;
    }
}

static void add_items(const struct run *run, struct remedy *remedy, const struct remedy *more, enum overlap overlap)
{
    struct map changes = {0};
    struct map claims = {0};
    EACH (change, remedy->changes)
        map_put(&changes, (uint64_t)(change->stage - run->stages.at), (size_t)(change - remedy->changes.at));
    EACH (claim, remedy->claims)
        map_put(&claims, (uint64_t)claim->at_ms, (size_t)(claim - remedy->claims.at));
    EACH (change, more->changes) {
        size_t at = map_get(&changes, (uint64_t)(change->stage - run->stages.at));
        if (at < remedy->changes.n) {
            merge_change(&remedy->changes.at[at], change, overlap);
        } else {
            map_put(&changes, (uint64_t)(change->stage - run->stages.at), remedy->changes.n);
            vec_push(&remedy->changes, *change);
        }
    }
    EACH (claim, more->claims) {
        size_t at = map_get(&claims, (uint64_t)claim->at_ms);
        if (at < remedy->claims.n) {
            remedy->claims.at[at].ms = MAX(remedy->claims.at[at].ms, claim->ms);
        } else {
            map_put(&claims, (uint64_t)claim->at_ms, remedy->claims.n);
            vec_push(&remedy->claims, *claim);
        }
    }
    map_free(&changes);
    map_free(&claims);
}

void remedy_add(const struct run *run, struct remedy *remedy, const struct remedy *more, enum overlap overlap)
{
    struct remedy whole = {0};
    add_items(run, &whole, more, PARTS_OF_ONE);
    if (remedy->changes.at || remedy->claims.at) {
        add_items(run, remedy, &whole, overlap);
        remedy_free(&whole);
    } else {
        *remedy = whole;
    }
}

static void cut_long_tasks(const struct checker *checker, struct rewrite *rewrite, const struct stage_change *change)
{
    double factor = checker->limit[change->clips ? STRAGGLER_FACTOR : SKEW_FACTOR];
    for (size_t i = 0, count = rewrite->task_ms.n; i < count; i++) {
        if (ratio(rewrite->task_ms.at[i], change->piece_ms) <= factor)
            continue;
        for (; !change->clips && rewrite->task_ms.at[i] > change->piece_ms; rewrite->task_ms.at[i] -= change->piece_ms)
            vec_push(&rewrite->task_ms, change->piece_ms);
        rewrite->task_ms.at[i] = MIN(rewrite->task_ms.at[i], change->piece_ms);
    }
}

struct pricing {
    const struct checker *checker;
    const struct stage_change *changes;
};

static const struct stage *changed_stage(const void *context, size_t index)
{
    return ((const struct pricing *)context)->changes[index].stage;
}

static struct rewrite rewrite_changed(const void *context, size_t index)
{
    const struct checker *checker = ((const struct pricing *)context)->checker;
    const struct stage_change *change = &((const struct pricing *)context)->changes[index];
    struct rewrite rewrite =
        change->kept > 0 ? rewrite_of(checker->analysis, change->stage) : (struct rewrite){change->stage};
    if (change->piece_ms)
        cut_long_tasks(checker, &rewrite, change);
    if (change->tasks && change->kept > 0)
        rewrite_split(checker->analysis, &rewrite, change->tasks,
                      scale(or_zero(stage_sum(change->stage, TASK_DURATION_MS)), change->kept));
    else
        rewrite_scale(&rewrite, change->kept);
    return rewrite;
}

int64_t remedy_saving(const struct checker *checker, const struct remedy *remedy)
{
    if (!remedy->changes.n && !remedy->claims.n)
        return NONE;
    struct rewriter rewriter = {&(struct pricing){checker, remedy->changes.at}, remedy->changes.n, changed_stage,
                                rewrite_changed};
    int64_t ms = rewriter.count ? replay_saving(checker->analysis, rewriter) : 0;
    EACH (claim, remedy->claims)
        ms = add_known(ms, claim->ms);
    return MIN(ms, checker->analysis->account.duration_ms);
}

void remedy_free(struct remedy *remedy)
{
    vec_free(&remedy->changes);
    vec_free(&remedy->claims);
}
