#include "eventlog/fold_state.h"

#include "base/glyph.h"
#include "eventlog/redact.h"

#define SQL_EVENT "org.apache.spark.sql.execution.ui.SparkListener"
#define STREAM_EVENT "org.apache.spark.sql.streaming.StreamingQueryListener$"

struct fold *fold_new(void)
{
    struct fold *fold = xcalloc(1, sizeof *fold);
    fold->run = run_new();
    fold->first_ms = fold->last_ms = fold->ended_ms = NONE;
    return fold;
}

void fold_free(struct fold *fold)
{
    if (!fold)
        return;
    run_free(fold->run);
    EACH (stage, fold->stages) {
        tallies_free(&stage->tallies);
        map_free(&stage->computed);
    }
    EACH (query, fold->queries) {
        tallies_free(&query->driver);
        vec_free(&query->job_ids);
        EACH_OF (update, query->updates)
            vec_free(update);
    }
    struct map *maps[] = {&fold->running_at, &fold->failure_at, &fold->setting_set_at, &fold->stream_at,
                          &fold->cleaned_at};
    EACH_OF (map, maps)
        map_free(*map);
    if (fold->has_user_secrets)
        regfree(&fold->user_secrets);
    EACH_OF (scratch, fold->scratch)
        vec_free(scratch);
    vec_free(&fold->stages);
    vec_free(&fold->queries);
    vec_free(&fold->running);
    vec_free(&fold->before_settle.replanned);
    vec_free(&fold->ids);
    free(fold);
}

struct run *fold_run(const struct fold *fold)
{
    return fold->run;
}

struct run *fold_release(struct fold *fold)
{
    struct run *run = fold->run;
    fold->run = NULL;
    return run;
}

void fold_take_place_of(struct fold *fold, struct run *earlier)
{
    struct run later = *fold->run;
    later.info.id = earlier->info.id;
    later.info.label = earlier->info.label;
    later.info.note = earlier->info.note;
    arena_absorb(&later.arena, &earlier->arena);
    *fold->run = *earlier;
    run_free(fold->run);
    *earlier = later;
    fold->run = earlier;
}

const char *fold_text(struct fold *fold, const char *text)
{
    if (!text)
        return NULL;
    struct run *run = fold->run;
    uint64_t key = hash_string(text);
    size_t index = map_get(&fold->cleaned_at, key);
    if (index != NOT_FOUND)
        return run->texts.at[index];
    EACH_OF (scratch, fold->scratch)
        buffer_clear(scratch);
    buffer_add_redacted(&fold->scratch[0], text);
    buffer_add_valid(&fold->scratch[1], (struct slice){fold->scratch[0].at, fold->scratch[0].n});
    const char *clean = run_keep_text(run, (struct slice){fold->scratch[1].at, fold->scratch[1].n});
    map_put(&fold->cleaned_at, key, map_get(&run->texts_at, hash_string(clean)));
    return clean;
}

const char *fold_member(struct fold *fold, const cJSON *object, const char *key)
{
    return fold_text(fold, json_text(object, key));
}

int64_t fold_time(struct fold *fold, int64_t time_ms)
{
    fold->first_ms = min_known(fold->first_ms, time_ms);
    fold->last_ms = MAX(fold->last_ms, time_ms);
    return time_ms;
}

struct ids fold_ids(struct fold *fold, const cJSON *object, const char *key)
{
    json_integers(object, key, &fold->ids);
    return run_keep_ids(fold->run, &fold->ids);
}

static void on_log_start(struct fold *fold, const cJSON *event)
{
    fold->run->info.spark_version = fold_member(fold, event, "Spark Version");
}

static void on_application_start(struct fold *fold, const cJSON *event)
{
    struct run_info *info = &fold->run->info;
    info->name = fold_member(fold, event, "App Name");
    info->app_id = fold_member(fold, event, "App ID");
    info->app_attempt = fold_member(fold, event, "App Attempt ID");
    info->user = fold_member(fold, event, "User");
    info->start_ms = fold_time(fold, json_time(event, "Timestamp"));
    info->has_start = known(info->start_ms);
}

static void on_application_end(struct fold *fold, const cJSON *event)
{
    fold->ended_ms = fold_time(fold, json_time(event, "Timestamp"));
    fold->run->info.has_end = true;
    fold->run->info.exit_code = json_integer(event, "ExitCode");
}

