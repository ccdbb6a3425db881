/* Inside a pair of work: its stages, and the operators that only one side has. */
#include "compare/steps.h"

/* The stages or operators of both sides that are of one kind: their names differ only in numbers and ids. */
struct namesakes {
    uint64_t key;
    const char *name[BOTH];
    int_vec stages[BOTH];
};

struct namesake_list {
    VEC(struct namesakes) all;
    struct map by_key;
};

/* `work` is the name without a call site, which says little, since a script is often renamed between runs. */
static struct namesakes *kind_of(struct namesake_list *kinds, int side, const char *work, const char *name)
{
    uint64_t key = shape_of(work);
    size_t index = map_get(&kinds->by_key, key);
    if (index >= kinds->all.n) {
        map_put(&kinds->by_key, key, index = kinds->all.n);
        vec_push(&kinds->all, (struct namesakes){key});
    }
    kinds->all.at[index].name[side] = or_else(kinds->all.at[index].name[side], name);
    return &kinds->all.at[index];
}

static void add_kind(struct namesake_list *kinds, int side, const char *name)
{
    kind_of(kinds, side, name, name);
}

static void kinds_free(struct namesake_list *kinds)
{
    EACH (kind, kinds->all)
        EACH_OF (stages, kind->stages)
            vec_free(stages);
    vec_free(&kinds->all);
    map_free(&kinds->by_key);
}

static struct stage_group group_of(struct comparison *comparison, int side, const char *name, int_vec *stages)
{
    const struct analysis *analysis = comparison->analysis[side];
    struct stage_group group = {name, .totals = totals_blank()};
    EACH (index, *stages) {
        group.ms += analysis->stages[*index].wall_ms;
        totals_add_stage(&group.totals, &analysis->run->stages.at[*index]);
    }
    vec_finish(stages, &comparison->arena, &group.stages);
    return group;
}

static int compare_stage_pairs(const void *a, const void *b)
{
    const struct stage_pair *first = a;
    const struct stage_pair *second = b;
    return compare_values(second->side[A].ms + second->side[B].ms, first->side[A].ms + first->side[B].ms);
}

void pair_stages(struct comparison *comparison, struct pair *pair)
{
    struct namesake_list kinds = {0};
    for (int side = A; side < BOTH; side++) {
        const struct analysis *analysis = comparison->analysis[side];
        for (size_t i = 0; pair->side[side] && i < pair->side[side]->stages.n; i++) {
            int64_t index = pair->side[side]->stages.at[i];
            const struct stage *stage = &analysis->run->stages.at[index];
            struct namesakes *kind = kind_of(&kinds, side, stage_work(analysis, stage), stage_name(analysis, stage));
            vec_push(&kind->stages[side], index);
        }
    }
    bool lone[BOTH] = {false, false};
    EACH (kind, kinds.all)
        lone[!kind->name[A]] |= !kind->name[A] || !kind->name[B];
    VEC(struct stage_pair) pairs = {0};
    struct buffer names[BOTH] = {{0}};
    int_vec replaced[BOTH] = {{0}};
    EACH (kind, kinds.all) {
        int side = !kind->name[A];
        if ((kind->name[A] && kind->name[B]) || !lone[A] || !lone[B]) {
            struct stage_pair same = {{group_of(comparison, A, kind->name[A], &kind->stages[A]),
                                       group_of(comparison, B, kind->name[B], &kind->stages[B])}};
            vec_push(&pairs, same);
            continue;
        }
        buffer_printf(&names[side], "%s%s", names[side].n ? " + " : "", kind->name[side]);
        EACH (index, kind->stages[side])
            vec_push(&replaced[side], *index);
    }
    if (lone[A] && lone[B])
        vec_push(&pairs, (struct stage_pair){
                             {group_of(comparison, A, buffer_finish(&names[A], &comparison->arena), &replaced[A]),
                              group_of(comparison, B, buffer_finish(&names[B], &comparison->arena), &replaced[B])},
                             true});
    vec_sort(&pairs, compare_stage_pairs);
    vec_finish(&pairs, &comparison->arena, &pair->stage_pairs);
    kinds_free(&kinds);
}

/* What the user or the planner chose, rather than the sorts and shuffles that follow from it. Or NULL. */
static const char *choice_in(struct comparison *comparison, const struct node *node)
{
    enum node_kind kind = node->kind;
    if (kind == NODE_SHUFFLE && node_shuffle(node)->origin != ORIGIN_PLANNER)
        return SAY("%s(%s)", node_shuffle(node)->origin == ORIGIN_REBALANCE ? "rebalance" : "repartition",
                   or_else(node_facts(node)->keys.text, ""));
    if (kind == NODE_SCAN && node_table(node)->format)
        return SAY("%s as %s", node_label(node), node_table(node)->format->name);
    if (kind == NODE_JOIN && node_join(node)->skew_split)
        return SAY("%s, split for skew", node_label(node));
    bool chosen = kind == NODE_JOIN || kind == NODE_AGGREGATE || kind == NODE_WINDOW || kind == NODE_PYTHON ||
                  kind == NODE_CACHE_SCAN || kind == NODE_EXPAND || kind == NODE_GENERATE || kind == NODE_COALESCE;
    return chosen ? node_label(node) : NULL;
}

static void add_filters(struct comparison *comparison, struct namesake_list *kinds, int side, const struct node *node)
{
    if (node->kind != NODE_FILTER || node_computes(node, EXPR_RUNTIME_FILTER))
        return;
    struct names columns = node_columns(&comparison->arena, node);
    EACH (column, columns)
        add_kind(kinds, side, SAY("filter on %s", *column));
}

static void add_choices(struct comparison *comparison, struct namesake_list *kinds, int side, const struct work *work)
{
    enum { MOST_PLANS = 50 };
    const struct analysis *analysis = comparison->analysis[side];
    for (size_t i = 0; i < MIN(work->queries.n, MOST_PLANS); i++) {
        struct nodes plan = query_plan(analysis->run, &analysis->run->queries.at[work->queries.at[i]]);
        EACH (node, plan) {
            const char *choice = choice_in(comparison, node);
            if (choice)
                add_kind(kinds, side, choice);
            add_filters(comparison, kinds, side, node);
        }
    }
    for (size_t i = 0; !work->queries.n && i < MIN(work->stages.n, MOST_PLANS); i++) {
        struct stage_steps steps = stage_steps(analysis, &analysis->run->stages.at[work->stages.at[i]]);
        for (const struct stage_step *step = steps.at; step < steps.at + steps.n; step++)
            kind_of(kinds, side, step->text, step->site ? SAY("%s at %s", step->text, step->site->place) : step->text);
    }
}

void find_plan_changes(struct comparison *comparison, struct pair *pair)
{
    if (!pair->side[A] || !pair->side[B])
        return;
    struct namesake_list kinds = {0};
    add_choices(comparison, &kinds, A, pair->side[A]);
    add_choices(comparison, &kinds, B, pair->side[B]);
    for (int side = A; side < BOTH; side++) {
        struct buffer only = {0};
        EACH (kind, kinds.all)
            if (!kind->name[!side])
                buffer_printf(&only, "%s%s", only.n ? ", " : "", kind->name[side]);
        pair->only[side] = only.n ? buffer_finish(&only, &comparison->arena) : NULL;
    }
    kinds_free(&kinds);
}
