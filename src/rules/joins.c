#include "rules/costs.h"

enum { FEWEST_LOOP_ROWS = 100, FEWEST_EXPLODED_ROWS = 1000000, SHUFFLE_COMPRESSION = 4 };
#define SLOW_BUILD_MS (10 * SECOND_MS)

static struct draft *draft_join(struct checker *checker, const struct join *join)
{
    const char *keys = join->side[LEFT].keys.text;
    struct draft *draft = draft_new(checker, join->stage,
                                    SAY("%s and %s on %s", or_else(join->side[LEFT].table, "?"),
                                        or_else(join->side[RIGHT].table, "?"), or_else(keys, "no key")));
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft->it.node = join->node;
    draft->it.where = SAY("join%s%s, stage %s", keys ? " on " : "", or_else(keys, ""), ID(join->stage->id));
    draft_evidence(draft, "Join", "%s, %s, giving %s rows", join_strategy_names[join->strategy], join->type->name,
                   NUMBER(join->rows));
    for (enum side side = LEFT; side < SIDES; side++) {
        const struct join_side *it = &join->side[side];
        draft_mention(draft, it->stage);
        if (join->strategy != JOIN_CARTESIAN)
            draft_evidence(draft, side == LEFT ? "Left side" : "Right side", "%s%s%s rows%s%s", or_else(it->table, ""),
                           it->table ? ": " : "", NUMBER(it->rows), known(it->bytes) ? ", " : "",
                           known(it->bytes) ? BYTES(it->bytes) : "");
    }
    return draft;
}

/* The large side's tasks take over whatever else the join's stage did. */
static void price_broadcast(struct draft *draft, const struct stage *joining, const struct stage *large,
                            int64_t writing_ms, int64_t reading_ms)
{
    draft_drop_stage(draft, joining);
    draft_spare(draft, large, writing_ms - MAX(run_ms_of(joining) - reading_ms, 0));
    draft_basis(draft, FROM_THE_LOG,
                "The estimate replays the run without writing, fetching or sorting the shuffle, and with the rest of "
                "the join's stage done by the large side's tasks.");
}

static void fix_threshold(struct draft *draft, int64_t bytes)
{
    const struct analysis *analysis = draft->checker->analysis;
    int64_t set = stage_setting_set(analysis, draft->it.stage);
    int64_t threshold = setting_number(analysis->run, set, BROADCAST_THRESHOLD);
    int64_t wanted = MAX(divide_up(scale(bytes, 1.5), MIB), 10) * MIB;
    bool adaptive =
        setting_on(analysis->run, set, AQE_ENABLED) && setting_exists(analysis->run, AQE "autoBroadcastJoinThreshold");
    draft_evidence(draft, "Threshold", "%s", threshold < 0 ? "-1, which turns broadcasts off" : BYTES(threshold));
    if (threshold < 0 && bytes <= 10 * MIB) {
        draft_fix(draft, "threshold", FIX_RESOURCES, "Turn broadcasts back on",
                  BROADCAST_THRESHOLD
                  " is -1, which forbids every broadcast. Remove that setting or give it its default, and Spark will "
                  "broadcast the small side by itself.")
            ->undoes_cause = true;
        draft_set(draft, BROADCAST_THRESHOLD, analysis->platform.version < 300 ? ID(10 * MIB) : "10m");
        /* One setting spoilt them all. */
        draft->group = hash_string(BROADCAST_THRESHOLD);
    } else if (threshold < 0 || (!adaptive && threshold < wanted)) {
        draft_fix(draft, "threshold", FIX_RESOURCES, "Raise the broadcast threshold",
                  "Raise the threshold, so that Spark broadcasts any side that it estimates at under %s.",
                  BYTES(wanted));
        /* Spark 2 takes no suffix here. */
        draft_set(draft, BROADCAST_THRESHOLD,
                  analysis->platform.version < 300 ? ID(wanted) : format_spark_size(wanted).text);
    } else if (adaptive &&
               MAX(threshold, setting_number(analysis->run, set, AQE "autoBroadcastJoinThreshold")) < bytes) {
        draft_fix(draft, "threshold", FIX_RESOURCES, "Let AQE switch to a broadcast",
                  "Let AQE switch to a broadcast join once it sees the real size. That saves less, because the shuffle "
                  "has been written by then.");
        draft_set(draft, AQE "autoBroadcastJoinThreshold", format_spark_size(wanted).text);
    }
}

