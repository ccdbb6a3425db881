/* How many tasks a stage should have, and which call or setting would give it them. */
#include "rules/costs.h"

/* Counts go up in doublings, so that a little more data does not ask for another. */
static int64_t step_above(int64_t slots, int64_t least)
{
    int64_t count = USUAL_TASKS_PER_CORE * MAX(slots, 1);
    while (count < least && count < MOST_REPLAY_SLOTS)
        count *= 2;
    return count;
}

static int64_t bytes_into(const struct stage *stage)
{
    /* In a stage that did not finish, the bytes are those of the tasks that did. */
    double whole = stage->status == STAGE_COMPLETE ? 1 : MAX(ratio(stage->planned_tasks, stage_successes(stage)), 1);
    return scale(or_zero(add_known(stage_sum(stage, TASK_INPUT_BYTES), stage_sum(stage, TASK_SHUFFLE_READ_BYTES))),
                 whole);
}

int64_t partitions_for(const struct checker *checker, const struct stage *stage)
{
    const struct usage *usage = &checker->usage;
    int64_t task_memory = usage->pool_bytes > 0 ? MAX(usage->pool_bytes / MAX(usage->cores, 1), MIB) : GIB;
    int64_t by_size = divide_up(scale(bytes_into(stage), 1.1), limit_of(checker, TARGET_PARTITION_BYTES));
    return step_above(checker->analysis->account.most_slots,
                      MAX(by_size, divide_up(stage_memory_needed(checker->analysis, stage), task_memory)));
}

/* Failed attempts add tasks, but no partitions. */
static int64_t width_of(const struct stage *stage)
{
    return MAX(known(stage->planned_tasks) ? stage->planned_tasks : (int64_t)stage->tasks.n, 1);
}

bool is_sized_by_setting(const struct checker *checker, const struct stage *stage)
{
    const struct analysis *analysis = checker->analysis;
    const struct node *shuffle = stage_input_shuffle(analysis, stage);
    int64_t setting = setting_number(checker->run, stage_setting_set(analysis, stage), SHUFFLE_PARTITIONS);
    if (stage_node(analysis, stage, NODE_COALESCE))
        return false;
    if (shuffle)
        return shuffle_of(checker->run, shuffle).source == BY_SETTING ||
               (setting == 1 && node_shuffle(shuffle)->origin == ORIGIN_PLANNER &&
                stage_node(analysis, stage, NODE_JOIN));
    return !facts_of(analysis, stage)->nodes.n && stage_rdd(analysis, stage, RDD_SHUFFLED_ROWS) &&
           width_of(stage) == setting;
}

/* Where the plan does not show what sized a shuffle, the setting may have. */
static bool may_be_sized_by_setting(const struct checker *checker, const struct stage *stage)
{
    return is_sized_by_setting(checker, stage) ||
           (stage_sum(stage, TASK_SHUFFLE_READ_BYTES) > 0 && known(facts_of(checker->analysis, stage)->query_id) &&
            !stage_input_shuffle(checker->analysis, stage));
}

int64_t advised_shuffle_count(struct checker *checker)
{
    if (checker->shuffle_count)
        return checker->shuffle_count;
    checker->shuffle_count = step_above(checker->analysis->account.most_slots, 0);
    EACH_STAGE (stage, checker->analysis)
        if (partitions_for(checker, stage) > checker->shuffle_count && may_be_sized_by_setting(checker, stage))
            checker->shuffle_count = partitions_for(checker, stage);
    return checker->shuffle_count;
}

static const char *use_partitions(struct checker *checker, int64_t count)
{
    return SAY("Use %s partitions", NUMBER(count));
}

static bool writes_files(const struct stage *stage)
{
    return stage_sum(stage, TASK_OUTPUT_BYTES) > 0;
}

