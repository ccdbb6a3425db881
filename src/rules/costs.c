#include "rules/costs.h"

int64_t rows_into(const struct stage *stage)
{
    return or_zero(add_known(stage_sum(stage, TASK_INPUT_RECORDS), stage_sum(stage, TASK_SHUFFLE_READ_RECORDS)));
}

int64_t rows_through(const struct checker *checker, const struct stage *stage)
{
    int64_t rows = rows_into(stage);
    EACH (index, facts_of(checker->analysis, stage)->nodes)
        rows = MAX(rows, node_rows(checker->run, &checker->run->nodes.at[*index]));
    return rows;
}

bool has_opaque_work(const struct checker *checker, const struct stage *stage)
{
    const struct stage_facts *facts = facts_of(checker->analysis, stage);
    EACH (index, facts->nodes) {
        const struct node *node = &checker->run->nodes.at[*index];
        bool loops = node->kind == NODE_JOIN && node_join(node)->strategy >= JOIN_NESTED_LOOP;
        if (loops || node->kind == NODE_GENERATE || node_is(node, OP_USERS_CODE) || node_table(node)->in_rdd ||
            (node->kind != NODE_WRAPPER && node_computes(node, EXPR_JVM_UDF | EXPR_COSTLY)))
            return true;
    }
    return facts->outside_jvm || !facts->nodes.n;
}

int64_t task_fixed_ms(const struct checker *checker, const struct stage *stage)
{
    enum { MOST_SET_UP_MS = 100, PYTHON_SET_UP_MS = 40, STATE_COMMIT_MS = 500, MANY_ROWS = 5000 };
    int64_t tasks = MAX((int64_t)stage->tasks.n, 1);
    int64_t launch_ms = MAX(or_zero(stage_sum(stage, TASK_DURATION_MS)) - run_ms_of(stage), 0) / tasks;
    /* In a task with many rows, what they cannot account for is more likely their doing than its own. */
    int64_t most_ms = rows_into(stage) / tasks >= MANY_ROWS ? 3 * TASK_MS : MOST_SET_UP_MS;
    if (has_opaque_work(checker, stage))
        most_ms = facts_of(checker->analysis, stage)->outside_jvm ? PYTHON_SET_UP_MS : TASK_MS;
    if (stage_rdd(checker->analysis, stage, RDD_STATEFUL))
        most_ms += STATE_COMMIT_MS;
    /* Whatever the rows cannot account for. */
    return launch_ms + CLAMP((run_ms_of(stage) - cost_ms(rows_into(stage), BUSY_ROW_NS)) / tasks, 0, most_ms);
}

int64_t scanning_ms(const struct checker *checker, const struct stage *stage)
{
    int64_t ms = 0;
    EACH (index, facts_of(checker->analysis, stage)->nodes) {
        const struct node *node = &checker->run->nodes.at[*index];
        const struct data_format *format = node_table(node)->format;
        int64_t timed_ms = node->kind == NODE_SCAN ? node_metric(checker->run, node, METRIC_SCAN_TIME) : 0;
        if (known(timed_ms))
            ms += timed_ms;
        else if (format && format->by_rows)
            ms += cost_ms(node_bytes(checker->run, node), PARSED_BYTE_NS);
        else
            ms += cost_ms(node_rows(checker->run, node), format ? PLAIN_ROW_NS : PLAIN_ROW_NS / 3);
    }
    return MIN(ms, scale(run_ms_of(stage), 0.9));
}

int64_t writing_output_ms(const struct checker *checker, const struct stage *stage)
{
    const struct table_facts *table = node_table(stage_node(checker->analysis, stage, NODE_WRITE));
    int64_t row_ns = table->format && table->format->by_rows ? BUSY_ROW_NS : WRITTEN_ROW_NS;
    return MIN(cost_ms(stage_sum(stage, TASK_OUTPUT_RECORDS), row_ns) +
                   cost_ms(stage_sum(stage, TASK_OUTPUT_BYTES), table->gzipped ? GZIPPED_BYTE_NS : WRITTEN_BYTE_NS),
               run_ms_of(stage));
}

