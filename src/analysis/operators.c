#include "analysis/operators.h"

#include "analysis/stages.h"
#include "stats/order.h"

const char *const join_strategy_names[] = {"sort-merge", "shuffled hash", "broadcast hash", "nested loop", "cartesian"};

const struct stage *node_stage(const struct study *study, const struct node *node)
{
    struct ids stages = node ? study->node_stages[node_index(study->run, node)] : (struct ids){0};
    return stages.n && study->stages[stages.at[0]].in_scope ? &study->run->stages.at[stages.at[0]] : NULL;
}

void nodes_that_ran(const struct study *study, enum node_kind kind, node_vec *found)
{
    EACH_STAGE (stage, study) {
        EACH (index, facts_of(study, stage)->nodes) {
            const struct node *node = &study->run->nodes.at[*index];
            if (node_stage(study, node) == stage && node->kind == kind)
                vec_push(found, node);
        }
    }
}

const struct node *stage_node(const struct study *study, const struct stage *stage, enum node_kind kind)
{
    EACH (index, facts_of(study, stage)->nodes)
        if (study->run->nodes.at[*index].kind == kind)
            return &study->run->nodes.at[*index];
    return NULL;
}

const struct node *stage_input_shuffle(const struct study *study, const struct stage *stage)
{
    const struct node *largest = NULL;
    EACH (index, facts_of(study, stage)->nodes) {
        const struct node *node = &study->run->nodes.at[*index];
        const struct node *original = node->kind == NODE_REUSED ? node_input(node, 0) : NULL;
        node = original ? original : node;
        struct ids stages = study->node_stages[node_index(study->run, node)];
        bool written_here = stages.n && study->run->stages.at[stages.at[0]].id == stage->id;
        if (node->kind == NODE_SHUFFLE && !written_here &&
            (!largest || node_bytes(study->run, node) > node_bytes(study->run, largest)))
            largest = node;
    }
    return largest;
}

bool query_is_adaptive(const struct run *run, const struct query *query)
{
    struct nodes plan = query_plan(run, query);
    EACH (node, plan)
        if (starts_with(node->name, "AdaptiveSparkPlan") || contains(node->name, "QueryStage"))
            return true;
    return false;
}

int64_t stage_wall_ms(const struct study *study, const struct stage *stage)
{
    return stage ? facts_of(study, stage)->wall_ms : 0;
}

/* The exchange that feeds an operator directly: only sorts and AQE's readers lie between. */
static const struct node *exchange_under(const struct node *node)
{
    while (node && (node->kind == NODE_SORT || node->kind == NODE_SHUFFLE_READ || node->kind == NODE_REUSED))
        node = node_input(node, 0);
    return node && (node->kind == NODE_SHUFFLE || node->kind == NODE_BROADCAST) ? node : NULL;
}

static struct join_side side_of(const struct study *study, const struct node *input)
{
    const struct run *run = study->run;
    const struct node *exchange = exchange_under(input);
    const struct node *scan = node_source(input);
    return (struct join_side){
        .exchange = exchange,
        .stage = exchange && exchange->kind == NODE_SHUFFLE ? node_stage(study, exchange) : NULL,
        .table = scan ? node_table(study->arena, scan) : NULL,
        .rows = node_rows_out(run, input),
        .bytes = node_bytes(run, exchange),
        .shuffled_bytes = node_metric(run, exchange, "shuffle bytes written"),
    };
}

static void read_join_text(struct arena *arena, struct join *join)
{
    static const char *const types[] = {"Inner",    "Cross",    "LeftOuter",  "RightOuter",   "FullOuter",
                                        "LeftSemi", "LeftAnti", "LeftSingle", "ExistenceJoin"};
    const char *text = or_else(join->node->text, "");
    struct slice rest = slice_of(join->strategy < JOIN_NESTED_LOOP ? strchr(text, '[') : strchr(text, ' '));
    for (enum side side = LEFT; side < SIDES && join->strategy < JOIN_NESTED_LOOP; side++)
        join->side[side].keys = plan_columns(arena, take_bracketed(&rest));
    join->type = join->strategy == JOIN_CARTESIAN ? "Inner" : "unknown";
    for (struct slice item; take_item(&rest, &item);) {
        const char *word = plan_clean(arena, item);
        const char *type = NULL;
        EACH_OF (each, types)
            type = starts_with(word, *each) ? *each : type;
        if (type)
            join->type = type;
        else if (*word && !is_any(word, "BuildLeft|BuildRight|true|false"))
            join->condition = word;
    }
}

struct join join_of(const struct study *study, const struct node *node)
{
    struct join join = {node, node_stage(study, node), .rows = node_rows(study->run, node)};
    join.strategy = contains(node->name, "SortMerge")    ? JOIN_SORT_MERGE
                    : contains(node->name, "Shuffled")   ? JOIN_SHUFFLED_HASH
                    : contains(node->name, "NestedLoop") ? JOIN_NESTED_LOOP
                    : contains(node->name, "Cartesian")  ? JOIN_CARTESIAN
                                                         : JOIN_BROADCAST_HASH;
    join.cost_ms = stage_wall_ms(study, join.stage);
    for (enum side side = LEFT; side < SIDES; side++) {
        join.side[side] = side_of(study, node_input(node, side));
        if (side == LEFT || join.side[RIGHT].stage != join.side[LEFT].stage)
            join.cost_ms += stage_wall_ms(study, join.side[side].stage);
    }
    read_join_text(study->arena, &join);
    bool keeps_left = is_any(join.type, "Inner|Cross|LeftOuter|LeftSemi|LeftAnti");
    bool keeps_right = is_any(join.type, "Inner|Cross|RightOuter");
    join.side[LEFT].can_split = keeps_left;
    join.side[RIGHT].can_split = join.side[LEFT].can_broadcast = keeps_right;
    join.side[RIGHT].can_broadcast = keeps_left || is_any(join.type, "LeftSingle|ExistenceJoin");
    return join;
}

