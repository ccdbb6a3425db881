/* Slow tasks whose data explains them. */
#include "rules/checker.h"

#include <math.h>

enum { SALTS = 16 };

static bool is_hot(const struct checker *checker, const struct spread *spread, struct task_size task)
{
    double slowness = ratio(task.ms, spread->typical.ms);
    return slowness > checker->limit[SKEW_FACTOR] && spread_data_factor(spread, task) >= MAX(2, sqrt(slowness));
}

bool stage_is_skewed(const struct checker *checker, const struct stage *stage)
{
    if (stage->tasks.n < 3)
        return false;
    const struct spread *spread = spread_of(checker, stage);
    /* Splitting files leaves a small remainder, which would pass for the median of very few tasks. */
    return spread->non_empty >= (stage_sum(stage, TASK_SHUFFLE_READ_BYTES) > 0 ? 3 : 5) &&
           (is_hot(checker, spread, spread->of_largest) || is_hot(checker, spread, spread->of_slowest));
}

/* Some of the table's other columns, since hash refuses a map. NULL if the plan shows none. */
static const char *salt_columns(struct checker *checker, const struct node *scan, struct columns keys)
{
    enum { MOST = 3 };
    struct buffer text = {0};
    int count = 0;
    EACH (column, node_table(scan)->scalar_columns)
        if (!names_have(keys.plain, *column) && count++ < MOST)
            buffer_printf(&text, "%s%s", text.n ? ", " : "", *column);
    return or_else(buffer_finish(&text, checker->arena), NULL);
}

/* The user's own shuffle made the hot task, and AQE leaves that alone. */
static bool fix_own_repartition(struct draft *draft, const struct stage *stage, const struct shuffle_key *key)
{
    struct checker *checker = draft->checker;
    const struct node *shuffle = stage_input_shuffle(checker->analysis, stage);
    if (!shuffle || node_shuffle(shuffle)->origin == ORIGIN_PLANNER ||
        node_shuffle(shuffle)->origin == ORIGIN_REBALANCE || (key->user && key->user->kind == NODE_WINDOW))
        return false;
    const char *call = repartition_as_written(checker, shuffle);
    bool writes = !key->user && stage_sum(stage, TASK_OUTPUT_BYTES) > 0;
    draft_fix(
        draft, "no-repartition", FIX_OPERATOR, SAY(writes ? "Replace %s with a REBALANCE hint" : "Remove the %s", call),
        "The call to repartition sends all of a key's rows to one task, and AQE is not allowed to split the partitions "
        "that it makes. %s",
        writes ? "REBALANCE by the same columns splits the large partitions."
               : "Without it, Spark shuffles only when the next operator needs it, and AQE can split those partitions.")
        ->undoes_cause = true;
    return true;
}

static void fix_salt(struct draft *draft, const struct shuffle_key *key)
{
    struct checker *checker = draft->checker;
    struct join join = join_of(checker->analysis, key->user);
    enum side hot = join.side[RIGHT].bytes > join.side[LEFT].bytes ? RIGHT : LEFT;
    const char *keys = quoted_columns(checker, key->columns);
    if (!join.type->can_split[hot])
        return;
    struct fix *fix =
        draft_fix(draft, "salt", FIX_OPERATOR, SAY("Salt the join on %s", or_else(key->columns.text, "its key")),
                  "Salt the join: spread the large side over %d values by a hash of its other columns, and copy the "
                  "other side once for each value.",
                  SALTS);
    const char *salt = salt_columns(checker, node_source(join.side[hot].exchange), key->columns);
    if (keys && salt && text_is(join.side[LEFT].keys.text, join.side[RIGHT].keys.text) && join.type->inner &&
        !join.condition) {
        bool python = checker->analysis->platform.language == LANGUAGE_PYTHON;
        fix->code = SAY("%s.selectExpr(\"*\", \"pmod(hash(%s), %d) AS salt\").join(\n"
                        "    %s.selectExpr(\"*\", \"explode(sequence(0, %d)) AS salt\"),\n"
                        "    %s%s, \"salt\"%s).drop(\"salt\")",
                        variable_for(checker, join.side[hot].table, "large"), salt, SALTS,
                        variable_for(checker, join.side[!hot].table, "small"), SALTS - 1, python ? "[" : "Seq(", keys,
                        python ? "]" : ")");
    }
}

