/* The same work done several times. Each action may prune, filter or write its rows differently, so work is known by
 * its source and by the first costly thing that is done to it, and not by the text of a whole plan. */
#include "base/glyph.h"
#include "rules/costs.h"
#include "stats/order.h"

enum { MOST_CELLS = 40 };

/* One stage's doing of a piece of work. */
struct doing {
    const struct stage *stage;
    const struct node *node; /* NULL for RDDs */
    int64_t ms;              /* the task time that could be that work */
    bool whole_lineage;      /* the stages that fed it are repeats too */
};

struct work {
    VEC(struct doing) doings;
};

struct finder {
    struct checker *checker;
    VEC(struct work) works;
    struct map by_key;
    int64_t lineage_ends_at; /* the last action of a loop that keeps extending one plan, or NONE */
};

static void add_doing(struct finder *finder, uint64_t key, struct doing doing)
{
    size_t index = map_get(&finder->by_key, key);
    if (index >= finder->works.n) {
        map_put(&finder->by_key, key, index = finder->works.n);
        vec_push(&finder->works, (struct work){0});
    }
    vec_push(&finder->works.at[index].doings, doing);
}

static int64_t first_rdd(const struct stage *stage)
{
    int64_t first = INT64_MAX;
    EACH (id, stage->rdd_ids)
        first = MIN(first, *id);
    return first;
}

/* The tables that feed it, and the joins and aggregations on the way. Filters and projections are left out. */
static uint64_t lineage_of(const struct checker *checker, const struct node *top)
{
    uint64_t hash = 0;
    for (const struct node *node = top; node < top + top->size; node++) {
        const struct table_facts *table = node_table(node);
        const struct stage *stage = table->in_rdd ? node_stage(checker->analysis, node) : NULL;
        if (node->kind == NODE_SCAN)
            hash += hash_pair(
                table->format ? hash_string(or_else(table->path, node_label(node))) : node_facts(node)->identity,
                stage ? (uint64_t)first_rdd(stage) : (uint64_t)node_metric(checker->run, node, METRIC_BYTES));
        else if (node->kind == NODE_JOIN || node->kind == NODE_WINDOW || node->kind == NODE_GENERATE ||
                 node->kind == NODE_AGGREGATE)
            hash += hash_pair(node->kind, hash_string(or_else(node_facts(node)->keys.text, "")));
        else if (node->kind == NODE_SUBQUERY)
            node += node->size - 1;
    }
    return hash;
}

/* A join or a grouping is the same only of the same rows, so here the filters below it count. */
static uint64_t filters_below(const struct node *top)
{
    uint64_t hash = 0;
    for (const struct node *node = top; node < top + top->size; node++)
        if (node->kind == NODE_FILTER && node_facts(node)->filter.column && !node_computes(node, EXPR_RUNTIME_FILTER))
            hash += node_facts(node)->identity;
    return hash;
}

/* 0 unless the operator is work that a cache would spare: reading a columnar file is as quick as reading a cache. */
static uint64_t key_of(struct checker *checker, const struct stage *stage, const struct node *node, bool *whole_lineage)
{
    enum node_kind kind = node->kind;
    if (kind == NODE_WRAPPER)
        return 0;
    const struct node_facts *facts = node_facts(node);
    const struct data_format *format = node_table(node)->format;
    if (kind == NODE_SCAN && ((format && (format->by_rows || format->database)) ||
                              (node_table(node)->in_rdd && facts_of(checker->analysis, stage)->outside_jvm)))
        return hash_pair(lineage_of(checker, node),
                         format && format->database ? (uint64_t)node_rows(checker->run, node) : 1);
    if (kind == NODE_PYTHON || facts->costly.function)
        return hash_pair(lineage_of(checker, node),
                         hash_string(kind == NODE_PYTHON
                                         ? or_else(facts->work, "")
                                         : SAY("%s %s", facts->costly.function, or_else(facts->costly.column, ""))));
    /* Equal counts of rows guard against two things that merely look alike. */
    bool reads_shuffle = facts_of(checker->analysis, stage)->parents.n > 0;
    bool groups = kind == NODE_AGGREGATE && facts->keys.text && reads_shuffle != node_computes(node, EXPR_PARTIAL);
    int64_t rows = node_rows_out(checker->run, node);
    *whole_lineage = true;
    if (rows > 0 && (kind == NODE_JOIN || kind == NODE_WINDOW || groups))
        return hash_pair(lineage_of(checker, node) + filters_below(node), (uint64_t)rows);
    *whole_lineage = false;
    return 0;
}

