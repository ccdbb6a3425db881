/* Structured Streaming queries and their micro-batches. */
#include "eventlog/fold_state.h"

/* A restarted query keeps its id, and is one stream here. */
static struct stream_query *stream_of(struct fold *fold, const cJSON *object)
{
    struct run *run = fold->run;
    const char *id = or_else(fold_member(fold, object, "id"), "?");
    size_t index = map_get(&fold->stream_at, hash_string(id));
    if (index == NOT_FOUND) {
        index = run->streams.n;
        map_put(&fold->stream_at, hash_string(id), index);
        vec_push(&run->streams, (struct stream_query){.id = id, .start_ms = NONE, .end_ms = NONE});
    }
    struct stream_query *stream = &run->streams.at[index];
    stream->name = or_else(fold_member(fold, object, "name"), stream->name);
    stream->start_ms = min_known(stream->start_ms, json_time(object, "timestamp"));
    return stream;
}

void on_stream_started(struct fold *fold, const cJSON *event)
{
    stream_of(fold, event)->end_ms = NONE;
}

void on_stream_terminated(struct fold *fold, const cJSON *event)
{
    struct stream_query *stream = stream_of(fold, event);
    stream->end_ms = fold->last_ms;
    stream->failure = fold_member(fold, event, "exception");
}

static int64_t sum_over(const cJSON *list, const char *key)
{
    int64_t sum = NONE;
    EACH_JSON (item, list)
        sum = add_known(sum, json_integer(item, key));
    return sum;
}

static int64_t rate_over(const cJSON *sources, const char *key)
{
    int64_t rows_a_minute = NONE;
    EACH_JSON (source, sources)
        if (cJSON_IsNumber(json_at(source, key)) && json_at(source, key)->valuedouble >= 0)
            rows_a_minute = add_known(rows_a_minute, scale(60, json_at(source, key)->valuedouble));
    return rows_a_minute;
}

void on_stream_progress(struct fold *fold, const cJSON *event)
{
    const cJSON *progress = json_at(event, "progress");
    const cJSON *parts = json_at(progress, "durationMs");
    const cJSON *sources = json_at(progress, "sources");
    const cJSON *state = json_at(progress, "stateOperators");
    if (!progress)
        return;
    struct batch batch = {
        .stream_id = stream_of(fold, progress)->id,
        .source = fold_member(fold, cJSON_GetArrayItem(sources, 0), "description"),
        .sink = fold_member(fold, json_at(progress, "sink"), "description"),
        .watermark = fold_member(fold, json_at(progress, "eventTime"), "watermark"),
        .id = json_integer(progress, "batchId"),
        .start_ms = json_time(progress, "timestamp"),
        .duration_ms = json_integer(parts, "triggerExecution"),
        .offsets_ms = add_known(json_integer(parts, "latestOffset"), json_integer(parts, "getOffset")),
        .get_batch_ms = json_integer(parts, "getBatch"),
        .planning_ms = json_integer(parts, "queryPlanning"),
        .add_batch_ms = json_integer(parts, "addBatch"),
        .wal_ms = json_integer(parts, "walCommit"),
        .commit_ms = json_integer(parts, "commitOffsets"),
        .input_rows = sum_over(sources, "numInputRows"),
        .input_rate = rate_over(sources, "inputRowsPerSecond"),
        .processing_rate = rate_over(sources, "processedRowsPerSecond"),
        .state_rows = sum_over(state, "numRowsTotal"),
        .state_bytes = sum_over(state, "memoryUsedBytes"),
        .state_rows_removed = sum_over(state, "numRowsRemoved"),
    };
    vec_push(&fold->run->batches, batch);
}