static void report_missed(struct checker *checker, const struct join *join, enum side side)
{
    const struct join_side *small = &join->side[side];
    const struct join_side *large = &join->side[!side];
    const char *name = or_else(small->table, side == LEFT ? "the left side" : "the right side");
    struct draft *draft = draft_join(checker, join);
    draft->it.cost_ms = join->cost_ms;
    draft->it.figure = SAY("%s joined to %s", BYTES(large->bytes), BYTES(small->bytes));
    draft->it.summary =
        SAY("The join on %s shuffles %s of %s to join it to only %s of %s.", or_else(small->keys.text, "its key"),
            BYTES(large->bytes), or_else(large->table, "rows"), BYTES(small->bytes), name);
    int64_t reading_ms = shuffle_reading_ms(checker, large->exchange) +
                         cost_ms(stage_sum(join->stage, TASK_DISK_SPILL_BYTES), SPILLED_BYTE_NS);
    price_broadcast(draft, join->stage, large->stage, shuffle_writing_ms(checker, large->exchange),
                    MIN(reading_ms, scale(run_ms_of(join->stage), 0.9)));
    /* The driver and each executor build its table first. */
    draft_spare(draft, large->stage,
                -cost_ms(small->rows, 3 * HASHED_ROW_NS) * facts_of(checker->analysis, large->stage)->slots);
    const char *variable = variable_for(checker, small->table, "small");
    fix_code(checker,
             draft_fix(draft, "hint", FIX_OPERATOR, SAY("Broadcast %s", name),
                       "Broadcast %s by %s. The driver collects its %s, and every executor holds a hash table of a few "
                       "times that size.",
                       name,
                       checker->analysis->writes_sql ? "adding a hint with its name or alias to the query"
                                                     : "using it in the join as below",
                       BYTES(small->bytes)),
             SAY("%s.hint(\"broadcast\")", variable), SAY("SELECT /*+ BROADCAST(%s) */ ...", variable));
    fix_threshold(draft, small->bytes);
}

static bool is_far_smaller(const struct checker *checker, int64_t small, int64_t large, int64_t most)
{
    return small > 0 && small <= most && ratio(large, small) >= checker->limit[BROADCAST_FACTOR];
}

/* DataFrame.rdd logs no plan, and RDDs have none: a join is then a stage that reads two shuffles. */
static void check_unplanned_join(struct checker *checker, const struct stage *stage)
{
    struct ids parents = facts_of(checker->analysis, stage)->parents;
    bool rdds = stage_rdd(checker->analysis, stage, RDD_JOINS);
    if (parents.n != 2 || (!rdds && !stage_rdd(checker->analysis, stage, RDD_ZIPS_TWO)))
        return;
    const struct stage *sides[] = {&checker->run->stages.at[parents.at[0]], &checker->run->stages.at[parents.at[1]]};
    bool first_small = stage_sum(sides[0], TASK_SHUFFLE_WRITE_BYTES) < stage_sum(sides[1], TASK_SHUFFLE_WRITE_BYTES);
    const struct stage *large = sides[first_small];
    int64_t small_bytes = stage_sum(sides[!first_small], TASK_SHUFFLE_WRITE_BYTES);
    int64_t large_bytes = stage_sum(large, TASK_SHUFFLE_WRITE_BYTES);
    if (!is_far_smaller(checker, small_bytes, large_bytes, limit_of(checker, BROADCAST_BYTES) / SHUFFLE_COMPRESSION))
        return;
    struct draft *draft = draft_new(checker, stage, NULL);
    draft->if_cheap = INFO_IF_IT_SCALES;
    draft_add_stage(draft, sides[0]);
    draft_add_stage(draft, sides[1]);
    draft->it.where = SAY("join in stage %s", ID(stage->id));
    draft->it.figure = SAY("%s joined to %s", BYTES(large_bytes), BYTES(small_bytes));
    draft->it.summary =
        SAY("Stage %s joins a shuffle of %s with one of %s.", ID(stage->id), BYTES(large_bytes), BYTES(small_bytes));
    draft->it.unknown =
        "No plan was logged, so the join's type and keys are unknown. An outer join cannot broadcast the "
        "side whose rows it keeps.";
    draft_evidence(draft, "Small side", "stage %s: %s", ID(sides[!first_small]->id),
                   stage_name(checker->analysis, sides[!first_small]));
    price_broadcast(draft, stage, large, run_ms_of(large) / 3, run_ms_of(stage) / 2);
    if (rdds) {
        draft_fix(draft, "variable", FIX_OPERATOR, "Broadcast the small side, if the join type allows",
                  "Collect the small side as a map, broadcast it, and look rows up in it instead of joining.");
        return;
    }
    draft_fix(draft, "hint", FIX_OPERATOR, "Broadcast the small side, if the join type allows",
              "Broadcast the small side. The driver and every executor then hold a copy of it.")
        ->code = "small.hint(\"broadcast\")";
    fix_threshold(draft, small_bytes * SHUFFLE_COMPRESSION);
}

