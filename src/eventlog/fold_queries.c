/* SQL executions and their plans. */
#include "eventlog/fold_state.h"

#include "eventlog/redact.h"

size_t fold_query(struct fold *fold, int64_t id)
{
    struct run *run = fold->run;
    size_t index = map_get(&run->query_at, (uint64_t)id);
    if (index == NOT_FOUND) {
        index = run->queries.n;
        map_put(&run->query_at, (uint64_t)id, index);
        vec_push(&run->queries, (struct query){.id = id, .root_id = id, .start_ms = NONE, .end_ms = NONE});
        vec_push(&fold->queries, (struct query_state){0});
    }
    fold->queries.at[index].changed = true;
    return index;
}

/* NOT_FOUND if the event names no execution. */
static size_t query_of(struct fold *fold, const cJSON *event)
{
    int64_t id = json_integer(event, "executionId");
    return known(id) ? fold_query(fold, id) : NOT_FOUND;
}

static const char *metadata_lines(struct fold *fold, const cJSON *metadata)
{
    struct buffer lines = {0};
    EACH_JSON (entry, metadata)
        if (entry->string && cJSON_IsString(entry))
            buffer_printf(&lines, "%s: %s\n", entry->string,
                          is_secret_name(slice_of(entry->string)) ? REDACTED : entry->valuestring);
    const char *kept = fold_text(fold, lines.at);
    vec_free(&lines);
    return kept;
}

static const char *trimmed_name(struct fold *fold, const cJSON *info)
{
    return run_keep_text(fold->run, slice_trim(slice_of(or_else(fold_member(fold, info, "nodeName"), "?"))));
}

static void add_node(struct fold *fold, const cJSON *info, int64_t query_id, int64_t parent)
{
    struct run *run = fold->run;
    int64_t index = (int64_t)run->nodes.n;
    struct node node = {
        .query_id = query_id,
        .parent = parent,
        .metric = (int64_t)run->metrics.n,
        .name = trimmed_name(fold, info),
        .text = or_else(fold_member(fold, info, "simpleString"), ""),
        .metadata = metadata_lines(fold, json_at(info, "metadata")),
    };
    EACH_JSON (each, json_at(info, "metrics")) {
        struct metric metric = {
            .node = index,
            .accumulator = json_integer(each, "accumulatorId"),
            .name = or_else(fold_member(fold, each, "name"), "?"),
            .type = fold_member(fold, each, "metricType"),
            .total = NONE,
            .largest = NONE,
        };
        vec_push(&run->metrics, metric);
        node.metric_count++;
    }
    vec_push(&run->nodes, node);
    run_index_node(run, (size_t)index);
    EACH_JSON (child, json_at(info, "children"))
        add_node(fold, child, query_id, index);
    run->nodes.at[index].size = (int64_t)run->nodes.n - index;
}

static void set_plan(struct fold *fold, struct query *query, const cJSON *event)
{
    struct run *run = fold->run;
    const cJSON *root = json_at(event, "sparkPlanInfo");
    if (!cJSON_IsObject(root))
        return;
    query->plan = (int64_t)run->nodes.n;
    add_node(fold, root, query->id, NONE);
    query->plan_size = (int64_t)run->nodes.n - query->plan;
    if (!query->first_plan_size) {
        query->first_plan = query->plan;
        query->first_plan_size = query->plan_size;
    }
}

void on_query_start(struct fold *fold, const cJSON *event)
{
    size_t index = query_of(fold, event);
    if (index == NOT_FOUND)
        return;
    struct query *query = &fold->run->queries.at[index];
    int64_t root_id = json_integer(event, "rootExecutionId");
    query->root_id = known(root_id) ? root_id : query->id;
    query->start_ms = fold_time(fold, json_time(event, "time"));
    query->description = fold_member(fold, event, "description");
    query->details = fold_member(fold, event, "details");
    query->setting_set = fold_setting_set(fold, json_at(event, "modifiedConfigs"));
    set_plan(fold, query, event);
}

static struct buffer *next_update(struct fold *fold, size_t index)
{
    struct buffer *updates = fold->queries.at[index].updates;
    struct buffer oldest = updates[1];
    updates[1] = updates[0];
    updates[0] = oldest;
    buffer_clear(&updates[0]);
    fold->run->queries.at[index].plan_updates++;
    return &updates[0];
}