int64_t computing_ms(const struct checker *checker, const struct stage *stage)
{
    int64_t other_ms =
        scanning_ms(checker, stage) + writing_output_ms(checker, stage) +
        or_zero(stage_sum(stage, TASK_FETCH_WAIT_MS)) +
        cost_ms(add_known(stage_sum(stage, TASK_SHUFFLE_READ_RECORDS), stage_sum(stage, TASK_SHUFFLE_WRITE_RECORDS)),
                SHUFFLED_ROW_NS);
    return MAX(run_ms_of(stage) - other_ms, run_ms_of(stage) / 5);
}

static int64_t shuffling_ms(const struct run *run, const struct node *shuffle)
{
    return cost_ms(node_metric(run, shuffle, METRIC_SHUFFLE_ROWS), SHUFFLED_ROW_NS) +
           cost_ms(node_bytes(run, shuffle), SHUFFLED_BYTE_NS);
}

static bool only_scans(const struct checker *checker, const struct stage *stage)
{
    static const enum node_kind others[] = {NODE_JOIN, NODE_AGGREGATE, NODE_WINDOW,
                                            NODE_SORT, NODE_EXPAND,    NODE_FILTER};
    EACH_OF (kind, others) {
        const struct node *node = stage_node(checker->analysis, stage, *kind);
        if (node && (*kind != NODE_FILTER || node_rows(checker->run, node) < rows_into(stage) / 2))
            return false;
    }
    const struct node *scan = stage_node(checker->analysis, stage, NODE_SCAN);
    return known(node_metric(checker->run, scan, METRIC_SCAN_TIME)) && !has_opaque_work(checker, stage);
}

int64_t shuffle_writing_ms(const struct checker *checker, const struct node *shuffle)
{
    const struct stage *stage = node_stage(checker->analysis, shuffle);
    if (!stage)
        return 0;
    /* Spark's own timer covers the disk alone, which is about a quarter of serializing, compressing and writing. */
    int64_t rest_ms = run_ms_of(stage) - scanning_ms(checker, stage);
    int64_t likely_ms =
        MAX(4 * or_zero(stage_sum(stage, TASK_SHUFFLE_WRITE_NS)) / NS_PER_MS, shuffling_ms(checker->run, shuffle));
    if (only_scans(checker, stage))
        return MIN(scale(rest_ms, 0.85), 4 * likely_ms);
    return MIN(likely_ms, scale(rest_ms, 0.7));
}

const struct stage *shuffle_reader(const struct checker *checker, const struct node *shuffle)
{
    struct ids stages = checker->analysis->node_stages[node_index(checker->run, shuffle)];
    return stages.n > 1 && checker->analysis->stages[stages.at[1]].in_scope ? &checker->run->stages.at[stages.at[1]]
                                                                            : NULL;
}

int64_t shuffle_reading_ms(const struct checker *checker, const struct node *shuffle)
{
    const struct run *run = checker->run;
    const struct stage *stage = shuffle_reader(checker, shuffle);
    if (!stage)
        return 0;
    const struct node *next = node_consumer(run, shuffle);
    next = next && next->kind == NODE_SHUFFLE_READ ? node_consumer(run, next) : next;
    double share =
        MIN(ratio(node_metric(run, shuffle, METRIC_SHUFFLE_BYTES), stage_sum(stage, TASK_SHUFFLE_READ_BYTES)), 1);
    int64_t ms = shuffling_ms(run, shuffle) + scale(or_zero(stage_sum(stage, TASK_FETCH_WAIT_MS)), share);
    if (next && next->kind == NODE_SORT)
        ms += MAX(node_metric(run, next, METRIC_SORT_TIME),
                  cost_ms(node_metric(run, shuffle, METRIC_SHUFFLE_ROWS), SORTED_ROW_NS));
    return MIN(ms, scale(run_ms_of(stage), 0.85 * share));
}

void draft_spare_shuffle(struct draft *draft, const struct node *shuffle, double share)
{
    const struct checker *checker = draft->checker;
    draft_spare(draft, node_stage(checker->analysis, shuffle), scale(shuffle_writing_ms(checker, shuffle), share));
    draft_spare(draft, shuffle_reader(checker, shuffle), scale(shuffle_reading_ms(checker, shuffle), share));
}
