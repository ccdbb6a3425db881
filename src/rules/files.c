/* How data is laid out in files, and how much of it a scan reads. */
#include "base/glyph.h"
#include "rules/costs.h"

enum { FEWEST_ROWS = 100000, MOST_FILTER_CELLS = 80, LOOK_BACK = 16 };
#define SMALLEST_TEXT_SCAN (16 * MIB)

static struct draft *draft_table(struct checker *checker, const struct node *node, const char **table)
{
    *table = or_else(node_table(node)->name, "the files");
    struct draft *draft = draft_new(checker, node_stage(checker->analysis, node), *table);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->it.node = node;
    draft->it.where = SAY("%s, %s", *table, draft->it.where);
    return draft;
}

static int64_t scan_bytes(const struct checker *checker, const struct node *scan)
{
    int64_t bytes = node_bytes(checker->run, scan);
    return known(bytes) ? bytes : stage_sum(node_stage(checker->analysis, scan), TASK_INPUT_BYTES);
}

static void cost_of_scan_alone(struct draft *draft, const struct node *scan)
{
    int64_t scan_ms = node_metric(draft->checker->run, scan, METRIC_SCAN_TIME);
    int64_t run_ms = stage_sum(draft->it.stage, TASK_RUN_MS);
    if (known(scan_ms)) {
        draft->it.cost_ms = scale(draft->it.cost_ms, MIN(ratio(scan_ms, run_ms), 1));
        draft_evidence(draft, "Scan time", "%s of the stage's %s of run time", MS(scan_ms), MS(run_ms));
    }
}

static bool is_row_format(const struct node *scan)
{
    return node_table(scan)->format && node_table(scan)->format->by_rows;
}

static bool reads_every_folder(const struct checker *checker, const struct node *scan)
{
    return node_metric(checker->run, scan, METRIC_FOLDERS_READ) > 1 && !node_table(scan)->filters_partitions;
}

static bool are_small(const struct checker *checker, int64_t files, int64_t bytes)
{
    return files >= MAX(limit_of(checker, SMALL_FILE_COUNT), 1) && bytes > 0 &&
           bytes / files < limit_of(checker, SMALL_FILE_BYTES);
}

static int64_t files_for(const struct checker *checker, int64_t bytes)
{
    return divide_up(bytes, limit_of(checker, TARGET_PARTITION_BYTES));
}

/* The reader's own jobs, shortly before. */
static void mention_listing(struct draft *draft, const struct stage *stage)
{
    for (int64_t id = stage->id - 1; id >= stage->id - LOOK_BACK; id--) {
        const struct stage *earlier = run_stage(draft->checker->run, id, NONE);
        if (earlier && stage_opens_files(draft->checker->analysis, earlier))
            draft_mention(draft, earlier);
    }
}

/* What the rows cannot account for is the files', up to several times what a file costs on a local disk. */
static int64_t files_ms(const struct stage *stage, int64_t files, int64_t each_ms)
{
    enum { ROW_NS = 1000, SLOWEST = 10 };
    return CLAMP(run_ms_of(stage) - cost_ms(rows_into(stage), ROW_NS), 0, files * each_ms * SLOWEST);
}

