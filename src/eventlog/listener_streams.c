/* Structured Streaming queries and their micro-batches. */
#include "eventlog/listener_state.h"

/* A restarted query keeps its id, and is one stream here. */
static struct stream_query *stream_of(struct listener *listener, const struct json *object, int64_t at_ms)
{
    struct run *run = listener->run;
    const char *id = listener_text(listener, slice_or(json_text(object, "id"), "?"));
    size_t index = map_get(&listener->stream_at, hash_string(id));
    if (index == NOT_FOUND) {
        index = run->streams.n;
        map_put(&listener->stream_at, hash_string(id), index);
        vec_push(&run->streams, (struct stream_query){.id = id, .start_ms = NONE, .end_ms = NONE});
    }
    struct stream_query *stream = &run->streams.at[index];
    stream->name = or_else(listener_member(listener, object, "name"), stream->name);
    stream->start_ms = min_known(stream->start_ms, at_ms);
    return stream;
}

void on_stream_started(struct listener *listener, const struct json *event)
{
    stream_of(listener, event, json_time(event, "timestamp"))->end_ms = NONE;
}

void on_stream_terminated(struct listener *listener, const struct json *event)
{
    struct stream_query *stream = stream_of(listener, event, json_time(event, "timestamp"));
    stream->end_ms = listener->last_ms;
    stream->failure = listener_member(listener, event, "exception");
}

static int64_t sum_over(const struct json *list, const char *key)
{
    int64_t sum = NONE;
    EACH_JSON (item, list)
        sum = add_known(sum, json_integer(item, key));
    return sum;
}

static int64_t rate_over(const struct json *sources, const char *key)
{
    int64_t rows_a_minute = NONE;
    EACH_JSON (source, sources)
        if (json_is(json_at(source, key), JSON_NUMBER) && json_at(source, key)->number >= 0)
            rows_a_minute = add_known(rows_a_minute, scale(60, json_at(source, key)->number));
    return rows_a_minute;
}

void on_stream_progress(struct listener *listener, const struct json *event)
{
    const struct json *progress = json_at(event, "progress");
    const struct json *parts = json_at(progress, "durationMs");
    const struct json *sources = json_at(progress, "sources");
    const struct json *state = json_at(progress, "stateOperators");
    if (!progress)
        return;
    int64_t start_ms = json_time(progress, "timestamp");
    struct batch batch = {
        .stream_id = stream_of(listener, progress, start_ms)->id,
        .source = listener_member(listener, json_item(sources, 0), "description"),
        .sink = listener_member(listener, json_at(progress, "sink"), "description"),
        .watermark = listener_member(listener, json_at(progress, "eventTime"), "watermark"),
        .id = json_integer(progress, "batchId"),
        .start_ms = start_ms,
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
    vec_push(&listener->run->batches, batch);
}