/* Its run time less what only this action wanted. */
static int64_t shared_ms(const struct checker *checker, const struct stage *stage)
{
    return MAX(run_ms_of(stage) - writing_output_ms(checker, stage) -
                   cost_ms(stage_sum(stage, TASK_SHUFFLE_WRITE_RECORDS), SHUFFLED_ROW_NS),
               0);
}

static void note_planned(struct finder *finder, const struct stage *stage)
{
    struct checker *checker = finder->checker;
    struct ids nodes = facts_of(checker->analysis, stage)->nodes;
    int64_t sources = 0;
    EACH (index, nodes)
        sources += checker->run->nodes.at[*index].kind == NODE_SCAN;
    /* A union runs several branches in one stage, each with its own scan. */
    bool noted = false;
    EACH (index, nodes) {
        const struct node *node = &checker->run->nodes.at[*index];
        bool whole_lineage = false;
        if (node->kind == NODE_LIMIT || (node->kind == NODE_UNION && noted))
            return;
        noted &= node->kind != NODE_SCAN;
        uint64_t key = noted ? 0 : key_of(checker, stage, node, &whole_lineage);
        if (key)
            add_doing(finder, key,
                      (struct doing){stage, node, shared_ms(checker, stage) / MAX(sources, 1), whole_lineage});
        noted |= key != 0;
    }
}

static void note_unplanned(struct finder *finder, const struct stage *stage)
{
    const struct checker *checker = finder->checker;
    int64_t records = stage_sum(stage, TASK_INPUT_RECORDS);
    bool parses = stage_reads_text(checker->run, stage);
    bool local = records <= 0 && !facts_of(checker->analysis, stage)->parents.n &&
                 stage_rdd(checker->analysis, stage, RDD_LOCAL_DATA);
    /* Each use of a DataFrame's rdd scans its files anew, under another id. */
    if (stage->rdd_ids.n && (records > 0 || local) && !stage_opens_files(checker->analysis, stage))
        add_doing(finder, hash_pair(parses ? 0 : (uint64_t)first_rdd(stage), (uint64_t)records),
                  (struct doing){stage, NULL, shared_ms(checker, stage)});
}

static bool only_counts(const struct checker *checker, const struct stage *stage)
{
    const struct query *query = run_query(checker->run, facts_of(checker->analysis, stage)->query_id);
    const struct job *job = run_job(checker->run, stage->job_id);
    if (!query)
        return job && job_last_stage(checker->run, job) &&
               call_is(checker->run, job_last_stage(checker->run, job)->name, CALL_COUNTS);
    struct nodes plan = query_plan(checker->run, query);
    const struct node *top = plan.at;
    while (top && top->kind == NODE_WRAPPER)
        top = node_child(top, 0);
    return top && top->kind == NODE_AGGREGATE && node_facts(top)->counts_rows;
}

/* Drops every stage that only fed this one. */
static void drop_feeders(struct draft *draft, const struct stage *stage, int depth)
{
    enum { DEEPEST = 8 };
    const struct analysis *analysis = draft->checker->analysis;
    EACH (index, facts_of(analysis, stage)->parents) {
        const struct stage *parent = &analysis->run->stages.at[*index];
        if (depth < DEEPEST && facts_of(analysis, parent)->in_scope &&
            stage_action(analysis, parent) == stage_action(analysis, stage)) {
            draft_add_stage(draft, parent);
            draft_drop_stage(draft, parent);
            drop_feeders(draft, parent, depth + 1);
        }
    }
}