void check_small_files_read(struct checker *checker)
{
    EACH (each, checker->scans) {
        const struct node *scan = *each;
        int64_t files = node_metric(checker->run, scan, METRIC_FILES_READ);
        int64_t folders = node_metric(checker->run, scan, METRIC_FOLDERS_READ);
        int64_t bytes = scan_bytes(checker, scan);
        if (!are_small(checker, files, bytes))
            continue;
        const char *table = NULL;
        struct draft *draft = draft_table(checker, scan, &table);
        const struct stage *stage = draft->it.stage;
        int64_t parsing_ms = is_row_format(scan) ? cost_ms(bytes, PARSED_BYTE_NS) : 0;
        int64_t opening_ms =
            MIN(MIN(files_ms(stage, files, FILE_OPEN_MS), MAX(run_ms_of(stage) - parsing_ms, files * FILE_OPEN_MS)),
                has_opaque_work(checker, stage) ? files * 2 * FILE_OPEN_MS : INT64_MAX);
        draft_spare(draft, stage,
                    scale(opening_ms, 0.85) +
                        MAX((int64_t)stage->tasks.n - partitions_for(checker, stage), 0) * TASK_MS);
        draft_basis(
            draft, FROM_EXPERIMENTS,
            "The estimate replays the run without most of the scan time beyond what reading the rows should take.");
        mention_listing(draft, stage);
        draft->it.figure = SAY("%s files of %s", NUMBER(files), BYTES(bytes / files));
        draft->it.summary =
            SAY("The scan of %s opened %s files of about %s each.", table, NUMBER(files), BYTES(bytes / files));
        draft_evidence(draft, "Files", "%s, %s in all", NUMBER(files), BYTES(bytes));
        if (folders > 1)
            draft_evidence(draft, "Partitions", "%s folders of about %s", NUMBER(folders), BYTES(bytes / folders));
        int64_t wanted =
            MAX(MAX(files_for(checker, bytes), folders), MIN(facts_of(checker->analysis, stage)->slots, bytes / MIB));
        if (folders > files / 2)
            draft_fix(draft, "coarser", FIX_DATA, SAY("Partition %s more coarsely", table),
                      "Partition the table more coarsely: each partition folder holds too little data.");
        else
            draft_fix(draft, "compact", FIX_DATA,
                      SAY("Compact %s into %s file%s", table, NUMBER(wanted), plural(wanted)),
                      "Change the job that writes the table so that it makes about %s file%s. No setting of the reader "
                      "avoids listing and opening each file.",
                      NUMBER(wanted), plural(wanted));
    }
}

static void fix_with_rebalance(struct checker *checker, struct fix *fix, struct columns columns)
{
    const char *hint = columns.plain.n ? SAY("/*+ REBALANCE(%s) */", columns.text) : "/*+ REBALANCE */";
    const char *code = "df.hint(\"rebalance\")";
    /* Before Spark 4, only the SQL form of the hint takes the names of columns. */
    if (columns.plain.n && checker->analysis->platform.version >= 400)
        code = SAY("df.hint(\"rebalance\", %s)", quoted_columns(checker, columns));
    else if (columns.plain.n)
        code = SAY("df.createOrReplaceTempView(\"to_write\")\nspark.sql(\"SELECT %s * FROM to_write\")", hint);
    fix_code(checker, fix, code, SAY("SELECT %s ...", hint));
}

/* Where each task wrote one file, or a setting cut them short, that is the cause, and no shuffle need be added. */
static bool fix_cause_of_files(struct draft *draft, const struct node *write, int64_t files)
{
    struct checker *checker = draft->checker;
    const struct stage *stage = draft->it.stage;
    const struct node *shuffle = stage_input_shuffle(checker->analysis, stage);
    int64_t most_rows =
        setting_number(checker->run, stage_setting_set(checker->analysis, stage), "spark.sql.files.maxRecordsPerFile");
    if (most_rows > 0 && node_rows(checker->run, write) / files > most_rows / 2) {
        draft_fix(draft, "records", FIX_RESOURCES, "Remove spark.sql.files.maxRecordsPerFile",
                  "Remove spark.sql.files.maxRecordsPerFile, which makes Spark start a new file after every %s rows.",
                  NUMBER(most_rows));
        draft_set(draft, "spark.sql.files.maxRecordsPerFile", "0");
        return true;
    }
    bool sorted = shuffle && node_shuffle(shuffle)->partitioning == PARTITION_RANGE;
    if (!shuffle || (node_table(write)->partition_columns.text && !sorted) ||
        (int64_t)stage->tasks.n < 3 * partitions_for(checker, stage)) {
        if (sorted)
            draft_fix(draft, "sort-first", FIX_OPERATOR, "Sort by the partition columns first",
                      "Put the partition columns first in the sort, so that each folder's rows go to only a few tasks "
                      "and stay in order.");
        return sorted;
    }
    fix_partition_count(draft, stage, partitions_for(checker, stage));
    if (sorted && draft->it.fixes.n)
        draft->it.fixes.at[0].text = SAY("%s The files stay in order.", draft->it.fixes.at[0].text);
    return draft->it.fixes.n;
}