void check_missed_broadcast(struct checker *checker)
{
    EACH (join, checker->joins) {
        enum side side = join->side[RIGHT].bytes <= join->side[LEFT].bytes ? RIGHT : LEFT;
        if (join->strategy <= JOIN_SHUFFLED_HASH && join->type->can_broadcast[side] && join->side[!side].stage &&
            node_shuffle(join->side[!side].exchange)->origin == ORIGIN_PLANNER &&
            is_far_smaller(checker, join->side[side].bytes, join->side[!side].bytes,
                           limit_of(checker, BROADCAST_BYTES)))
            report_missed(checker, join, side);
    }
    bool unplanned = false;
    EACH_STAGE (stage, checker->analysis) {
        if (!facts_of(checker->analysis, stage)->nodes.n) {
            check_unplanned_join(checker, stage);
            unplanned |= stage_rdd(checker->analysis, stage, RDD_SHUFFLED_ROWS) && stage_successes(stage) &&
                         time_matters(checker, stage_wall_ms(checker->analysis, stage));
        }
    }
    if (unplanned)
        add_blind_spot(checker,
                       "Some DataFrame stages have no plan in the log, which happens after .rdd, so their joins, scans "
                       "and aggregations could not be examined.",
                       NULL);
}

static void fix_not_in(struct draft *draft)
{
    draft_fix(draft, "not-exists", FIX_OPERATOR, "Replace NOT IN with NOT EXISTS",
              "NOT IN must treat nulls specially, so Spark broadcasts its subquery, and for several columns compares "
              "every pair of rows. NOT EXISTS, or a left_anti join, is an ordinary join on equal keys.")
        ->caution = "The results differ if a key is null, because NOT IN then keeps no row.";
}

static void fix_broadcast(struct draft *draft)
{
    const struct analysis *analysis = draft->checker->analysis;
    draft_fix(draft, "no-hint", FIX_OPERATOR, "Use a shuffle join instead of the broadcast",
              "Remove the broadcast hint, or ask for a sort-merge join. If the tables are joined often, bucket both.")
        ->code = analysis->platform.version >= 300 ? "small.hint(\"merge\")" : NULL;
    if (setting_number(analysis->run, stage_setting_set(analysis, draft->it.stage), BROADCAST_THRESHOLD) > 64 * MIB) {
        draft_fix(draft, "threshold", FIX_RESOURCES, "Lower the broadcast threshold",
                  "Lower the broadcast threshold, because compressed files are many times larger in memory.")
            ->undoes_cause = true;
        draft_set(draft, BROADCAST_THRESHOLD, ID(10 * MIB));
    }
}