static void drop_action(struct draft *draft, const struct stage *stage)
{
    const struct checker *checker = draft->checker;
    const struct query *query = run_query(checker->run, facts_of(checker->analysis, stage)->query_id);
    draft_drop_stage(draft, stage);
    drop_feeders(draft, stage, 0);
    for (size_t i = 0; query && i < query->job_ids.n; i++) {
        const struct job *job = run_job(checker->run, query->job_ids.at[i]);
        const struct pause *pause = pause_before(checker->pauses, job);
        const struct stage *last = job ? job_last_stage(checker->run, job) : NULL;
        if (last && facts_of(checker->analysis, last)->in_scope)
            draft_drop_stage(draft, last);
        if (pause && !pause->warm_up_ms && checker->analysis->kind == KIND_BATCH)
            draft_spare_clock(draft, pause->span.from, span_length(pause->span) - pause->excess_ms);
    }
}

/* A second reading of one shuffle, as when a sort samples its input, repeats nothing before that shuffle. */
static bool share_a_parent(const struct analysis *analysis, const struct stage *a, const struct stage *b)
{
    EACH (index, facts_of(analysis, a)->parents)
        if (ids_have(facts_of(analysis, b)->parents, *index))
            return true;
    return false;
}

static void price_cache(struct draft *draft, const struct work *work, int64_t least_ms)
{
    const struct checker *checker = draft->checker;
    const struct doing *first = work->doings.at;
    const struct node *scan = first->node ? node_source(first->node) : NULL;
    int64_t rows = first->node ? node_rows_out(checker->run, first->node) : stage_sum(first->stage, TASK_INPUT_RECORDS);
    int64_t fill_ms =
        MIN(cost_ms(rows, CACHED_CELL_NS * (scan ? CLAMP(node_facts(scan)->width, 2, 12) : 4)), scale(least_ms, 0.7));
    draft_spare(draft, first->stage, -fill_ms);
    for (const struct doing *doing = first + 1; doing < first + work->doings.n; doing++) {
        draft_spare(draft, doing->stage, least_ms - fill_ms / 5);
        if (doing->whole_lineage && doing->node != first->node &&
            !share_a_parent(checker->analysis, doing->stage, first->stage))
            drop_feeders(draft, doing->stage, 0);
    }
    draft_basis(draft, FROM_THE_LOG,
                "The estimate shortens each repeat by the time of the quickest one, and adds the cost of filling and "
                "reading a cache.");
}

/* A cache of shuffled rows keeps every partition of the shuffle, and each use then runs a task for each. Returns how
 * many the data needs if that is far fewer, or else 0. */
static int64_t partitions_to_cache(struct checker *checker, const struct doing *doing)
{
    bool shuffled =
        facts_of(checker->analysis, doing->stage)->parents.n || (doing->node && doing->node->kind == NODE_AGGREGATE);
    int64_t setting =
        setting_number(checker->run, stage_setting_set(checker->analysis, doing->stage), SHUFFLE_PARTITIONS);
    return shuffled && advised_shuffle_count(checker) < setting / 2 ? advised_shuffle_count(checker) : 0;
}

static void fix_by_cache(struct draft *draft, const struct work *work, const char *what, int64_t actions)
{
    struct checker *checker = draft->checker;
    const struct doing *first = work->doings.at;
    bool frame = first->node || known(facts_of(checker->analysis, first->stage)->query_id) ||
                 stage_is_of_library(checker->run, first->stage);
    const char *rdd_code = checker->analysis->platform.language == LANGUAGE_PYTHON
                               ? "from pyspark import StorageLevel\nrdd.persist(StorageLevel.MEMORY_AND_DISK)"
                               : "rdd.persist(org.apache.spark.storage.StorageLevel.MEMORY_AND_DISK)";
    int64_t count = frame ? partitions_to_cache(checker, first) : 0;
    struct fix *fix = draft_fix(
        draft, "persist", FIX_OPERATOR,
        count ? SAY("Call coalesce(%s).persist() after %s", ID(count), what) : SAY("Persist the rows after %s", what),
        "Persist the shared %s, with only the columns that are needed, before %s, and unpersist it after the last "
        "use.%s",
        frame ? "DataFrame" : "RDD", actions > 1 ? "the first action" : "it goes into a sort, a join or a union",
        count ? " Keep the coalesce: AQE does not coalesce the partitions of a cache." : "");
    if (count)
        fix_code(checker, fix, SAY("df.coalesce(%s).persist()", ID(count)),
                 SAY("CACHE TABLE shared AS SELECT /*+ COALESCE(%s) */ ...", ID(count)));
    else
        fix_code(checker, fix, frame ? "df.persist()" : rdd_code, frame ? "CACHE TABLE shared AS SELECT ..." : NULL);
}

