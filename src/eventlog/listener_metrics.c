/* The totals of a plan's metrics, from the tallies of its query's stages and of the driver. */
#include "eventlog/listener_state.h"

#include "stats/order.h"

/* A stage that added to a tally. */
struct source {
    int64_t stage_id;
    size_t previous; /* the same tally's source before this one, or NOT_FOUND */
};

/* One query's tallies together, each with the stages that it came from. */
struct merged {
    struct tallies tallies;
    VEC(size_t) last_source; /* beside each tally */
    VEC(struct source) sources;
};

static void merge(struct merged *merged, const struct tallies *tallies, int64_t stage_id)
{
    EACH (tally, tallies->all) {
        size_t index = tallies_merge(&merged->tallies, *tally);
        while (merged->last_source.n <= index)
            vec_push(&merged->last_source, NOT_FOUND);
        if (known(stage_id)) {
            vec_push(&merged->sources, (struct source){stage_id, merged->last_source.at[index]});
            merged->last_source.at[index] = merged->sources.n - 1;
        }
    }
}

/* Most metrics of a stage have the same list, and a live run makes each list again and again: equal ones are shared. */
static struct ids stages_of(struct listener *listener, const struct merged *merged, size_t tally, struct ids earlier)
{
    int_vec *ids = &listener->ids;
    ids->n = 0;
    EACH (id, earlier)
        vec_push(ids, *id);
    for (size_t at = merged->last_source.at[tally]; at != NOT_FOUND; at = merged->sources.at[at].previous)
        vec_push(ids, merged->sources.at[at].stage_id);
    if (!ids->n)
        return (struct ids){0};
    sort_unique(ids);
    const void *kept = run_keep_text(listener->run, (struct slice){(const char *)ids->at, ids->n * sizeof *ids->at});
    return (struct ids){kept, ids->n};
}

static void total_plan(struct listener *listener, struct merged *merged, int64_t plan, int64_t size)
{
    struct run *run = listener->run;
    if (!size || !merged->last_source.n)
        return;
    const struct node *last = &run->nodes.at[plan + size - 1];
    for (int64_t i = run->nodes.at[plan].metric; i < last->metric + last->metric_count; i++) {
        struct metric *metric = &run->metrics.at[i];
        size_t index = tallies_find(&merged->tallies, listener->accumulators.at[i]);
        if (index == NOT_FOUND)
            continue;
        const struct tally *tally = &merged->tallies.all.at[index];
        metric->total = tally->total;
        metric->largest = tally->largest;

        metric->stage_ids = stages_of(listener, merged, index, metric->stage_ids);
    }
}

/* Lists the first attempt of each of the query's stages. Returns whether one has tallied more since the last settle. */
static bool list_stages(const struct listener *listener, const struct query *query, int_vec *stages)
{
    const struct run *run = listener->run;
    bool changed = false;
    EACH (job_id, query->job_ids) {
        EACH (stage_id, run_job(run, *job_id)->stage_ids) {
            const struct stage *stage = run_stage(run, *stage_id, NONE);
            if (!stage)
                continue;
            size_t first = listener->stages.at[stage - run->stages.at].first_attempt;
            changed |= listener->stages.at[first].tallied_line > listener->before_settle.line_count;
            vec_push(stages, (int64_t)first);
        }
    }
    return changed;
}

void total_metrics(struct listener *listener, size_t query)
{
    const struct query *item = &listener->run->queries.at[query];
    int_vec stages = {0};
    struct query_state *state = &listener->queries.at[query];
    if (state->closed)
        return;
    if (list_stages(listener, item, &stages) || state->changed) {
        struct merged merged = {0};
        sort_unique(&stages);
        merge(&merged, &listener->queries.at[query].driver, NONE);
        EACH (stage, stages)
            merge(&merged, &listener->stages.at[*stage].tallies, listener->run->stages.at[*stage].id);
        total_plan(listener, &merged, item->plan, item->plan_size);

        tallies_free(&merged.tallies);
        vec_free(&merged.last_source);
        vec_free(&merged.sources);
    }
    vec_free(&stages);
}

void close_metrics(struct listener *listener, size_t query)
{
    const struct run *run = listener->run;
    struct query_state *state = &listener->queries.at[query];
    int_vec stages = {0};
    bool done = !state->closed && state->job_ids.n;
    EACH (id, state->job_ids)
        done &= run_job(run, *id)->status == JOB_SUCCEEDED;
    list_stages(listener, &run->queries.at[query], &stages);
    EACH (stage, stages)
        done &= !listener->stages.at[*stage].is_shared;
    if (done) {
        total_metrics(listener, query);
        EACH (stage, stages)
            tallies_free(&listener->stages.at[*stage].tallies);
        tallies_free(&state->driver);
        state->closed = true;
    }
    vec_free(&stages);
}

void reopen_metrics(struct listener *listener, size_t query)
{
    const struct run *run = listener->run;
    const struct query *item = &run->queries.at[query];
    struct query_state *state = &listener->queries.at[query];
    const struct node *last =
        state->closed && item->plan_size ? &run->nodes.at[item->plan + item->plan_size - 1] : NULL;
    for (int64_t i = last ? run->nodes.at[item->plan].metric : 0; last && i < last->metric + last->metric_count; i++)
        if (known(run->metrics.at[i].total) && tallies_find(&state->driver, listener->accumulators.at[i]) == NOT_FOUND)
            tallies_merge(&state->driver, (struct tally){listener->accumulators.at[i], run->metrics.at[i].total,
                                                         run->metrics.at[i].largest});
    state->closed = false;
}