static void report_unbuilt(struct checker *checker)
{
    struct draft *draft = draft_new(checker, NULL, "failed");
    draft->it.fatal = draft->ended_run = true;
    draft->it.job = checker->failures.failed_job;
    draft->it.figure = "broadcast could not be built";
    draft->it.summary = "The run failed because a broadcast table could not be built.";
    show_error(draft, &checker->failures.error);

    int64_t threshold = setting_number(checker->run, ending_setting_set(checker->failures.ending), BROADCAST_THRESHOLD);
    draft_evidence(draft, "Threshold", "%s of compressed files, which can grow tenfold and more in memory",
                   BYTES(threshold));
    struct fix *fix =
        draft_fix(draft, "no-broadcast", FIX_DATA, "Turn broadcasts off for that query, and remove any hint",
                  "The whole table must fit in the driver and in every executor, so more memory helps only until the "
                  "table grows. A join that shuffles has no such limit.");

    if (threshold >= 0)
        fix->settings.at[fix->settings.n++] = (struct conf){BROADCAST_THRESHOLD, "-1"};
    fix_driver_heap(draft);
}

void check_large_broadcast(struct checker *checker)
{
    EACH (join, checker->joins) {
        EACH_OF (side, join->side) {
            if (!side->exchange || side->exchange->kind != NODE_BROADCAST)
                continue;
            int64_t driver_ms = node_metric(checker->run, side->exchange, METRIC_BROADCAST_TIME);
            if (side->bytes < limit_of(checker, LARGE_BROADCAST_BYTES) && driver_ms < SLOW_BUILD_MS)
                continue;
            struct draft *draft = draft_join(checker, join);
            draft->it.cost_ms = or_zero(driver_ms);
            draft_spare_clock(draft, facts_of(checker->analysis, join->stage)->span.from, or_zero(driver_ms) / 2);
            draft_basis(
                draft, IF_IT_APPLIES,
                "The estimate is half of the driver's time, because a shuffle takes the place of the broadcast.");

            draft_add_stage(draft, node_stage(checker->analysis, side->exchange));
            draft->it.figure = SAY("%s, %s to build", BYTES(side->bytes), MS(driver_ms));
            draft->it.summary = SAY("The driver took %s to build and send a broadcast of %s from %s.", MS(driver_ms),
                                    BYTES(side->bytes), or_else(side->table, "one side of a join"));
            (node_join(join->node)->null_aware ? fix_not_in : fix_broadcast)(draft);
        }
    }
    if (checker->failures.cause && checker->failures.error.known == known_error_named("broadcast-size"))
        report_unbuilt(checker);
}

/* Returns what the user wrote, to start a sentence. */
static const char *fix_nested_loop(struct draft *draft, const struct join *join)
{
    unsigned traits = node_facts(join->node)->traits;
    if (join->type->anti && traits & EXPR_OR && traits & EXPR_NULL_TEST) {
        fix_not_in(draft);
        return "NOT IN";
    }
    if (traits & EXPR_OR && !(traits & (EXPR_RANGE | EXPR_SEARCH))) {
        draft_fix(
            draft, "each-branch", FIX_OPERATOR, "Join once for each side of the OR, and union the results",
            "Spark can hash rows on one equality, but not on two that are combined with OR. Join on each equality "
            "separately, remove from the second result the pairs that match the first, and union the two results.");
        return "A join with OR in its condition";
    }
    if (traits & EXPR_RANGE) {
        draft_fix(draft, "equality", FIX_OPERATOR, "Add equality on a coarse bucket to the range condition",
                  "Give each row the bucket of its value, such as the day or the value divided by 1,000. Explode each "
                  "range into the buckets that it spans, and join on the bucket as well as the range.");
        return "A join on a range";
    }
    if (traits & EXPR_SEARCH) {
        draft_fix(draft, "equality", FIX_OPERATOR, "Explode or extract the searched value, and join on equality",
                  "Spark cannot hash on LIKE, contains or array_contains. Explode the array, or split the text or take "
                  "its prefix, and join on that value with =.")
            ->caution = "Only whole words or elements then match, whereas a search also matched parts of them.";
        return "A join that searches text or arrays";
    }
    draft_fix(draft, "equality", FIX_OPERATOR, "Join on equal columns",
              "Write the condition as left = right, with each side using one table and no UDF.")
        ->caution = "A key that the condition did not already imply changes which rows match.";
    return "A join with no equality key";
}

