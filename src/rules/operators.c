/* Operators that move or handle more rows than they need to. */
#include "base/glyph.h"
#include "rules/costs.h"

enum { FEWEST_ROWS = 100000, MOST_CELLS = 60 };

static void report_grouping(struct checker *checker, const struct stage *writer, const struct stage *reader,
                            const char *site)
{
    int64_t bytes = stage_sum(writer, TASK_SHUFFLE_WRITE_BYTES);
    struct draft *draft = draft_new(checker, writer, "groupByKey");
    draft_add_stage(draft, reader);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->most = SEVERITY_WARNING;
    draft->it.call_site = or_else(site, draft->it.call_site);
    if (draft->it.call_site)
        draft->it.where = SAY("%s, stage %s", draft->it.call_site, ID(writer->id));
    draft->it.figure = SAY("shuffles %s", BYTES(bytes));
    draft->it.summary = SAY("groupByKey sent every value through the shuffle, %s in all.", BYTES(bytes));
    draft->it.unknown = "The log does not show what is done with each group.";
    draft_spare_share(draft, writer, 0.3);
    draft_spare_share(draft, reader, 0.6);
    draft_basis(draft, IF_IT_APPLIES,
                "The estimate replays the run without most of the shuffle's writing and reading.");
    draft_evidence(draft, "Shuffle", "%s, written by stage %s and read by stage %s", BYTES(bytes), ID(writer->id),
                   ID(reader->id));
    draft_fix(draft, "reduce", FIX_OPERATOR,
              SAY("Use reduceByKey%s if the groups are then reduced", at_site(checker, draft->it.call_site)),
              "If each group becomes a sum, count, maximum or the like, combine values before the shuffle with "
              "reduceByKey or aggregateByKey. For a sum:")
        ->code = checker->analysis->platform.language == LANGUAGE_PYTHON ? "pairs.reduceByKey(lambda a, b: a + b)"
                                                                         : "pairs.reduceByKey(_ + _)";
}

static void report_collecting(struct checker *checker, const struct aggregation *aggregation)
{
    const char *keys = or_else(aggregation->keys, "nothing");
    struct draft *draft = draft_new(checker, aggregation->stage, SAY("collect_list by %s", keys));
    draft_add_stage(draft, aggregation->final_stage);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->most = SEVERITY_WARNING;
    draft->it.node = aggregation->partial;
    draft->it.figure = SAY("shuffles %s", BYTES(aggregation->shuffled_bytes));
    draft->it.summary =
        SAY("collect_list by %s moved all %s rows through the shuffle.", keys, NUMBER(aggregation->rows_in));
    draft->it.unknown = "The log does not show what is done with each list.";
    draft_spare_share(draft, aggregation->stage, 0.5);
    draft_spare_share(draft, aggregation->final_stage, 0.6);
    draft_basis(draft, IF_IT_APPLIES,
                "The estimate replays the run without most of the building and moving of the lists.");
    draft_evidence(draft, "Shuffle", "%s, for %s groups", BYTES(aggregation->shuffled_bytes),
                   NUMBER(aggregation->rows_out));
    draft_fix(draft, "reduce", FIX_OPERATOR, "Aggregate directly, unless you need the lists",
              "If the lists are only counted, summed or searched, use count, sum or max_by, which reduce the rows "
              "before the shuffle.");
}

void check_group_by_key(struct checker *checker)
{
    const struct analysis *analysis = checker->analysis;
    struct map seen = {0};
    EACH_STAGE (stage, analysis) {
        /* Scala names the reading side; PySpark names only the stage that writes. */
        const struct rdd *grouped = stage_rdd(analysis, stage, RDD_GROUPS);
        EACH (index, facts_of(analysis, stage)->parents) {
            const struct stage *writer = &checker->run->stages.at[*index];
            bool python =
                call_is(checker->run, writer->name, CALL_GROUPS) && stage_rdd(analysis, writer, RDD_PYTHON_PAIRS);
            if ((python || (grouped && facts_of(analysis, stage)->parents.n == 1)) &&
                facts_of(analysis, writer)->in_scope && map_get(&seen, (uint64_t)*index) == NOT_FOUND)
                report_grouping(checker, writer, stage,
                                python ? NULL : call_site(checker->run, grouped->call_site)->place);
            map_put(&seen, (uint64_t)*index, 0);
        }
    }
    map_free(&seen);
    EACH (aggregation, checker->aggregations)
        if (node_computes(aggregation->partial, EXPR_COLLECTS_LIST) && aggregation->rows_in >= FEWEST_ROWS &&
            aggregation->final_stage && aggregation->final_stage->status == STAGE_COMPLETE)
            report_collecting(checker, aggregation);
}