static void fix_written_files(struct draft *draft, const struct node *write, int64_t bytes, int64_t folders)
{
    struct checker *checker = draft->checker;
    const struct analysis *analysis = checker->analysis;
    struct columns names = node_table(write)->partition_columns;
    const char *columns = quoted_columns(checker, names);
    bool rebalance = analysis->platform.version >= 302 &&
                     setting_on(analysis->run, stage_setting_set(analysis, draft->it.stage), AQE_ENABLED);
    const char *advice = SAY("%s%s%s before writing", rebalance ? "Rebalance" : "Repartition", columns ? " by " : "",
                             or_else(columns, ""));
    if (rebalance)
        fix_with_rebalance(checker,
                           draft_fix(draft, "rebalance", FIX_DATA, advice,
                                     "Rebalance as the last step before the write, in place of any repartition, so "
                                     "that AQE sizes the files. Then write the result of this code:"),
                           names);
    else if (columns)
        fix_with_repartition(
            checker,
            draft_fix(draft, "repartition", FIX_DATA, advice,
                      "Repartition as the last step before the write, so that each partition value goes to one task.%s",
                      bytes / MAX(folders, 1) > GIB
                          ? " Add a hash bucket to the key, since one value has more than 1 GiB of data."
                          : ""),
            NONE, names);
    else
        fix_with_repartition(checker,
                             draft_fix(draft, "repartition", FIX_DATA, advice,
                                       "Repartition as the last step before the write. Coalesce would also reduce the "
                                       "parallelism of the work before it."),
                             files_for(checker, bytes), NO_COLUMNS);
}

void check_small_files_write(struct checker *checker)
{
    node_vec writes = {0};
    nodes_that_ran(checker->analysis, NODE_WRITE, &writes);
    EACH (each, writes) {
        const struct node *write = *each;
        int64_t files = node_metric(checker->run, write, METRIC_FILES_WRITTEN);
        int64_t bytes = node_bytes(checker->run, write);
        /* Spark 2 adds up each task's count of partitions. */
        int64_t folders =
            checker->analysis->platform.version >= 300 ? node_metric(checker->run, write, METRIC_FOLDERS_WRITTEN) : 0;
        if (!are_small(checker, files, bytes))
            continue;
        const char *table = NULL;
        struct draft *draft = draft_table(checker, write, &table);
        int64_t commit_ms = node_metric(checker->run, write, METRIC_JOB_COMMIT_TIME);
        const struct stage *stage = draft->it.stage;
        const struct pause *pause = pause_after(checker->pauses, run_job(checker->run, stage->job_id));
        double needless = folders > files / 2 ? 0.9 : 1 - ratio(MAX(folders, files_for(checker, bytes)), files);
        draft->it.cost_ms += or_zero(commit_ms);
        draft_spare(draft, stage,
                    scale(MIN(files_ms(stage, files, FILE_WRITE_MS),
                              has_opaque_work(checker, stage) ? files * FILE_WRITE_MS : INT64_MAX),
                          0.9 * needless));
        draft_spare_clock(draft, pause ? pause->span.from : stage->end_ms, scale(or_zero(commit_ms), needless));
        draft_basis(draft, FROM_EXPERIMENTS,
                    "The estimate replays the run without the cost of the extra files, which is the time beyond what "
                    "writing the rows should take.");
        draft->it.figure = SAY("%s files of %s", NUMBER(files), BYTES(bytes / files));
        draft->it.summary =
            SAY("The write to %s made %s files of about %s each.", table, NUMBER(files), BYTES(bytes / files));
        draft_evidence(draft, "Files", "%s, %s in all, from %s tasks", NUMBER(files), BYTES(bytes),
                       NUMBER(stage_successes(draft->it.stage)));
        if (folders > 0)
            draft_evidence(draft, "Partitions", "%s, with about %s files each", NUMBER(folders),
                           NUMBER(files / folders));
        if (known(commit_ms))
            draft_evidence(draft, "Commit", "%s on the driver", MS(commit_ms));
        if (folders > files / 2) {
            draft_fix(draft, "coarser", FIX_DATA,
                      SAY("Partition by a column with fewer values than %s",
                          or_else(node_table(write)->partition_columns.text, "this one")),
                      "Partition by a column with fewer values: each partition folder holds too little data.")
                ->caution = "This changes the table's layout for its readers.";
        } else if (!fix_cause_of_files(draft, write, files)) {
            fix_written_files(draft, write, bytes, folders);
        }
    }
    vec_free(&writes);
}

