/* Jobs, stages and the RDDs that they list. */
#include "eventlog/fold_state.h"

size_t fold_stage(struct fold *fold, int64_t id, int64_t attempt)
{
    struct run *run = fold->run;
    attempt = or_zero(attempt);
    const struct stage *found = run_stage(run, id, attempt);
    if (found)
        return (size_t)(found - run->stages.at);
    const struct stage *earlier = run_stage(run, id, NONE);
    size_t index = run->stages.n;
    struct stage_state state = {.first_attempt = index};
    struct stage stage = {
        .id = id,
        .attempt = attempt,
        .submit_ms = NONE,
        .end_ms = NONE,
        .job_id = NONE,
        .planned_tasks = NONE,
        .writes_shuffle = NONE,
        .totals = totals_blank(),
    };
    if (earlier) {
        state.first_attempt = fold->stages.at[earlier - run->stages.at].first_attempt;
        stage.job_id = earlier->job_id;
    }
    vec_push(&fold->stages, state);
    vec_push(&run->stages, stage);
    run_index_stage(run, index);
    return index;
}

void fold_retire_if_done(struct fold *fold, size_t stage)
{
    struct stage_state *state = &fold->stages.at[stage];
    if (state->retired || state->running > 0 || fold->run->stages.at[stage].status <= STAGE_ACTIVE)
        return;
    state->retired = true;
    tasks_trim(&fold->run->stages.at[stage].tasks);
}

static const char *storage_level(struct fold *fold, const cJSON *level)
{
    bool memory = cJSON_IsTrue(json_at(level, "Use Memory"));
    bool disk = cJSON_IsTrue(json_at(level, "Use Disk"));
    if (!memory && !disk)
        return NULL;
    if (cJSON_IsTrue(json_at(level, "Use Off Heap")))
        return "OFF_HEAP";
    struct buffer name = {0};
    buffer_put(&name, !memory ? "DISK_ONLY" : disk ? "MEMORY_AND_DISK" : "MEMORY_ONLY");
    if (memory && !cJSON_IsTrue(json_at(level, "Deserialized")))
        buffer_put(&name, "_SER");
    if (json_integer(level, "Replication") > 1)
        buffer_printf(&name, "_%s", ID(json_integer(level, "Replication")));
    const char *kept = fold_text(fold, name.at);
    vec_free(&name);
    return kept;
}

static struct rdd *add_rdd(struct fold *fold, int64_t id, const cJSON *info)
{
    bool cut = false;
    struct arena scratch = {0};
    const cJSON *scope = json_parse(&scratch, slice_of(json_text(info, "Scope")), &cut);
    struct rdd rdd = {
        .id = id,
        .partitions = json_integer(info, "Number of Partitions"),
        .scope_id = json_integer(scope, "id"),
        .cached_from_stage = NONE,
        .unpersist_ms = NONE,
        .scope = fold_member(fold, scope, "name"),
        .call_site = fold_member(fold, info, "Callsite"),
        .parent_ids = fold_ids(fold, info, "Parent IDs"),
    };
    arena_free(&scratch);
    map_put(&fold->run->rdd_at, (uint64_t)id, fold->run->rdds.n);
    vec_push(&fold->run->rdds, rdd);
    return vec_last(&fold->run->rdds);
}

static struct ids add_rdds(struct fold *fold, const cJSON *infos, int64_t stage_id)
{
    int_vec ids = {0};
    EACH_JSON (info, infos) {
        int64_t id = json_integer(info, "RDD ID");
        if (!known(id))
            continue;
        struct rdd *rdd = run_rdd(fold->run, id);
        rdd = rdd ? rdd : add_rdd(fold, id, info);
        rdd->name = fold_member(fold, info, "Name");
        if (!rdd->storage_level && (rdd->storage_level = storage_level(fold, json_at(info, "Storage Level"))))
            rdd->cached_from_stage = stage_id;
        vec_push(&ids, id);
    }
    struct ids kept = run_keep_ids(fold->run, &ids);
    vec_free(&ids);
    return kept;
}

/* The stage that a Stage Info object describes; NULL if it names none. */
static struct stage *read_stage_info(struct fold *fold, const cJSON *info)
{
    int64_t id = json_integer(info, "Stage ID");
    if (!known(id))
        return NULL;
    size_t index = fold_stage(fold, id, json_integer(info, "Stage Attempt ID"));
    struct stage *stage = &fold->run->stages.at[index];
    if (!stage->name) {
        stage->name = fold_member(fold, info, "Stage Name");
        stage->details = fold_member(fold, info, "Details");
        stage->parent_ids = fold_ids(fold, info, "Parent IDs");
        stage->rdd_ids = add_rdds(fold, json_at(info, "RDD Info"), id);
    }
    /* Submission lowers the count to the partitions that are still missing. */
    if (stage->status == STAGE_PENDING || !known(stage->planned_tasks))
        stage->planned_tasks = json_integer(info, "Number of Tasks");
    return stage;
}