static void fix_counts(struct draft *draft, const struct work *work, int64_t counts, bool only_counts_ran)
{
    struct checker *checker = draft->checker;
    if (only_counts_ran)
        draft_fix(draft, "one-count", FIX_OPERATOR, "Test for rows with isEmpty(), or take all the counts in one agg",
                  "count() > 0 reads everything, whereas isEmpty stops at the first row. If you need the numbers, "
                  "compute them all in one agg, with a count(when(...)) for each.");
    else
        draft_fix(draft, "no-counts", FIX_OPERATOR, SAY("Remove the count() call%s", plural(counts)),
                  "Each count runs every step that comes before it. If the count is only for logging, remove it or use "
                  "observe, which counts during the real action. To test for no rows, use isEmpty or take(1).");
    int64_t kept = only_counts_ran ? stage_action(checker->analysis, vec_last(&work->doings)->stage) : NONE;
    EACH (doing, work->doings)
        if (only_counts(checker, doing->stage) && stage_action(checker->analysis, doing->stage) != kept)
            drop_action(draft, doing->stage);
    draft_basis(draft, FROM_THE_LOG, "The estimate replays the run without the actions that only count.");
}

static const char *work_named(struct checker *checker, const struct doing *doing)
{
    const struct node *node = doing->node;
    const struct rdd *files = stage_rdd(checker->analysis, doing->stage, RDD_READS_FILES);
    if (!node && stage_reads_text(checker->run, doing->stage))
        return "parsing the input";
    if (!node)
        return files ? SAY("reading and preparing %s", rdd_facts(checker->run, files)->name) : "the shared steps";
    const struct node_facts *facts = node_facts(node);
    const char *table = node_table(node_source(node))->name;
    const char *name = node->kind == NODE_PYTHON ? facts->work : facts->costly.function;
    if (node->kind == NODE_SCAN)
        return SAY("reading %s", or_else(table, "the RDD"));
    if (name)
        return SAY("%s%s%s", text_shorten(checker->arena, slice_of(name), MOST_CELLS), table ? " on " : "",
                   or_else(table, ""));
    return SAY("the %s %s", node->kind == NODE_JOIN ? "join on" : "grouping by",
               text_shorten(checker->arena, slice_of(or_else(facts->keys.text, "nothing")), MOST_CELLS));
}

/* Each action's plan holds the one before it, as when a loop keeps extending one DataFrame. */
static bool plans_grow(const struct checker *checker, const struct work *work)
{
    enum { FEWEST_ROUNDS = 3 };
    size_t sizes[2] = {0};
    int rounds = 0;
    int64_t last_id = NONE;
    EACH (doing, work->doings) {
        const struct query *query = run_query(checker->run, facts_of(checker->analysis, doing->stage)->query_id);
        size_t size = query ? query_first_plan(checker->run, query).n : 0;
        if (!query || query->id == last_id)
            continue;
        rounds += sizes[1] && size > sizes[1] && size - sizes[1] == sizes[1] - sizes[0];
        sizes[0] = sizes[1];
        sizes[1] = size;
        last_id = query->id;
    }
    return rounds >= FEWEST_ROUNDS - 1;
}

static bool aggregates_differ(const struct work *work)
{
    const struct node *first = work->doings.at->node;
    EACH (doing, work->doings)
        if (first && first->kind == NODE_AGGREGATE && doing->node->kind == NODE_AGGREGATE &&
            !node_facts(first)->costly.function &&
            !text_is(or_else(node_facts(first)->work, ""), or_else(node_facts(doing->node)->work, "")))
            return true;
    return false;
}

