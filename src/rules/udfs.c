/* The user's own functions, called for each row. */
#include "base/glyph.h"
#include "rules/costs.h"

enum { MOST_CELLS = 60, FEWEST_ROWS = 10000, COSTLY_ROW_NS = 400, SET_UP_US = 50 };

/* The shares of a stage that built-in functions saved in tests/jobs/costs.py, less a margin for real work. */
#define PYTHON_SHARE 0.7
#define PANDAS_SHARE 0.45
#define JVM_SHARE 0.7

static struct draft *draft_function(struct checker *checker, const struct stage *stage, const struct node *node,
                                    const char *call, double share)
{
    struct draft *draft = draft_new(checker, stage, call);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->causes = 0;
    draft->it.node = node;
    draft->it.where = SAY("%s, stage %s", call, ID(stage->id));
    draft->it.unknown = "The log cannot time the function separately from the rest of its stage.";
    draft_spare(draft, stage, scale(computing_ms(checker, stage), share));
    draft_basis(
        draft, FROM_EXPERIMENTS,
        SAY("The estimate replays the run without %s of the stage's time beyond reading and writing.", SHARE(share)));
    draft_evidence(draft, "Run time", "%s, of which %s was JVM CPU time", MS(stage_sum(stage, TASK_RUN_MS)),
                   format_value(UNIT_NS, stage_sum(stage, TASK_CPU_NS)).text);
    return draft;
}

static const char *rows_text(struct checker *checker, int64_t count)
{
    return count > 0 ? SAY("%s rows", NUMBER(count)) : "rows";
}

/* Moving a row to Python and back takes about 2 microseconds, so far more is the function's own doing. */
static void fix_slow_function(struct draft *draft, const char *call, int64_t rows, bool leads)
{

    struct checker *checker = draft->checker;
    int64_t row_us = rows > 0 ? computing_ms(checker, draft->it.stage) * 1000 / rows : 0;
    if (row_us < SET_UP_US)
        return;
    /* That may be needed work, so running it less often or on more cores is the surer cure. */
    draft->causes = RULE_BIT(RULE_RECOMPUTE) | RULE_BIT(RULE_UNDER_PARALLEL);
    draft->certainty = IF_IT_APPLIES;
    draft_evidence(draft, "Time per row", "%s microseconds", NUMBER(row_us));
    draft_fix(
        draft, "set-up-once", FIX_OPERATOR, SAY("Move the set-up or remote call out of %s", call),
        "Each row takes %s microseconds, far more than it costs to pass a row to Python. Load models, compile patterns "
        "and connect once for each partition, with mapPartitions or an iterator pandas_udf, and batch remote calls.",
        NUMBER(row_us))
        ->undoes_cause = leads;
}

static void report_row_udf(struct checker *checker, const struct stage *stage, const struct node *node,
                           const char *call)
{
    int64_t count = node_rows_out(checker->run, node);
    struct draft *draft = draft_function(checker, stage, node, call, PYTHON_SHARE);
    draft->it.figure = SAY("%s sent to Python", rows_text(checker, count));
    draft->it.summary =
        SAY("Stage %s sent %s to Python one at a time, for %s.", ID(stage->id), rows_text(checker, count), call);
    fix_slow_function(draft, call, count, true);
    draft_fix(draft, "built-in", FIX_OPERATOR, "Replace the UDF with built-in functions",
              "Express the UDF with %s, which never leave the JVM. For a look-up in a dict, join a small DataFrame.",
              checker->analysis->writes_sql ? "SQL's own functions" : "pyspark.sql.functions");
    draft_fix(draft, "pandas", FIX_OPERATOR, "Make the UDF a pandas_udf",
              "If the UDF needs Python, make it a pandas_udf that works on whole columns.");
    draft_fix(draft, "arrow", FIX_LOW_LEVEL, "Turn on Arrow for Python UDFs",
              "Keep the UDF, and let Arrow move its rows. Executors need pyarrow and pandas.")
        ->caution = "Arrow converts a result of the wrong type differently.";
    draft_set(draft, "spark.sql.execution.pythonUDF.arrow.enabled", "true");
}