/* Inferring a schema reads the same bytes in a job of its own, shortly before. */
static const struct stage *inference_for(const struct checker *checker, const struct stage *stage, int64_t bytes)
{

    for (int64_t id = stage->id - 1; id >= stage->id - LOOK_BACK; id--) {
        const struct stage *earlier = run_stage(checker->run, id, NONE);
        if (!earlier)
            continue;
        double size = ratio(stage_sum(earlier, TASK_INPUT_BYTES), bytes);
        if (size > 0.95 && size < 1.05 && call_is(checker->run, earlier->name, CALL_INFERS_SCHEMA) &&
            !stage_sum(earlier, TASK_OUTPUT_RECORDS) && facts_of(checker->analysis, earlier)->in_scope)
            return earlier;
    }
    return NULL;
}

struct text_scan {
    const char *table, *format;
    int64_t bytes, rows;
};

/* `counted` has the inferring stages that a finding has already paid for. */
static void report_text_scan(struct draft *draft, struct text_scan scan, struct map *counted)
{
    struct checker *checker = draft->checker;
    const struct stage *stage = draft->it.stage;
    const struct stage *inference = inference_for(checker, stage, scan.bytes);
    draft->most = SEVERITY_WARNING;
    draft->it.figure = SAY("%s of %s", BYTES(scan.bytes), scan.format);
    draft->it.summary = SAY("Stage %s parsed all %s of %s as %s%s.", ID(draft->it.stage->id), BYTES(scan.bytes),
                            scan.table, scan.format, inference ? ", after reading it once to infer a schema" : "");
    draft->it.unknown = "The log does not separate parsing from the rest of the stage's work.";
    draft_evidence(draft, "Scan", "%s, giving %s rows", BYTES(scan.bytes), NUMBER(scan.rows));
    /* Scans with no such pass have another first fix, and so another saving. */
    draft->group += inference != NULL;
    if (inference) {
        if (map_get(counted, (uint64_t)inference->id) == NOT_FOUND) {
            draft_add_stage(draft, inference);
            draft_drop_stage(draft, inference);
        }
        map_put(counted, (uint64_t)inference->id, 0);
        draft_evidence(draft, "Schema inference", "stage %s, %s", ID(inference->id),
                       MS(stage_wall_ms(checker->analysis, inference)));
        draft_fix(draft, "schema", FIX_DATA,
                  draft->it.node ? SAY("Give the reader of %s a schema", scan.table) : "Give the reader a schema",
                  "Give the reader a schema in place of inferSchema. That saves a whole pass over the data. Spark logs "
                  "the line of the action, so look for the reader above it.");
    }
    /* The saving is that of the first fix. */
    if (!inference)
        draft_spare(draft, stage,
                    scale(has_opaque_work(checker, stage)
                              ? MIN(cost_ms(scan.bytes, PARSED_BYTE_NS), run_ms_of(stage) / 2)
                              : run_ms_of(stage) - writing_output_ms(checker, stage),
                          0.7));
    draft_basis(draft, inference ? FROM_THE_LOG : IF_IT_APPLIES,
                inference ? "The estimate replays the run without the pass that infers the schema."
                          : "The estimate replays the run without most of the parsing.");
    /* A job that turns text into a columnar format is the cure, and not the fault. */
    if (!inference && stage_sum(stage, TASK_OUTPUT_RECORDS) >= scan.rows / 2 && scan.rows > 0)
        draft->most = SEVERITY_INFO;
    draft_fix(draft, "parquet", FIX_DATA, SAY("Convert %s to Parquet", scan.table),
              "If the data is read more than once, convert it to Parquet or ORC. A scan then reads only the columns "
              "and row groups that it needs.");
}