static void link_to_query(struct fold *fold, const struct job *job)
{
    if (!known(job->query_id))
        return;
    size_t index = fold_query(fold, job->query_id);
    vec_push(&fold->queries.at[index].job_ids, job->id);
}

void on_job_start(struct fold *fold, const cJSON *event)
{
    struct run *run = fold->run;
    const cJSON *properties = json_at(event, "Properties");
    struct job job = {
        .id = json_integer(event, "Job ID"),
        .submit_ms = fold_time(fold, json_time(event, "Submission Time")),
        .end_ms = NONE,
        .query_id = json_integer(properties, "spark.sql.execution.id"),
        .batch_id = json_integer(properties, "streaming.sql.batchId"),
        .setting_set = fold_setting_set(fold, properties),
        .description = fold_member(fold, properties, "spark.job.description"),
        .call_site = fold_member(fold, properties, "callSite.short"),
        .group = fold_member(fold, properties, "spark.jobGroup.id"),
        .tags = fold_member(fold, properties, "spark.job.tags"),
        .stream_id = fold_member(fold, properties, "sql.streaming.queryId"),
        .stage_ids = fold_ids(fold, event, "Stage IDs"),
    };
    if (!known(job.id) || run_job(run, job.id))
        return;
    EACH_JSON (info, json_at(event, "Stage Infos")) {
        struct stage *stage = read_stage_info(fold, info);
        if (!stage)
            continue;
        /* One job can skip a stage that a later one then runs. */
        const struct job *owner = run_job(run, stage->job_id);
        if (!owner || (owner->status != JOB_RUNNING && !known(stage->submit_ms)))
            stage->job_id = job.id;
    }
    link_to_query(fold, &job);
    map_put(&run->job_at, (uint64_t)job.id, run->jobs.n);
    vec_push(&run->jobs, job);
}

void on_job_end(struct fold *fold, const cJSON *event)
{
    struct job *job = run_job(fold->run, json_integer(event, "Job ID"));
    int64_t end_ms = fold_time(fold, json_time(event, "Completion Time"));
    if (!job)
        fold->run->info.ends_without_start++;
    if (!job || job->status != JOB_RUNNING)
        return;
    const cJSON *result = json_at(event, "Job Result");
    job->end_ms = end_ms;
    job->status = text_is(json_text(result, "Result"), "JobSucceeded") ? JOB_SUCCEEDED : JOB_FAILED;
    job->failure = fold_member(fold, json_at(result, "Exception"), "Message");
    if (known(job->query_id))
        fold_query(fold, job->query_id);
    EACH (id, job->stage_ids) {
        struct stage *stage = run_stage(fold->run, *id, NONE);
        if (stage && stage->status == STAGE_PENDING)
            stage->status = STAGE_SKIPPED;
    }
}

void on_stage_submitted(struct fold *fold, const cJSON *event)
{
    const cJSON *info = json_at(event, "Stage Info");
    struct stage *stage = read_stage_info(fold, info);
    if (!stage)
        return;
    stage->status = STAGE_ACTIVE;
    stage->planned_tasks = json_integer(info, "Number of Tasks");
    stage->submit_ms = fold_time(fold, json_time(info, "Submission Time"));
    fold->stages.at[stage - fold->run->stages.at].retired = false;
}

void on_stage_completed(struct fold *fold, const cJSON *event)
{
    const cJSON *info = json_at(event, "Stage Info");
    struct stage *stage = read_stage_info(fold, info);
    if (!stage)
        return;
    int64_t submit_ms = fold_time(fold, json_time(info, "Submission Time"));
    fold->run->info.ends_without_start += known(submit_ms) && stage->status == STAGE_PENDING;
    stage->submit_ms = known(submit_ms) ? submit_ms : stage->submit_ms;
    stage->end_ms = fold_time(fold, json_time(info, "Completion Time"));
    stage->failure = fold_member(fold, info, "Failure Reason");
    stage->status = stage->failure ? STAGE_FAILED : known(submit_ms) ? STAGE_COMPLETE : STAGE_SKIPPED;
    fold_retire_if_done(fold, (size_t)(stage - fold->run->stages.at));
}

void on_unpersist(struct fold *fold, const cJSON *event)
{
    struct rdd *rdd = run_rdd(fold->run, json_integer(event, "RDD ID"));
    if (rdd)
        rdd->unpersist_ms = fold->last_ms;
}