static int64_t fix_repartition(struct draft *draft, const struct stage *stage, const struct node *shuffle,
                               int64_t count)
{
    struct checker *checker = draft->checker;
    int64_t now = width_of(stage);
    const char *call = repartition_as_written(checker, shuffle);
    bool more_files = writes_files(stage) && count > now;
    if (more_files) {
        int64_t slots = MAX(facts_of(checker->analysis, stage)->slots, 1);
        int64_t files = divide_up(stage_sum(stage, TASK_OUTPUT_BYTES), limit_of(checker, TARGET_PARTITION_BYTES));
        count = divide_up(MAX(files, now + 1), slots) * slots;
    }
    struct fix *fix =
        draft_fix(draft, "repartition", FIX_OPERATOR, SAY("Change the count in %s to %s", call, ID(count)),
                  "Change the count in the call to repartition from %s to %s.", NUMBER(now), NUMBER(count));
    fix_with_repartition(checker, fix, count, node_facts(shuffle)->keys);
    if (more_files)
        fix->caution = SAY("The same rows are written as %s files of about %s, in place of %s.", NUMBER(count),
                           BYTES(stage_sum(stage, TASK_OUTPUT_BYTES) / count), NUMBER(now));
    return count;
}

static int64_t power_of_two_below(int64_t bytes)
{
    int64_t power = KIB;
    while (power <= bytes / 2)
        power *= 2;
    return power;
}

/* AQE merged its partitions into too few. That size is for every shuffle, so it must not shatter a larger one. */
static int64_t fix_merged_size(struct draft *draft, const struct stage *stage, struct shuffle shuffle, int64_t count)
{
    struct checker *checker = draft->checker;
    int64_t set = stage_setting_set(checker->analysis, stage);
    int64_t bytes = power_of_two_below(or_zero(stage_sum(stage, TASK_SHUFFLE_READ_BYTES)) / count);
    if (checker->usage.largest_shuffle_bytes / bytes > 8 * MAX(advised_shuffle_count(checker), count) ||
        (bytes < MIB && node_facts(shuffle.node)->keys.plain.n)) {
        fix_with_repartition(
            checker,
            draft_fix(
                draft, "repartition", FIX_OPERATOR,
                SAY("Repartition into %s partitions by %s first", ID(count),
                    or_else(node_facts(shuffle.node)->keys.text, "the same key")),
                "AQE coalesced this shuffle's partitions by their size. Repartition by the same key with an explicit "
                "count, which AQE keeps. A smaller partition size for all shuffles would slow the larger ones."),
            count, node_facts(shuffle.node)->keys);
        return count;
    }
    bool at_floor = bytes < setting_number(checker->run, set, AQE "coalescePartitions.minPartitionSize");
    const char *key = at_floor ? AQE "coalescePartitions.minPartitionSize" : AQE "advisoryPartitionSizeInBytes";
    draft_fix(draft, "partitions", FIX_RESOURCES, SAY("Set %s=%s", key, format_spark_size(bytes).text),
              "AQE coalesced this shuffle into %s partition%s because of its size. Let it keep about %s partitions.",
              NUMBER(width_of(stage)), plural(width_of(stage)), NUMBER(count));
    if (bytes < setting_number(checker->run, set, AQE "advisoryPartitionSizeInBytes"))
        draft_set(draft, AQE "advisoryPartitionSizeInBytes", format_spark_size(bytes).text);
    if (at_floor)
        draft_set(draft, key, format_spark_size(bytes).text);
    return count;
}