static const struct {
    const char *name;
    event_handler *handle;
} handlers[] = {
    {"SparkListenerJobStart", on_job_start},
    {"SparkListenerJobEnd", on_job_end},
    {"SparkListenerStageSubmitted", on_stage_submitted},
    {"SparkListenerStageCompleted", on_stage_completed},
    {"SparkListenerBlockUpdated", on_block_updated},
    {"SparkListenerUnpersistRDD", on_unpersist},
    {"SparkListenerStageExecutorMetrics", on_stage_peaks},
    {"SparkListenerExecutorMetricsUpdate", on_driver_peaks},
    {"SparkListenerExecutorAdded", on_executor_added},
    {"SparkListenerExecutorRemoved", on_executor_removed},
    {"org.apache.spark.scheduler.SparkListenerExecutorExcluded", on_executor_excluded},
    {"org.apache.spark.scheduler.SparkListenerExecutorBlacklisted", on_executor_excluded},
    {"SparkListenerBlockManagerAdded", on_block_manager_added},
    {"SparkListenerResourceProfileAdded", on_resource_profile},
    {"SparkListenerEnvironmentUpdate", on_environment},
    {"SparkListenerLogStart", on_log_start},
    {"DBCEventLoggingListenerMetadata", on_log_start},
    {"SparkListenerApplicationStart", on_application_start},
    {"SparkListenerApplicationEnd", on_application_end},
    {SQL_EVENT "SQLExecutionStart", on_query_start},
    {SQL_EVENT "SQLExecutionEnd", on_query_end},
    {SQL_EVENT "SQLAdaptiveExecutionUpdate", on_plan_update},
    {SQL_EVENT "DriverAccumUpdates", on_driver_updates},
    {STREAM_EVENT "QueryStartedEvent", on_stream_started},
    {STREAM_EVENT "QueryProgressEvent", on_stream_progress},
    {STREAM_EVENT "QueryTerminatedEvent", on_stream_terminated},
};

bool fold_is_next_run(const struct fold *fold, const struct event_line *line)
{
    return line->kind == LINE_TREE && fold->run->info.has_start &&
           text_is(json_text(line->tree, "Event"), "SparkListenerLogStart");
}

static void fold_tree(struct fold *fold, const struct event_line *line)
{
    const char *name = json_text(line->tree, "Event");
    fold->run->info.cut_plans += line->cut;
    EACH_OF (handler, handlers) {
        if (text_is(handler->name, name)) {
            handler->handle(fold, line->tree);
            return;
        }
    }
}

void fold_line(struct fold *fold, const struct block *block, const struct event_line *line)
{
    struct run_info *info = &fold->run->info;
    if (fold->settled) {
        unsettle_tasks(fold);
        unsettle_queries(fold);
    }
    fold->settled = false;
    info->line_count++;
    info->text_bytes += (int64_t)line->text.n + 1;
    info->text_hash = (int64_t)hash_pair((uint64_t)info->text_hash, line->hash);
    switch (line->kind) {
    case LINE_TASK:
        fold_task(fold, block, line);
        break;
    case LINE_TREE:
        fold_tree(fold, line);
        break;
    case LINE_PLAN_UPDATE:
        fold_unparsed_plan(fold, line);
        break;
    case LINE_DAMAGED:
        info->damaged_lines++;
        break;
    }
}

void fold_settle(struct fold *fold)
{
    struct run *run = fold->run;
    struct run_info *info = &run->info;
    if (fold->settled)
        return;
    fold->settled = true;
    if (!info->has_start)
        info->start_ms = fold->first_ms;
    info->end_ms = known(elapsed(info->start_ms, fold->ended_ms)) ? fold->ended_ms : fold->last_ms;
    info->app_id = or_else(info->app_id, run_setting(run, 0, "spark.app.id"));
    info->name = or_else(info->name, run_setting(run, 0, "spark.app.name"));
    info->job_count = (int64_t)run->jobs.n;
    info->failed_jobs = 0;
    EACH (job, run->jobs)
        info->failed_jobs += job->status == JOB_FAILED;
    settle_tasks(fold);
    settle_queries(fold);
}