/* A DataFrame that is turned into an RDD, as MLlib does, logs no plan. Its RDDs still name the format. */
static void check_unplanned_text_scans(struct checker *checker, struct map *counted)
{
    EACH_STAGE (stage, checker->analysis) {
        if (stage_sum(stage, TASK_INPUT_BYTES) < SMALLEST_TEXT_SCAN || facts_of(checker->analysis, stage)->nodes.n ||
            call_is(checker->run, stage->name, CALL_INFERS_SCHEMA) || stage_reads_cache(checker->analysis, stage))
            continue;
        if (!stage_reads_text(checker->run, stage))
            continue;
        const char *format = stage_format(checker->run, stage)->name;
        struct draft *draft = draft_new(checker, stage, format);
        draft->if_cheap = INFO_IF_IT_SCALES;
        report_text_scan(draft,
                         (struct text_scan){"its input", format, stage_sum(stage, TASK_INPUT_BYTES),
                                            stage_sum(stage, TASK_INPUT_RECORDS)},
                         counted);
    }
}

void check_row_format(struct checker *checker)
{
    struct map counted = {0};
    EACH (each, checker->scans) {
        const struct node *node = *each;
        if (!is_row_format(node))
            continue;
        struct text_scan scan = {NULL, node_table(node)->format->name, scan_bytes(checker, node),
                                 node_rows(checker->run, node)};
        if (scan.bytes < SMALLEST_TEXT_SCAN ||
            stage_sum(node_stage(checker->analysis, node), TASK_INPUT_BYTES) < scan.bytes / 2)
            continue;
        struct draft *draft = draft_table(checker, node, &scan.table);
        report_text_scan(draft, scan, &counted);
    }
    check_unplanned_text_scans(checker, &counted);
    map_free(&counted);
}

/* The rows that a scan went through. A text parser applies pushed filters itself, and counts only what is left. */
static int64_t rows_scanned(const struct checker *checker, const struct node *scan, bool pushed)
{
    const struct stage *inference =
        is_row_format(scan) && pushed
            ? inference_for(checker, node_stage(checker->analysis, scan), scan_bytes(checker, scan))
            : NULL;
    return inference ? stage_sum(inference, TASK_INPUT_RECORDS) : node_rows(checker->run, scan);
}

/* Returns whether the filter itself can be rewritten, so that the table can stay as it is. */
static bool fix_filter(struct draft *draft, const struct node *scan, const struct node *filter, const char *table)
{
    struct checker *checker = draft->checker;
    const struct table_facts *source = node_table(scan);
    struct call wrapped = node_facts(filter)->filter.wrapped;
    if (reads_every_folder(checker, scan))
        draft_fix(draft, "partition-filter", FIX_DATA,
                  SAY("Filter %s on %s too", table, or_else(source->partition_columns.text, "its partition column")),
                  "The table is partitioned, and all %s folders were read. If the filter implies a range of the "
                  "partition column, add that range to the filter.",
                  NUMBER(node_metric(checker->run, scan, METRIC_FOLDERS_READ)));
    if (wrapped.column || node_computes(filter, EXPR_JVM_UDF))
        draft_fix(draft, "plain-filter", FIX_DATA,
                  wrapped.column
                      ? SAY("Compare the bare column %s, with no %s around it", wrapped.column, wrapped.function)
                      : "Filter on a plain column",
                  "Compare a bare column with a constant of its own type, or with a range of them. A function, cast or "
                  "UDF around it cannot be pushed down.%s",
                  wrapped.traits & EXPR_FOLDS_TEXT ? " Use IN to list each spelling that occurs in the data." : "");
    return draft->it.fixes.n;
}

