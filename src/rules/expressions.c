/* Stages that spend far longer on each row than Spark's operators need, because of one built-in expression. */
#include "rules/costs.h"

enum { FEWEST_ROWS = 10000, MANY_CALLS = 5, MANY_BRANCHES = 40 };

static void fix_frame(struct draft *draft, const struct node *window)
{
    if (node_facts(window)->frame == FRAME_SHRINKS)
        draft_fix(
            draft, "reverse", FIX_OPERATOR, "Reverse the window's order, and start its frame at unboundedPreceding",
            "Spark keeps a running result only for a frame that starts at the first row. Order the window the other "
            "way, from UNBOUNDED PRECEDING to the current row, and swap first for last.");
    else
        draft_fix(
            draft, "running", FIX_OPERATOR, "Take the difference of two running totals, or aggregate first",
            "For a sum, count or mean, keep a running total and subtract its lag. Otherwise aggregate to one row for "
            "each day or step before the window, so that each frame holds few rows.");
}

/* Gives the fix for the operator's idiom and returns that idiom, or returns NULL if it has none. `draft` may be NULL.
 */
static const char *idiom_of(struct checker *checker, const struct node *node, struct draft *draft)
{
    const struct node_facts *facts = node_facts(node);
    struct call call = facts->costly;
    const char *name = call.function ? SAY("%s(%s)", call.function, or_else(call.column, "")) : "RLIKE";
    if (node->kind == NODE_WINDOW && facts->frame != FRAME_GROWS) {
        if (draft)
            fix_frame(draft, node);
        return facts->frame == FRAME_SHRINKS
                   ? "a window frame that runs to unboundedFollowing, which is computed afresh for each row"
                   : "a sliding window frame, which is computed afresh for each row";
    }
    if (facts->branches >= MANY_BRANCHES) {
        if (draft)
            draft_fix(draft, "look-up", FIX_OPERATOR, "Replace the chain of conditions with a join or isin",
                      "Spark tries the branches one by one, in generated code that is too long for the JVM to compile. "
                      "Put the cases in a small DataFrame and broadcast it, or test one column with isin.");
        return SAY("a chain of %s conditions", NUMBER(facts->branches));
    }
    if (facts->traits & EXPR_PATTERN) {
        if (draft && call.times >= MANY_CALLS)
            draft_fix(draft, "one-pattern", FIX_OPERATOR, "Merge the patterns into one",
                      "Each call scans the text again. Combine the patterns with |, or split the text once.");
        else if (draft)
            draft_fix(draft, "pattern", FIX_OPERATOR, "Rewrite the pattern so that it does not backtrack",
                      "Drop a leading or trailing .*, anchor the pattern, and avoid nested quantifiers such as (a+)+. "
                      "For fixed text, use contains, startswith or substring_index.");
        return call.times >= MANY_CALLS ? SAY("%s calls of %s", NUMBER(call.times), name)
                                        : SAY("the pattern in %s", name);
    }
    if (!(call.traits & EXPR_WALKS_ARRAY))
        return NULL;
    if (draft)
        draft_fix(draft, "arrays", FIX_OPERATOR, SAY("Do the work of %s by a join, or on shorter arrays", name),
                  "The function visits every element of the array for each row, and a lambda's body is interpreted "
                  "again for each element. Compute whatever does not depend on the element in an earlier column, or "
                  "explode the array and join instead of searching it.");
    return name;
}

static void report_expression(struct checker *checker, const struct stage *stage, const struct node *node, int64_t rows)
{
    const char *idiom = idiom_of(checker, node, NULL);
    struct draft *draft = draft_new(checker, stage, idiom);
    int64_t ms = computing_ms(checker, stage);
    draft->it.node = node;
    draft->it.figure = SAY("%s microseconds per row", NUMBER(ms * 1000 / rows));
    draft->it.summary = SAY("Stage %s spent %s on %s.", ID(stage->id), draft->it.figure, idiom);
    draft->it.unknown = "The log cannot time an expression separately from the rest of its stage.";
    draft_evidence(draft, "Rows", "%s, in %s of task time", NUMBER(rows), MS(run_ms_of(stage)));
    draft_spare(draft, stage, scale(ms - cost_ms(rows, BUSY_ROW_NS), node->kind == NODE_WINDOW ? 0.9 : 0.7));
    draft_basis(draft, IF_IT_APPLIES,
                "The estimate replays the run without most of the time beyond what such rows usually take.");
    idiom_of(checker, node, draft);
}

static const struct node *node_with_idiom(struct checker *checker, const struct stage *stage)
{
    EACH (index, facts_of(checker->analysis, stage)->nodes) {
        const struct node *node = &checker->run->nodes.at[*index];
        if (node->kind != NODE_WRAPPER && !node_computes(node, EXPR_JVM_UDF) && idiom_of(checker, node, NULL))
            return node;
    }
    return NULL;
}

void check_slow_expression(struct checker *checker)
{
    EACH_STAGE (stage, checker->analysis) {
        const struct node *node =
            facts_of(checker->analysis, stage)->outside_jvm ? NULL : node_with_idiom(checker, stage);
        if (!node || !stage_successes(stage) || 2 * cpu_ms_of(stage) < run_ms_of(stage))
            continue;
        int64_t rows = rows_through(checker, stage);
        int64_t slow_ms = cost_ms(rows, 1000 * limit_of(checker, SLOW_ROW_US));
        if (rows >= FEWEST_ROWS && run_ms_of(stage) >= slow_ms && computing_ms(checker, stage) >= slow_ms)
            report_expression(checker, stage, node, rows);
    }
}