static int compare_joins(const void *a, const void *b)
{
    const struct join *first = a;
    const struct join *second = b;
    return first->cost_ms != second->cost_ms ? compare_values(second->cost_ms, first->cost_ms)
                                             : compare_values(first->node - second->node, 0);
}

struct joins study_joins(const struct study *study)
{
    node_vec nodes = {0};
    VEC(struct join) found = {0};
    nodes_that_ran(study, NODE_JOIN, &nodes);
    EACH (node, nodes)
        vec_push(&found, join_of(study, *node));
    vec_sort(&found, compare_joins);
    struct joins joins;
    vec_finish(&found, study->arena, &joins);
    vec_free(&nodes);
    return joins;
}

static const struct node *final_step(const struct run *run, const struct node *shuffle)
{
    const struct node *node = node_consumer(run, shuffle);
    while (node && (node->kind == NODE_SHUFFLE_READ || node->kind == NODE_SORT))
        node = node_consumer(run, node);
    return node && node->kind == NODE_AGGREGATE ? node : NULL;
}

static struct aggregation aggregation_of(const struct study *study, const struct node *partial,
                                         const struct node *shuffle)
{
    const struct run *run = study->run;
    const struct node *final = final_step(run, shuffle);
    struct slice functions = slice_of(strstr(or_else(partial->text, ""), "functions="));
    struct aggregation aggregation = {
        .partial = partial,
        .shuffle = shuffle,
        .final = final,
        .stage = node_stage(study, partial),
        .final_stage = node_stage(study, final),
        .keys = node_keys(study->arena, partial),
        .functions = or_else(plan_clean(study->arena, take_bracketed(&functions)), NULL),
        .rows_in = node_rows_out(run, node_input(partial, 0)),
        .rows_partial = node_rows(run, partial),
        .rows_out = node_rows(run, final),
        .shuffled_bytes = node_metric(run, shuffle, "shuffle bytes written"),
        .spill_bytes = add_known(node_spill(run, partial), node_spill(run, final)),
        .sort_fallbacks = node_metric(run, partial, "number of sort fallback tasks"),
    };
    const struct node *input = node_input(partial, 0);
    while (input && (input->kind == NODE_SORT || input->kind == NODE_PROJECT))
        input = node_input(input, 0);
    aggregation.expand = input && input->kind == NODE_EXPAND ? input : NULL;
    aggregation.cost_ms = stage_wall_ms(study, aggregation.stage) + stage_wall_ms(study, aggregation.final_stage);
    return aggregation;
}

static int compare_aggregations(const void *a, const void *b)
{
    const struct aggregation *first = a;
    const struct aggregation *second = b;
    return first->cost_ms != second->cost_ms ? compare_values(second->cost_ms, first->cost_ms)
                                             : compare_values(first->partial - second->partial, 0);
}

struct aggregations study_aggregations(const struct study *study)
{
    node_vec nodes = {0};
    VEC(struct aggregation) found = {0};
    nodes_that_ran(study, NODE_AGGREGATE, &nodes);
    EACH (node, nodes) {
        /* A final step may feed a shuffle too, for a later operator, but no aggregate reads that with its keys. */
        const struct node *shuffle = node_consumer(study->run, *node);
        if (shuffle && shuffle->kind == NODE_SHUFFLE &&
            (contains((*node)->text, "partial_") || final_step(study->run, shuffle)))
            vec_push(&found, aggregation_of(study, *node, shuffle));
    }
    vec_sort(&found, compare_aggregations);
    struct aggregations aggregations;
    vec_finish(&found, study->arena, &aggregations);
    vec_free(&nodes);
    return aggregations;
}

struct shuffle shuffle_of(const struct run *run, const struct node *node)
{
    struct shuffle shuffle = {node, BY_SETTING, NONE, NONE, NONE, NONE};
    struct slice text = slice_of(strstr(or_else(node->text, ""), "artitioning("));
    struct slice list = take_bracketed(&text);
    for (struct slice item; take_item(&list, &item);)
        if (!list.n && item.n && is_digit(item.at[0]))
            shuffle.partitions = MIN(strtoll(item.at, NULL, 10), INT32_MAX);
    /* Spark 3.0 prints whether AQE may change the count; later versions print where it came from. */
    if (contains_any(node->text, "REPARTITION_BY_NUM|REPARTITION_WITH_NUM|RoundRobin|), false") &&
        !contains_any(node->text, "REBALANCE|REPARTITION_BY_COL"))
        shuffle.source = BY_REPARTITION;
    if (contains(node->text, "SinglePartition")) {
        shuffle.source = shuffle.source == BY_REPARTITION ? BY_REPARTITION : BY_ONE;
        shuffle.partitions = 1;
    }
    const struct node *reader = node_consumer(run, node);
    if (reader && reader->kind == NODE_SHUFFLE_READ) {
        shuffle.read_partitions = node_metric(run, reader, "number of partitions");
        shuffle.skewed_partitions = node_metric(run, reader, "number of skewed partitions");
        shuffle.skew_splits = node_metric(run, reader, "number of skewed partition splits");
    }
    return shuffle;
}