static void explain_weakness(struct draft *draft, const struct aggregation *aggregation, int64_t expanded_from)
{
    struct checker *checker = draft->checker;
    if (expanded_from) {
        draft->it.figure = SAY("%s rows became %s", NUMBER(expanded_from), NUMBER(aggregation->rows_in));
        draft->it.summary = SAY("Several DISTINCT aggregates copied %s rows into %s before the shuffle.",
                                NUMBER(expanded_from), NUMBER(aggregation->rows_in));
        draft_fix(draft, "approximate", FIX_OPERATOR, "Use approx_count_distinct",
                  "Use approx_count_distinct, which does not copy the rows.")
            ->caution = "Counts are then off by about 5%.";
        draft_spare(draft, aggregation->stage,
                    MIN(cost_ms(aggregation->rows_in, 2 * HASHED_ROW_NS), scale(run_ms_of(aggregation->stage), 0.75)));
        draft_spare_share(draft, aggregation->final_stage, 0.8);
        draft_basis(draft, FROM_EXPERIMENTS,
                    "The estimate replays the run without most of the copying, hashing and shuffling of rows.");
    } else {
        /* Where the answer needs nearly every row, no partial step could do better. */
        draft_spare_shuffle(draft, aggregation->shuffle, 0.6);
        draft_basis(draft, IF_IT_APPLIES, "The estimate replays the run with less than half of the shuffle.");
        bool unique = ratio(aggregation->rows_out, aggregation->rows_in) > 0.5;
        if (unique || aggregation->sort_fallbacks <= 0)
            draft->most = SEVERITY_INFO;
        draft_fix(
            draft, "layout", unique ? FIX_OPERATOR : FIX_DATA,
            unique ? "Check that the aggregation is needed" : "Keep each key's rows together at the source", "%s",
            unique ? "Most keys have one row. Remove the aggregation if every key has one row, or group more coarsely."
                   : "Each key's rows are spread over different tasks. Sort or bucket the source by the key, so that "
                     "its rows can be combined before the shuffle.");
    }
}

static void report_percentile(struct checker *checker, const struct aggregation *aggregation)
{
    struct draft *draft = draft_new(checker, aggregation->stage, "percentile");
    draft_add_stage(draft, aggregation->final_stage);
    draft->it.node = aggregation->partial;
    draft->it.figure = SAY("holds %s values", NUMBER(aggregation->rows_in));
    draft->it.summary =
        SAY("An exact percentile keeps, shuffles and sorts all %s values.", NUMBER(aggregation->rows_in));
    draft_evidence(draft, "Shuffle", "%s, for %s groups", BYTES(aggregation->shuffled_bytes),
                   NUMBER(aggregation->rows_out));
    draft_spare(draft, aggregation->stage,
                scale(run_ms_of(aggregation->stage) - scanning_ms(checker, aggregation->stage), 0.7));
    draft_spare_share(draft, aggregation->final_stage, 0.8);
    draft_basis(draft, FROM_EXPERIMENTS, "The estimate replays the run without most of both steps of the aggregation.");
    draft_fix(draft, "approximate", FIX_OPERATOR, "Use percentile_approx",
              "Use percentile_approx, which keeps a small sketch for each group.")
        ->caution = "The answer is then a value whose rank is within 0.01% of the exact one.";
}