static int64_t fix_shuffle_setting(struct draft *draft, const struct stage *stage, int64_t wanted)
{
    struct checker *checker = draft->checker;
    const struct analysis *analysis = checker->analysis;
    const struct node *input = stage_input_shuffle(analysis, stage);
    int64_t set = stage_setting_set(analysis, stage);
    int64_t now = width_of(stage);
    int64_t count = MAX(advised_shuffle_count(checker), stage->status == STAGE_FAILED ? wanted : 0);
    if (analysis->kind == KIND_STREAMING && stage_rdd(analysis, stage, RDD_STATEFUL)) {
        draft_fix(draft, "partitions", FIX_RESOURCES,
                  SAY("Start from a new checkpoint with %s partitions", NUMBER(count)), "Use %s state partitions.",
                  NUMBER(count))
            ->caution = "The number of state partitions is stored in the checkpoint, so this needs a new checkpoint, "
                        "which loses the state.";
        draft_set(draft, SHUFFLE_PARTITIONS, ID(count));
        return count;
    }
    if (wanted < now && count > now / 2) {
        draft_fix(draft, "partitions", FIX_OPERATOR, SAY("Use %s partitions for that query", NUMBER(wanted)),
                  "Set " SHUFFLE_PARTITIONS
                  " to %s for this query alone, because a larger shuffle needs the current %s.",
                  NUMBER(wanted), NUMBER(now));
        return wanted;
    }
    struct shuffle shuffle = input ? shuffle_of(checker->run, input) : (struct shuffle){.read_partitions = NONE};
    if (shuffle_was_merged(shuffle) && wanted > now && wanted <= shuffle.partitions)
        return fix_merged_size(draft, stage, shuffle, wanted);
    const char *key = setting_on(checker->run, set, AQE_ENABLED) &&
                              setting_text(checker->run, set, AQE "coalescePartitions.initialPartitionNum")
                          ? AQE "coalescePartitions.initialPartitionNum"
                          : SHUFFLE_PARTITIONS;
    draft_fix(draft, "partitions", FIX_RESOURCES, SAY("Set %s=%s", key, ID(count)),
              "Shuffle into %s partitions instead of %s. That suits the run's largest shuffle too.", NUMBER(count),
              NUMBER(now));
    draft_set(draft, key, ID(count));
    return count;
}

/* Whether every other scan of the run would still have tasks of a useful size. */
static bool split_size_suits(struct checker *checker, int64_t split)
{
    if (!checker->least_split) {
        checker->least_split = 1;
        EACH (scan, checker->scans) {
            const struct stage *stage = node_stage(checker->analysis, *scan);
            int64_t most_tasks = 4 * MAX(partitions_for(checker, stage), width_of(stage));
            if (node_table(*scan)->in_files)
                checker->least_split =
                    MAX(checker->least_split, or_zero(node_bytes(checker->run, *scan)) / (most_tasks + 1) + 1);
        }
    }
    return split >= checker->least_split;
}

static void fix_unsplittable(struct draft *draft, const struct stage *stage, const struct node *scan, int64_t count)
{
    struct checker *checker = draft->checker;
    const struct table_facts *table = node_table(scan);
    const char *name = or_else(table->name, "the input");
    bool is_text = table->format && table->format->by_rows;
    draft_fix(draft, "split-input", FIX_DATA, SAY("Store %s as %s files", name, NUMBER(count)),
              "Store %s as about %s files, or in a splittable format. %s", name, NUMBER(count),
              is_text ? "A gzip file, or one read with multiLine, is always read by one task."
                      : "A file with one row group is always read by one task.");
    /* A repartition spreads only the work after the read, and costs a shuffle. */
    if (run_ms_of(stage) - scanning_ms(checker, stage) <
            MAX(2 * scanning_ms(checker, stage), cost_ms(rows_into(stage), 5 * SHUFFLED_ROW_NS)) ||
        !has_opaque_work(checker, stage))
        return;
    struct fix *fix = draft_fix(
        draft, "repartition", FIX_OPERATOR, SAY("Repartition %s into %s partitions after reading it", name, ID(count)),
        "Repartition the rows straight after reading them, because most of the stage's work comes after the read.");
    fix_code(checker, fix, SAY("%s.repartition(%s)", variable_for(checker, table->name, "df"), ID(count)),
             SAY("SELECT /*+ REPARTITION(%s) */ ...", ID(count)));
    fix->undoes_cause = true;
}