static void fix_pruning(struct draft *draft, const struct node *scan, const char *table, double dropped)
{
    struct checker *checker = draft->checker;
    const struct stage *stage = draft->it.stage;
    const struct node *filter = node_consumer(checker->run, scan);
    bool rewritable = fix_filter(draft, scan, filter, table);

    if (node_computes(filter, EXPR_SEARCH) && !node_table(scan)->pushes_equality)
        draft_fix(draft, "layout", FIX_DATA, SAY("Store the filter's result as a column of %s", table),
                  "File statistics cannot skip rows for a text search. Compute the search's result once, when the "
                  "table is written, and partition or sort by that column.");
    else
        draft_fix(
            draft, "layout", FIX_DATA,
            SAY("Partition or sort %s by %s", table, or_else(node_facts(filter)->filter.column, "the filtered column")),
            "Store the table partitioned or sorted by the filtered column, so that whole files and row groups are "
            "skipped.");
    bool only_filters = rewritable && !stage_node(checker->analysis, stage, NODE_JOIN) &&
                        !stage_node(checker->analysis, stage, NODE_GENERATE) &&
                        !stage_node(checker->analysis, stage, NODE_PYTHON);
    int64_t ms = MAX(scanning_ms(checker, stage), only_filters ? scale(run_ms_of(stage), 0.8) : 0);
    if (!rewritable)
        cost_of_scan_alone(draft, scan);
    /* A table can be laid out for only one filter, and other jobs have their own. */
    draft->least_share = rewritable ? 0 : 0.1;
    draft_spare(draft, stage, scale(ms, 0.8 * dropped));
    draft_basis(draft, IF_IT_APPLIES,
                "The estimate replays the run without most of the reading of the rows that are dropped.");
}

/* By a loop of actions, or by a cartesian product, which is then the fault. */
static bool is_read_repeatedly(const struct checker *checker, const struct node *scan)
{
    const struct stage *stage = node_stage(checker->analysis, scan);
    const struct node *join = stage_node(checker->analysis, stage, NODE_JOIN);
    return job_is_in_loop(checker, run_job(checker->run, stage->job_id)) ||
           (join && node_join(join)->strategy == JOIN_CARTESIAN);
}

void check_no_pruning(struct checker *checker)
{
    EACH (each, checker->scans) {
        const struct node *scan = *each;
        const struct node *filter = node_consumer(checker->run, scan);
        const struct table_facts *source = node_table(scan);
        if (!filter || filter->kind != NODE_FILTER || !source->shows_filters ||
            node_computes(filter, EXPR_RUNTIME_FILTER) || is_read_repeatedly(checker, scan))
            continue;
        bool pushed = source->pushes_filter;
        int64_t rows = rows_scanned(checker, scan, pushed);
        int64_t kept = node_rows(checker->run, filter);
        int64_t bytes = scan_bytes(checker, scan);
        bool dropped_unseen = is_row_format(scan) && pushed && kept > 0 && bytes / kept > 4 * KIB &&
                              bytes >= SMALLEST_TEXT_SCAN &&
                              (source->pushes_equality || reads_every_folder(checker, scan));
        bool counted = rows >= FEWEST_ROWS && known(kept) && ratio(kept, rows) <= checker->limit[PRUNING_KEPT_SHARE];
        if (!counted && !dropped_unseen)
            continue;
        const char *table = NULL;
        struct draft *draft = draft_table(checker, scan, &table);

        draft->it.figure = SAY("keeps %s of %s", NUMBER(kept), counted ? SAY("%s rows", NUMBER(rows)) : BYTES(bytes));
        draft->it.summary = SAY("The scan of %s read %s to keep %s rows.", table,
                                counted ? SAY("%s rows", NUMBER(rows)) : BYTES(bytes), NUMBER(kept));
        draft_evidence(draft, "Filter", "%s",
                       text_shorten(checker->arena,
                                    slice_of(or_else(node_facts(filter)->work, or_else(source->filters, ""))),
                                    MOST_FILTER_CELLS));
        draft_evidence(draft, "Pushdown", "%s", pushed ? "yes, but the source skipped few rows" : "no");
        draft_evidence(draft, "Partition filter", "%s", source->filters_partitions ? "yes" : "none");
        fix_pruning(draft, scan, table, 1 - (counted ? ratio(kept, rows) : 0));
    }
}