static void blame_lineage(struct draft *draft)
{
    draft->group = hash_string("lineage");
    draft->it.subject = "a growing lineage";
    draft->it.summary = "Each round of a loop plans and computes all the rounds before it again.";

    draft_fix(draft, "checkpoint", FIX_OPERATOR, "Call localCheckpoint() on the DataFrame in each round",
              "localCheckpoint keeps the round's rows and truncates the plan, which a cache does not do. If executors "
              "can be removed during the run, use checkpoint instead.")
        ->code = "df.localCheckpoint()";
}

static void report_work(struct finder *finder, const struct work *work)
{
    struct checker *checker = finder->checker;
    const struct analysis *analysis = checker->analysis;
    const struct doing *first = work->doings.at;
    const char *what = work_named(checker, first);
    struct draft *draft = draft_new(checker, first->stage, what);
    int_vec actions = {0};
    int_vec counts = {0};
    int64_t least_ms = INT64_MAX;
    EACH (doing, work->doings) {
        draft_mention(draft, doing->stage);
        draft->it.cost_ms +=
            doing > first && doing->stage != doing[-1].stage ? stage_wall_ms(analysis, doing->stage) : 0;
        least_ms = MIN(least_ms, doing->ms);
        vec_push(&actions, stage_action(analysis, doing->stage));
        if (only_counts(checker, doing->stage))
            vec_push(&counts, *vec_last(&actions));
    }
    sort_unique(&actions);
    sort_unique(&counts);
    bool logs_counts = actions.n > 1 && 2 * counts.n >= actions.n;
    draft->is_whole = true;
    draft->group = actions.n > 1 ? hash_text((struct slice){(const char *)actions.at, actions.n * sizeof *actions.at})
                                 : draft->group;
    draft->it.node = first->node;
    draft->it.where = SAY("%s, %s stages", what, NUMBER(work->doings.n));
    draft->it.figure = SAY("computed %s times", NUMBER(work->doings.n));
    draft->it.summary =
        actions.n > 1 ? SAY("The run repeats %s for each of %s actions%s.", what, NUMBER(actions.n),
                            logs_counts ? SAY(", and %s of them only count%s rows",
                                              counts.n == actions.n ? "all" : NUMBER(counts.n), counts.n > 1 ? "" : "s")
                                        : "")
                      : SAY("One action repeats %s, %s times in all.", what, NUMBER(work->doings.n));
    draft_evidence(draft, "First stage", "stage %s: %s", ID(first->stage->id), stage_name(analysis, first->stage));
    draft_evidence(draft, "Cost per repeat", "at least %s of task time", MS(least_ms));
    if (logs_counts)
        fix_counts(draft, work, (int64_t)counts.n, counts.n == actions.n);
    else
        price_cache(draft, work, least_ms);
    if (!logs_counts && (finder->lineage_ends_at == *vec_last(&actions) || plans_grow(checker, work))) {
        finder->lineage_ends_at = *vec_last(&actions);
        blame_lineage(draft);
    } else if (aggregates_differ(work) && !node_drops_duplicates(checker->arena, first->node)) {
        draft_fix(draft, "one-aggregation", FIX_OPERATOR, "Compute all those aggregates in one groupBy",
                  "Pass all the functions to one agg, with when(...) for those that need only some rows, and take each "
                  "result from its output.");
    }
    fix_by_cache(draft, work, what, (int64_t)actions.n);
    vec_free(&actions);
    vec_free(&counts);
}

void check_recompute(struct checker *checker)
{
    struct finder finder = {checker, .lineage_ends_at = NONE};
    EACH_STAGE (stage, checker->analysis) {
        if (stage->status != STAGE_COMPLETE || stage->attempt)
            continue;
        check_repeats_in_query(checker, stage);
        if (checker->analysis->kind == KIND_STREAMING || stage_reads_cache(checker->analysis, stage))
            continue;
        (facts_of(checker->analysis, stage)->nodes.n ? note_planned : note_unplanned)(&finder, stage);
    }
    EACH (work, finder.works) {
        if (work->doings.n > 1)
            report_work(&finder, work);
        vec_free(&work->doings);
    }
    vec_free(&finder.works);
    map_free(&finder.by_key);
}