static int64_t fix_scan_count(struct draft *draft, const struct stage *stage, const struct node *scan, int64_t count)
{
    struct checker *checker = draft->checker;
    int64_t bytes = MAX(node_bytes(checker->run, scan), or_zero(stage_sum(stage, TASK_INPUT_BYTES)));
    int64_t split = MAX(power_of_two_below(bytes / count), MIB);
    int64_t now = setting_number(checker->run, stage_setting_set(checker->analysis, stage), SPLIT_SIZE);
    int64_t tasks = width_of(stage);
    /* Spark would have made more tasks if it could: they hold files, or row groups, that cannot be split. */
    bool unsplit = spread_of(checker, stage)->of_largest.bytes > scale(now, 1.5) || node_table(scan)->gzipped ||
                   spread_of(checker, stage)->non_empty < tasks || bytes / tasks < now / 2;
    if (count > tasks && (split >= now || (unsplit && node_metric(checker->run, scan, METRIC_FILES_READ) < count))) {
        fix_unsplittable(draft, stage, scan, count);
    } else if (count > tasks && !split_size_suits(checker, split)) {
        draft_fix(draft, "split-size", FIX_OPERATOR, SAY("Read that table in splits of %s", BYTES(split)),
                  "Set " SPLIT_SIZE " to %s for this query alone, because the run's larger scans need the current %s.",
                  format_spark_size(split).text, BYTES(now));
    } else if (count > tasks || (now > 0 && now < 32 * MIB && bytes / tasks >= now / 2)) {
        split = count > tasks ? split : limit_of(checker, TARGET_PARTITION_BYTES);
        draft_fix(draft, "split-size", FIX_RESOURCES, SAY("Set " SPLIT_SIZE "=%s", format_spark_size(split).text),
                  "Read the files in splits of up to %s instead of %s.", BYTES(split), BYTES(now));
        draft_set(draft, SPLIT_SIZE, format_spark_size(split).text);
    } else {
        draft_fix(draft, "compact", FIX_DATA, SAY("Compact %s", or_else(node_table(scan)->name, "the input")),
                  "Compact the input into fewer files.");
    }
    return count;
}

static int64_t fix_coalesce(struct draft *draft, const struct stage *stage, int64_t count)
{
    struct checker *checker = draft->checker;
    int64_t now = width_of(stage);
    /* Only the work before the write can be spread without changing the files. */
    if (2 * writing_output_ms(checker, stage) < run_ms_of(stage) &&
        run_ms_of(stage) - writing_output_ms(checker, stage) >
            cost_ms(stage_sum(stage, TASK_OUTPUT_RECORDS), 4 * WRITTEN_ROW_NS))
        fix_with_repartition(checker,
                             draft_fix(draft, "coalesce", FIX_OPERATOR,
                                       SAY("Replace coalesce(%s) with repartition(%s)", ID(now), ID(now)),
                                       "Replace coalesce with repartition, which gives the same number of files. "
                                       "Coalesce also reduces the parallelism of all the work before it in the stage."),
                             now, NO_COLUMNS);
    draft_fix(draft, "no-coalesce", FIX_OPERATOR, SAY("Remove coalesce(%s)", ID(now)),
              "Remove the call to coalesce, so that every slot works and writes.")
        ->caution =
        writes_files(stage) ? SAY("The same rows are written as several files, in place of %s.", NUMBER(now)) : NULL;
    return count;
}