static void report_batch_udf(struct checker *checker, const struct stage *stage, const struct node *node,
                             const char *call)
{
    enum { SMALL_BATCH = 1000 };
    int64_t count = node_rows_out(checker->run, node_input(node, 0));
    bool grouped = node_is(node, OP_PER_GROUP);
    int64_t batch = setting_number(checker->run, stage_setting_set(checker->analysis, stage),
                                   "spark.sql.execution.arrow.maxRecordsPerBatch");
    struct draft *draft = draft_function(checker, stage, node, call, grouped ? PYTHON_SHARE : PANDAS_SHARE);
    draft->certainty = IF_IT_APPLIES;
    draft->causes = RULE_BIT(RULE_RECOMPUTE) | RULE_BIT(RULE_UNDER_PARALLEL);
    /* Batches are how Python should be called, so this is no fault unless it is much of the run. */
    draft->least_share = 0.15;
    draft->most = SEVERITY_WARNING;
    draft->if_cheap = DROP_IT;
    draft->it.figure = SAY("%s through pandas", rows_text(checker, count));
    draft->it.summary = SAY("Stage %s spent most of its time in %s, which Python runs %s.", ID(stage->id), call,
                            grouped ? SAY("once for each %s", or_else(node_facts(node)->group_keys, "group"))
                                    : SAY("on %s", rows_text(checker, count)));
    if (batch > 0 && batch < SMALL_BATCH && !grouped) {
        draft_fix(draft, "batch-size", FIX_RESOURCES, "Set spark.sql.execution.arrow.maxRecordsPerBatch=10000",
                  "Arrow batches of %s rows are too small for pandas to gain anything. Use larger batches.",
                  NUMBER(batch))
            ->undoes_cause = true;
        draft_set(draft, "spark.sql.execution.arrow.maxRecordsPerBatch", "10000");
    }
    fix_slow_function(draft, call, grouped ? 0 : count, false);
    if (grouped)
        draft_fix(draft, "built-in", FIX_OPERATOR, "Replace the function with a built-in aggregate or window",
                  "Each group costs a call and a pandas DataFrame of its own, which takes a millisecond or more "
                  "however small the group is. Use built-in functions, or group by a hash bucket of the key and let "
                  "pandas do the finer groupby.");
    else
        draft_fix(draft, "built-in", FIX_OPERATOR, "Use built-in functions, or whole-column pandas operations",
                  "Use built-in functions if they can do the work. If not, check that your function works on whole "
                  "columns, with no apply or loop over rows, and does its set-up once and not for each batch.");
}

static void report_rdd_detour(struct checker *checker, const struct stage *stage)
{
    struct draft *draft = draft_function(
        checker, stage, NULL, SAY("the RDD functions%s", at_site(checker, stage_call_site(checker->analysis, stage))),
        PYTHON_SHARE);
    const char *rows = rows_text(checker, stage_sum(stage, TASK_INPUT_RECORDS));
    draft->if_cheap = DROP_IT;
    draft->it.figure = SAY("%s through an RDD", rows);
    draft->it.summary =
        SAY("Stage %s turned %s of a DataFrame into Python objects, for the functions of an RDD.", ID(stage->id), rows);

    draft_fix(draft, "dataframe", FIX_OPERATOR, "Replace the .rdd step with DataFrame functions",
              "After .rdd or foreach, every column of every row is pickled for Python. Express the step with select, "
              "groupBy and built-in functions, or at least select only the columns that it needs first.");
    fix_slow_function(draft, "that function", stage_sum(stage, TASK_INPUT_RECORDS), false);
}

static void check_rdd_function(struct checker *checker, const struct stage *stage)
{
    int64_t rows = stage_sum(stage, TASK_INPUT_RECORDS);
    if (rows < FEWEST_ROWS / 10 || computing_ms(checker, stage) * 1000 / rows < SET_UP_US ||
        !stage_rdd(checker->analysis, stage, RDD_READS_FILES) || stage_reads_cache(checker->analysis, stage))
        return;
    const char *call = SAY("the RDD function%s", at_site(checker, stage_call_site(checker->analysis, stage)));
    struct draft *draft = draft_function(checker, stage, NULL, call, PYTHON_SHARE);
    draft->if_cheap = DROP_IT;
    draft->most = SEVERITY_WARNING;
    draft->it.figure = SAY("%s microseconds per row", NUMBER(computing_ms(checker, stage) * 1000 / rows));
    draft->it.summary = SAY("Stage %s spent %s in Python, on %s rows.", ID(stage->id), draft->it.figure, NUMBER(rows));
    fix_slow_function(draft, call, rows, true);
}