static void fix_shuffle_skew(struct draft *draft, const struct stage *stage, const struct shuffle_key *key)
{
    struct checker *checker = draft->checker;
    enum node_kind user = key->user ? key->user->kind : NODE_OTHER;
    bool own = fix_own_repartition(draft, stage, key);
    if (user == NODE_JOIN) {

        why_skew_remains(checker, stage, draft);
        fix_salt(draft, key);
    }
    struct fix *fix = draft_fix(draft, "drop-key", FIX_OPERATOR, "Find the hot key, and handle it separately",
                                "If the hot key is null or a placeholder, filter it out before the shuffle, or handle "
                                "those rows separately and union them back.");
    fix->caution = "Dropping those rows changes the output.";
    if (key->columns.plain.n == 1)
        fix->code = SAY("%s.where(\"%s IS NOT NULL\")", variable_for(checker, key->table, "df"), key->columns.text);
    if (user == NODE_WINDOW)
        draft_fix(draft, "finer-window", FIX_OPERATOR, "Partition the window further",
                  "Partition the window by a further column, such as the day.")
            ->caution = "The window for a row then no longer includes the rows of other days.";
    else if (user == NODE_AGGREGATE && node_computes(key->user, EXPR_HOLDS_VALUES))
        draft_fix(draft, "two-phase", FIX_OPERATOR, "Aggregate in two steps",
                  "Aggregate in two steps: by the key and a salt made from a hash of other columns, then by the key.");
    else if (user == NODE_OTHER && !own)
        draft_fix(draft, "salt", FIX_OPERATOR, "Spread the hot key",
                  "Spread the hot key's rows over several tasks, by adding a second column or a hash of other columns "
                  "to the key.");
}

/* The same work, with each hot task cut into pieces of the usual size. */
static void spread_hot_tasks(struct draft *draft, const struct stage *stage)
{
    const struct spread *spread = spread_of(draft->checker, stage);
    draft_cut_tasks(draft, stage, MAX(spread->typical.ms, spread->of_slowest.ms / 1000 + 1), false);
    draft_basis(draft, FROM_THE_LOG,
                "The estimate replays the run with the same work, cut into tasks of the median size.");
}

void check_skew(struct checker *checker)
{
    EACH_STAGE (stage, checker->analysis) {
        if (!stage_is_skewed(checker, stage))
            continue;
        const struct spread *spread = spread_of(checker, stage);
        bool slowest = is_hot(checker, spread, spread->of_slowest);
        struct task_size hot = slowest ? spread->of_slowest : spread->of_largest;
        struct shuffle_key key = stage_shuffle_key(checker->analysis, stage);
        struct draft *draft = draft_new(checker, stage, NULL);
        struct finding *it = &draft->it;
        draft_mention_parents(draft);
        /* Where AQE splits partitions, more data makes more pieces and not larger ones. */
        draft->if_cheap =
            key.user && key.user->kind == NODE_JOIN && node_join(key.user)->skew_split ? DROP_IT : INFO_IF_IT_SCALES;
        it->row = slowest ? spread->slowest : spread->largest;
        it->node = key.user;
        it->cost_ms = hot.ms;
        if (key.columns.text)
            it->where = SAY("%s, stage %s", key.columns.text, ID(stage->id));
        it->figure = SAY("max %s, typical %s", MS(hot.ms), MS(spread->typical.ms));
        it->summary = SAY("One task of stage %s took %s, while a typical task took %s. It had %s the data%s%s.",
                          ID(stage->id), MS(hot.ms), MS(spread->typical.ms), FACTOR(spread_data_factor(spread, hot)),
                          key.columns.text ? ", partitioned by " : "", or_else(key.columns.text, ""));
        draft_evidence(draft, "Skewed task", "%s, %s, %s rows", MS(hot.ms), BYTES(hot.bytes), NUMBER(hot.records));
        draft_evidence(draft, "Typical task", "%s, %s, %s rows", MS(spread->typical.ms), BYTES(spread->typical.bytes),
                       NUMBER(spread->typical.records));
        draft_evidence(draft, "Largest partition", "%s of the data, among %s non-empty partitions",
                       SHARE(spread->largest_share), NUMBER(spread->non_empty));
        if (key.query) {
            draft_evidence(draft, "Hot key query", "%s", key.query);
            it->evidence.at[it->evidence.n - 1].is_code = true;
        }
        spread_hot_tasks(draft, stage);
        if (stage_sum(stage, TASK_SHUFFLE_READ_BYTES) > 0) {
            it->unknown =
                "The log holds no key values, so it cannot tell one hot key from several keys that share a partition.";
            fix_shuffle_skew(draft, stage, &key);
        } else {
            draft_fix(draft, "even-input", FIX_DATA, "Even out the input",
                      "Write the input in pieces of similar size. A gzip file, a Parquet row group, a cached partition "
                      "or a JDBC range is read by one task, however large it is.");
        }
    }
}