static int64_t fix_in_code(struct draft *draft, const struct stage *stage, int64_t count)
{
    struct checker *checker = draft->checker;
    const struct stage_facts *facts = facts_of(checker->analysis, stage);
    const char *data = facts->nodes.n || known(facts->query_id) ? "df" : "rdd";
    const char *where = at_site(checker, stage_call_site(checker->analysis, stage));
    bool more = count > width_of(stage);
    bool reads_files = !facts->parents.n && stage_rdd(checker->analysis, stage, RDD_READS_FILES);
    struct fix *fix = NULL;
    if (stage_reads_cache(checker->analysis, stage))
        fix = draft_fix(draft, "partitions", FIX_OPERATOR,
                        SAY("Repartition into %s partitions before caching", NUMBER(count)),
                        "Repartition the data into %s partitions before it is cached.", NUMBER(count));
    else if (stage_node(checker->analysis, stage, NODE_LIMIT))
        fix = draft_fix(draft, "partitions", FIX_OPERATOR,
                        SAY("Repartition into %s partitions after the limit", NUMBER(count)),
                        "A limit leaves its rows in one partition, so repartition straight after it.");
    else if (!more && reads_files)
        fix = draft_fix(draft, "partitions", FIX_OPERATOR, SAY("Call coalesce(%s) straight after reading", ID(count)),
                        "An RDD has at least one task for each file, however small the file is. Coalesce the "
                        "partitions, lower any minPartitions, or compact the files.");
    else if (reads_files)
        fix = draft_fix(draft, "partitions", FIX_OPERATOR,
                        SAY("Repartition into %s partitions after reading", NUMBER(count)),
                        "Repartition before the costly step%s. Giving the reader minPartitions avoids that shuffle, "
                        "but cannot split a gzip file.",
                        where);
    else
        fix = draft_fix(draft, "partitions", FIX_OPERATOR, use_partitions(checker, count),
                        "Ask for %s partitions in the call that %s, before the action%s.%s", NUMBER(count),
                        facts->parents.n ? "shuffles" : "creates the data", where,
                        more && !runs_locally(checker->analysis) ? " If the work cannot be split, use fewer executors."
                                                                 : "");
    fix->code = more ? SAY("%s.repartition(%s)", data, ID(count)) : NULL;
    return count;
}

int64_t fix_partition_count(struct draft *draft, const struct stage *stage, int64_t count)
{
    struct checker *checker = draft->checker;
    const struct analysis *analysis = checker->analysis;
    const struct node *shuffle = stage_input_shuffle(analysis, stage);
    const struct node *scan = stage_node(analysis, stage, NODE_SCAN);
    if (count > width_of(stage) && stage_rdd(analysis, stage, RDD_COALESCES) &&
        !stage_rdd(analysis, stage, RDD_REPARTITIONS))
        return fix_coalesce(draft, stage, count);
    if (is_sized_by_setting(checker, stage))
        return fix_shuffle_setting(draft, stage, count);
    if (shuffle && node_shuffle(shuffle)->origin == ORIGIN_COUNT)
        return fix_repartition(draft, stage, shuffle, count);
    if (shuffle && !stage_node(analysis, stage, NODE_LIMIT))
        return width_of(stage);
    if (!shuffle && node_table(scan)->format && node_table(scan)->format->database) {
        draft_fix(draft, "jdbc", FIX_DATA,
                  SAY("Read %s with numPartitions=%s", or_else(node_table(scan)->name, "it"), ID(count)),
                  "Give the JDBC read partitionColumn, lowerBound, upperBound and numPartitions=%s. Each partition is "
                  "a connection to the database.",
                  ID(count));
        return count;
    }
    if (!shuffle && node_table(scan)->in_files && !stage_reads_cache(analysis, stage))
        return fix_scan_count(draft, stage, scan, count);
    return fix_in_code(draft, stage, count);
}

void fix_memory(struct draft *draft)
{
    struct checker *checker = draft->checker;
    const struct usage *usage = &checker->usage;
    int64_t heap_bytes = usage_larger_heap(usage);
    if (!known(heap_bytes))
        return;
    draft_fix(draft, "memory", FIX_RESOURCES,
              SAY("Set %s=%s", heap_setting(&checker->analysis->platform), format_spark_size(heap_bytes).text),
              "Give each core %s of heap instead of %s, if the machines have it.", BYTES(heap_bytes / usage->cores),
              BYTES(usage->heap_bytes / usage->cores));
    draft_set(draft, heap_setting(&checker->analysis->platform), format_spark_size(heap_bytes).text);
}