void check_weak_aggregation(struct checker *checker)
{
    EACH (aggregation, checker->aggregations) {
        if (aggregation->rows_in >= FEWEST_ROWS && node_computes(aggregation->partial, EXPR_EXACT_PERCENTILE)) {
            report_percentile(checker, aggregation);
            continue;
        }
        double kept = ratio(aggregation->rows_partial, aggregation->rows_in);
        int64_t expanded_from = aggregation->expand && node_facts(aggregation->expand)->for_distinct
                                    ? or_zero(node_rows_out(checker->run, node_input(aggregation->expand, 0)))
                                    : 0;
        bool copies = ratio(aggregation->rows_partial, expanded_from) > 1;
        if (aggregation->rows_in < FEWEST_ROWS || node_computes(aggregation->partial, EXPR_COLLECTS) ||
            (!copies && kept < checker->limit[AGGREGATION_KEPT_SHARE]))
            continue;
        const char *keys = text_shorten(checker->arena, slice_of(or_else(aggregation->keys, "")), MOST_CELLS);
        struct draft *draft = draft_new(checker, aggregation->stage, keys);
        draft_add_stage(draft, aggregation->final_stage);
        draft->most = copies ? SEVERITY_CRITICAL : SEVERITY_WARNING;
        draft->it.node = aggregation->partial;
        draft->it.figure = SAY("keeps %s of rows", SHARE(kept));
        draft->it.summary = SAY("The partial aggregation by %s still left %s of its %s rows to be shuffled.", keys,
                                SHARE(kept), NUMBER(aggregation->rows_in));
        draft_evidence(draft, "Rows", "%s in, %s shuffled, %s out", NUMBER(aggregation->rows_in),
                       NUMBER(aggregation->rows_partial), NUMBER(aggregation->rows_out));
        if (aggregation->sort_fallbacks > 0)
            draft_evidence(draft, "Sort fallback", "%s task%s", NUMBER(aggregation->sort_fallbacks),
                           plural(aggregation->sort_fallbacks));
        explain_weakness(draft, aggregation, expanded_from);
    }
}

void check_single_partition(struct checker *checker)
{
    EACH_STAGE (stage, checker->analysis) {
        const struct node *shuffle = stage->planned_tasks == 1 ? stage_input_shuffle(checker->analysis, stage) : NULL;
        if (!shuffle)
            continue;
        const struct node *window = stage_node(checker->analysis, stage, NODE_WINDOW);
        const struct node *sort =
            node_shuffle(shuffle)->origin == ORIGIN_COUNT ? stage_node(checker->analysis, stage, NODE_SORT) : NULL;
        window = window && !node_facts(window)->keys.text ? window : NULL;
        const struct node *node = window ? window : sort;
        int64_t rows = stage_sum(stage, TASK_SHUFFLE_READ_RECORDS);
        if (!node || rows < FEWEST_ROWS || shuffle_of(checker->run, shuffle).partitions != 1)
            continue;
        struct draft *draft = draft_new(checker, stage, NULL);
        draft_mention_parents(draft);
        draft->if_cheap = INFO_IF_IT_SCALES;
        draft->it.node = node;
        draft->it.figure = SAY("%s rows in one task", NUMBER(rows));
        draft->it.summary =
            SAY("A %s put all %s rows through one task, for %s.", window ? "window with no partition columns" : "sort",
                NUMBER(rows), MS(span_length(facts_of(checker->analysis, stage)->span)));
        draft_evidence(draft, "Task data", "%s read and %s spilled, while the run had %s other slots",
                       BYTES(stage_sum(stage, TASK_SHUFFLE_READ_BYTES)), BYTES(stage_sum(stage, TASK_DISK_SPILL_BYTES)),
                       NUMBER(MAX(facts_of(checker->analysis, stage)->slots - 1, 0)));
        draft_resplit(draft, stage, facts_of(checker->analysis, stage)->slots,
                      scale(or_zero(stage_sum(stage, TASK_DURATION_MS)), window ? 0.7 : 1));
        draft_basis(draft, IF_IT_APPLIES, "The estimate replays the run with the stage's work spread over every slot.");
        if (window && node_computes(window, EXPR_NUMBERS_ROWS))
            draft_fix(
                draft, "unique-id", FIX_OPERATOR, "Number the rows with monotonically_increasing_id or zipWithIndex",
                "For unique ids, monotonically_increasing_id needs no shuffle. For consecutive ones, sort and use "
                "rdd.zipWithIndex. For the top rows, use orderBy and limit.")
                ->caution =
                "monotonically_increasing_id leaves gaps, and does not follow any sort order that you choose.";
        if (window)
            draft_fix(draft, "partition", FIX_OPERATOR,
                      checker->analysis->writes_sql ? "Give the window a PARTITION BY"
                                                    : "Give the window a partitionBy",
                      "Give the window a partitionBy. For a running total, compute it within each partition, and then "
                      "add the totals of the earlier partitions.")
                ->caution = "A partitioned window restarts in each partition.";
        else
            draft_fix(draft, "order-by", FIX_OPERATOR, "Sort in several partitions",
                      "Use orderBy without repartition(1): it sorts ranges in parallel.")
                ->caution = "The output is then several files, in order.";
    }
}