void check_cartesian(struct checker *checker)
{
    EACH (join, checker->joins) {
        int64_t left = join->side[LEFT].rows;
        int64_t right = join->side[RIGHT].rows;
        if (join->strategy < JOIN_NESTED_LOOP || MIN(left, right) < FEWEST_LOOP_ROWS)
            continue;
        /* A cartesian product computes each side again for every partition of the other, and counts it again. */
        int64_t repeats = join->strategy == JOIN_CARTESIAN ? MAX(stage_successes(join->stage), 1) : 1;
        int64_t pairs = scale(left, (double)right / (double)repeats);
        if (pairs < limit_of(checker, CARTESIAN_PAIRS))
            continue;
        struct draft *draft = draft_join(checker, join);
        draft->it.figure = SAY("%s row pairs compared", NUMBER(pairs));
        draft->it.summary = SAY("%s compared about %s pairs of rows to produce %s rows.", fix_nested_loop(draft, join),
                                NUMBER(pairs), NUMBER(join->rows));
        /* Each row that it gives is still made. */
        draft_spare(draft, join->stage,
                    scale(run_ms_of(join->stage) - scanning_ms(checker, join->stage),
                          0.9 * (1 - MIN(ratio(join->rows, pairs), 0.5))));
        draft_basis(draft, FROM_EXPERIMENTS, "The estimate replays the run without most of the comparing of pairs.");
        draft_evidence(draft, "Condition", "%s", or_else(join->condition, "none"));
    }
}

void check_join_explosion(struct checker *checker)
{
    EACH (join, checker->joins) {
        int64_t larger = MAX(join->side[LEFT].rows, join->side[RIGHT].rows);
        double factor = ratio(join->rows, larger);
        if (join->strategy >= JOIN_NESTED_LOOP || join->rows < FEWEST_EXPLODED_ROWS || !known(join->side[LEFT].rows) ||
            !known(join->side[RIGHT].rows) || factor < checker->limit[EXPLOSION_FACTOR])
            continue;
        enum side side = join->side[RIGHT].rows <= join->side[LEFT].rows ? RIGHT : LEFT;
        const char *keys = quoted_columns(checker, join->side[side].keys);
        struct draft *draft = draft_join(checker, join);
        draft->it.figure = SAY("%s rows from %s", NUMBER(join->rows), NUMBER(larger));
        draft->it.summary = SAY(
            "The join on %s produced %s rows, which is %s its larger input, so the key has duplicates on both sides.",
            or_else(join->side[LEFT].keys.text, "its key"), NUMBER(join->rows), FACTOR(factor));
        draft_spare(draft, join->stage,
                    scale(run_ms_of(join->stage) - scanning_ms(checker, join->stage), 0.8 * (1 - 1 / factor)));
        draft_basis(draft, IF_IT_APPLIES, "The estimate replays the run without most of the work on the extra rows.");
        draft_fix(draft, "full-key", FIX_OPERATOR,
                  SAY("Make %s unique on %s, or join on the full key", or_else(join->side[side].table, "one side"),
                      or_else(join->side[side].keys.text, "it")),
                  "Join on the rest of the key, or aggregate one side first.")
            ->caution = "This changes which rows match.";
        struct fix *fix = draft_fix(draft, "unique", FIX_OPERATOR, "Drop the duplicate rows",
                                    "If the duplicates are a mistake, drop them before the join.");
        fix->caution = "This keeps an arbitrary row of each key.";
        if (keys)
            fix->code = SAY(checker->analysis->platform.language == LANGUAGE_PYTHON ? "%s.dropDuplicates([%s])"
                                                                                    : "%s.dropDuplicates(%s)",
                            variable_for(checker, join->side[side].table, "small"), keys);
    }
}