static bool reads_a_table_into_python(const struct checker *checker, const struct stage *stage)
{
    return stage_format(checker->run, stage) && stage_rdd(checker->analysis, stage, RDD_PYTHON) &&
           stage_sum(stage, TASK_INPUT_RECORDS) > 0;
}

void check_python_udf(struct checker *checker)
{
    EACH_STAGE (stage, checker->analysis) {
        const struct node *node = NULL;
        if (!stage_successes(stage) || !facts_of(checker->analysis, stage)->outside_jvm)
            continue;
        EACH (index, facts_of(checker->analysis, stage)->nodes)
            if (checker->run->nodes.at[*index].kind == NODE_PYTHON && !(node && node_is(node, OP_ROW_AT_A_TIME)))
                node = &checker->run->nodes.at[*index];
        const char *call =
            node ? text_shorten(checker->arena, slice_of(or_else(node_facts(node)->work, node_operator(node))),
                                MOST_CELLS)
                 : NULL;
        /* The JVM waits while Python works. */
        bool mostly_python = 2 * cpu_ms_of(stage) < run_ms_of(stage);
        if (node && node_is(node, OP_ROW_AT_A_TIME))
            report_row_udf(checker, stage, node, call);
        else if (node && mostly_python)
            report_batch_udf(checker, stage, node, call);
        else if (!node && reads_a_table_into_python(checker, stage))
            report_rdd_detour(checker, stage);
        else if (!node && stage_rdd(checker->analysis, stage, RDD_PYTHON))
            check_rdd_function(checker, stage);
    }
}

static void report_jvm_udf(struct checker *checker, const struct stage *stage, const struct node *node, int64_t rows)
{
    struct call call = node_facts(node)->costly;
    const char *name = "a typed lambda";
    if (!node_is(node, OP_LAMBDA))
        name =
            text_shorten(checker->arena, slice_of(SAY("%s(%s)", call.function, or_else(call.column, ""))), MOST_CELLS);
    struct draft *draft = draft_function(checker, stage, node, name, JVM_SHARE);
    double row_us = ratio(computing_ms(checker, stage) * 1000, rows);
    draft->if_cheap = DROP_IT;
    draft->it.figure = SAY("%s rows, %.1f microseconds each", NUMBER(rows), row_us);
    draft->it.summary = SAY("Stage %s ran %s%s for %s rows, at %.1f microseconds per row.", ID(stage->id),
                            node_is(node, OP_LAMBDA) ? "" : "the UDF ", name, NUMBER(rows), row_us);
    draft_fix(draft, "built-in", FIX_OPERATOR, SAY("Replace %s with built-in functions", name),
              "Built-in functions work directly on Spark's binary rows, and the optimizer understands them. For your "
              "own function, Spark must turn each value into an object and back.");
    draft_fix(draft, "set-up-once", FIX_OPERATOR, "Do the function's set-up once",
              "If you must keep the function, create patterns, parsers and clients once, in a static or lazy value or "
              "with mapPartitions, and not for each row.");
}

void check_jvm_udf(struct checker *checker)
{
    EACH_STAGE (stage, checker->analysis) {
        if (facts_of(checker->analysis, stage)->outside_jvm || stage_is_of_library(checker->run, stage) ||
            !stage_successes(stage))
            continue;
        EACH (index, facts_of(checker->analysis, stage)->nodes) {
            const struct node *node = &checker->run->nodes.at[*index];
            if (node->kind == NODE_WRAPPER ||
                !(node_is(node, OP_LAMBDA) || (node_computes(node, EXPR_JVM_UDF) && node_facts(node)->costly.function)))
                continue;
            int64_t rows = MAX(node_rows_out(checker->run, node_input(node, 0)), rows_into(stage));
            if (rows >= FEWEST_ROWS && computing_ms(checker, stage) >= cost_ms(rows, COSTLY_ROW_NS) &&
                !stage_reads_cache(checker->analysis, stage))
                report_jvm_udf(checker, stage, node, rows);
            break;
        }
    }
}