void fold_unparsed_plan(struct fold *fold, const struct event_line *line)
{
    buffer_add(next_update(fold, fold_query(fold, line->query_id)), line->text.at, line->text.n);
}

/* An update in a form that could not be set aside unparsed. It waits as text all the same, to keep one order. */
void on_plan_update(struct fold *fold, const cJSON *event)
{
    size_t index = query_of(fold, event);
    if (index == NOT_FOUND)
        return;
    char *text = cJSON_PrintUnformatted(event);
    if (!text)
        out_of_memory();
    buffer_put(next_update(fold, index), text);
    cJSON_free(text);
}

static void adopt_last_update(struct fold *fold, size_t index)
{
    struct arena scratch = {0};
    const cJSON *event = NULL;
    EACH_OF (update, fold->queries.at[index].updates) {
        if (!event && update->n) {
            bool cut = false;
            event = json_parse(&scratch, (struct slice){update->at, update->n}, &cut);
            fold->run->info.damaged_lines += !event;
            fold->run->info.cut_plans += cut;
        }
    }
    set_plan(fold, &fold->run->queries.at[index], event);
    arena_free(&scratch);
}

void on_query_end(struct fold *fold, const cJSON *event)
{
    int64_t end_ms = fold_time(fold, json_time(event, "time"));
    if (!run_query(fold->run, json_integer(event, "executionId"))) {
        fold->run->info.ends_without_start++;
        return;
    }
    size_t index = query_of(fold, event);
    struct query *query = &fold->run->queries.at[index];
    const char *message = fold_member(fold, event, "errorMessage");
    query->end_ms = end_ms;
    query->failure = or_else(message, NULL);
    fold->queries.at[index].has_verdict = message != NULL;
    adopt_last_update(fold, index);
    EACH_OF (update, fold->queries.at[index].updates)
        vec_free(update);
}

void on_driver_updates(struct fold *fold, const cJSON *event)
{
    if (!run_query(fold->run, json_integer(event, "executionId")))
        return;
    size_t index = query_of(fold, event);
    EACH_JSON (pair, json_at(event, "accumUpdates")) {
        struct accumulator_update update = {json_quantity(cJSON_GetArrayItem(pair, 0)),
                                            json_quantity(cJSON_GetArrayItem(pair, 1))};
        if (known(update.id) && known(update.amount))
            tallies_add(&fold->queries.at[index].driver, update.id, update.amount);
    }
}

static void settle_query(struct fold *fold, size_t index)
{
    struct run *run = fold->run;
    struct query *query = &run->queries.at[index];
    struct query_state *state = &fold->queries.at[index];
    if (query->job_ids.n != state->job_ids.n)
        query->job_ids = run_keep_ids(run, &state->job_ids);
    bool job_failed = false;
    EACH (job_id, query->job_ids)
        job_failed |= run_job(run, *job_id)->status == JOB_FAILED;
    bool failed = state->has_verdict ? query->failure != NULL : job_failed;
    query->status = !known(query->end_ms) ? JOB_RUNNING : failed ? JOB_FAILED : JOB_SUCCEEDED;

    if (state->updates[0].n) {
        vec_push(&fold->before_settle.replanned, *query);
        adopt_last_update(fold, index);
    }
    total_metrics(fold, index);
    state->changed = false;
}

void settle_queries(struct fold *fold)
{
    struct run *run = fold->run;
    struct before_settle *before = &fold->before_settle;
    before->nodes = run->nodes.n;
    before->metrics = run->metrics.n;
    before->damaged_lines = run->info.damaged_lines;
    before->cut_plans = run->info.cut_plans;
    for (size_t i = 0; i < fold->queries.n; i++)
        settle_query(fold, i);
    before->line_count = run->info.line_count;
}

void unsettle_queries(struct fold *fold)
{
    struct run *run = fold->run;
    struct before_settle *before = &fold->before_settle;
    run->nodes.n = before->nodes;
    run->metrics.n = before->metrics;
    run->info.damaged_lines = before->damaged_lines;
    run->info.cut_plans = before->cut_plans;
    EACH (query, before->replanned)
        run->queries.at[fold_query(fold, query->id)] = *query;
    before->replanned.n = 0;
}
