#include "analysis/scope.h"

struct span run_span(const struct run *run)
{
    int64_t start_ms = or_zero(run->info.start_ms);
    return (struct span){start_ms, start_ms + run_duration_ms(&run->info)};
}

static struct span span_in(struct span window, int64_t from_ms, int64_t to_ms)
{
    if (!known(from_ms))
        return span_within((struct span){to_ms, to_ms}, window);
    return span_within((struct span){from_ms, known(to_ms) ? to_ms : window.to}, window);
}

struct span job_span(const struct run *run, const struct job *job)
{
    int64_t from_ms = job->submit_ms;
    int64_t to_ms = job->end_ms;
    /* A finished application runs nothing, so a job without an end lost the event: its stages tell when it ended. */
    if (!known(to_ms) && run->info.has_end) {
        EACH (id, job->stage_ids) {
            const struct stage *stage = run_stage(run, *id, NONE);
            if (stage && stage->job_id == job->id && known(stage->submit_ms))
                to_ms = MAX(to_ms, known(stage->end_ms) ? stage->end_ms : run->info.end_ms);
        }
        to_ms = MAX(to_ms, from_ms);
    }
    return span_in(run_span(run), from_ms, to_ms);
}

struct span query_span(const struct run *run, const struct query *query)
{
    return span_in(run_span(run), query->start_ms, query->end_ms);
}

struct span stage_span(const struct run *run, const struct stage *stage)
{
    const struct job *job = run_job(run, stage->job_id);
    bool outlived_by_job = !known(stage->end_ms) && job && known(job->end_ms);
    return span_in(run_span(run), stage->submit_ms, outlived_by_job ? job->end_ms : stage->end_ms);
}

struct span task_span(const struct run *run, const struct stage *stage, size_t row)
{
    int64_t launch_ms = task_get(&stage->tasks, row, TASK_LAUNCH_MS);
    int64_t duration_ms = task_get(&stage->tasks, row, TASK_DURATION_MS);
    if (known(launch_ms) && known(duration_ms))
        return span_in(run_span(run), launch_ms, launch_ms + duration_ms);
    if (task_get(&stage->tasks, row, TASK_OUTCOME) != OUTCOME_RUNNING)
        return span_in(run_span(run), NONE, launch_ms);
    return span_in(run_span(run), launch_ms, known(stage->submit_ms) ? stage_span(run, stage).to : NONE);
}

static struct span range_of(const struct run *run, const struct scope *scope)
{
    struct span whole = run_span(run);
    return span_in(whole, whole.from + scope->time.from, known(scope->time.to) ? whole.from + scope->time.to : NONE);
}

static bool overlaps(struct span span, struct span range)
{
    return span.from < range.to && span.to > range.from;
}

bool scope_has_job(const struct run *run, const struct scope *scope, const struct job *job)
{
    const struct query *query = run_query(run, job->query_id);
    switch (scope->kind) {
    case SCOPE_QUERY:
        return query && scope_has_query(run, scope, query);
    case SCOPE_GROUP:
        return text_is(job->group, scope->group);
    case SCOPE_TIME:
        return overlaps(job_span(run, job), range_of(run, scope));
    default:
        return true;
    }
}

bool scope_has_query(const struct run *run, const struct scope *scope, const struct query *query)
{
    switch (scope->kind) {
    case SCOPE_QUERY:
        return query->id == scope->query_id || query->root_id == scope->query_id;
    case SCOPE_GROUP:
        EACH (id, query->job_ids)
            if (run_job(run, *id) && text_is(run_job(run, *id)->group, scope->group))
                return true;
        return false;
    case SCOPE_TIME:
        return overlaps(query_span(run, query), range_of(run, scope));
    default:
        return true;
    }
}

bool scope_check(const struct run *run, const struct scope *scope, struct error *err)
{
    if (scope->kind == SCOPE_QUERY && !run_query(run, scope->query_id))
        return fail(err, "this run has no query %s", ID(scope->query_id));
    if (scope->kind == SCOPE_TIME && !span_length(range_of(run, scope)))
        return fail(err, "that range holds none of the run, which lasted %s", MS(run_duration_ms(&run->info)));
    bool found = scope->kind != SCOPE_GROUP;
    EACH (job, run->jobs)
        found = found || scope_has_job(run, scope, job);
    return found || fail(err, "this run has no job group %s", scope->group);
}

void scope_windows(const struct run *run, const struct scope *scope, span_vec *windows)
{
    if (scope->kind == SCOPE_RUN || scope->kind == SCOPE_TIME) {
        vec_push(windows, scope->kind == SCOPE_RUN ? run_span(run) : range_of(run, scope));
        return;
    }
    EACH (job, run->jobs)
        if (scope_has_job(run, scope, job))
            vec_push(windows, job_span(run, job));
    EACH (query, run->queries)
        if (scope_has_query(run, scope, query))
            vec_push(windows, query_span(run, query));
    spans_merge(windows);
}

const char *scope_label(const struct scope *scope, struct arena *arena)
{
    switch (scope->kind) {
    case SCOPE_QUERY:
        return arena_printf(arena, "query %s", ID(scope->query_id));
    case SCOPE_GROUP:
        return arena_printf(arena, "group %s", scope->group);
    case SCOPE_TIME:
        return arena_printf(arena, "%s to %s", MS(scope->time.from),
                            known(scope->time.to) ? MS(scope->time.to) : "the end");
    default:
        return "the whole run";
    }
}
