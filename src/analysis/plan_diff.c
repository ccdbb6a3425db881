#include "analysis/plan_diff.h"
#include "spark/plan_text.h"

enum { MOST_ALIGNED = 2000 };

struct entry {
    const struct node *node;
    uint64_t key;
};

typedef VEC(struct entry) entry_vec;

static entry_vec entries_of(struct nodes plan)
{
    entry_vec entries = {0};
    struct buffer shape = {0};
    EACH (node, plan) {
        if (node->kind == NODE_WRAPPER)
            continue;
        buffer_clear(&shape);
        plan_add_shape(&shape, slice_of(node_label(node)));
        vec_push(&entries, (struct entry){node, hash_string(buffer_text(&shape))});
    }
    vec_free(&shape);
    return entries;
}

/* A join that became another kind of join, or a shuffle that became a broadcast, still stands in the same place. */
static int likeness(const struct entry *a, const struct entry *b)
{
    enum { SAME = 3, CHANGED = 2 };
    enum node_kind first = a->node->kind == NODE_BROADCAST ? NODE_SHUFFLE : a->node->kind;
    enum node_kind second = b->node->kind == NODE_BROADCAST ? NODE_SHUFFLE : b->node->kind;
    /* Projections are everywhere, and would draw the alignment away from what matters. */
    if (first == NODE_PROJECT)
        return a->key == b->key;
    if (a->key == b->key)
        return first == NODE_SCAN ? 2 * SAME : SAME;
    return first == second && first > NODE_CACHE_SCAN ? CHANGED : 0;
}

struct plan_diff plan_diff(struct arena *arena, struct nodes a, struct nodes b)
{
    entry_vec left = entries_of(a);
    entry_vec right = entries_of(b);
    size_t rows = MIN(left.n, MOST_ALIGNED);
    size_t columns = MIN(right.n, MOST_ALIGNED);
    uint16_t *common = xcalloc((rows + 1) * (columns + 1), sizeof *common);
#define COMMON(i, j) common[MIN(i, rows) * (columns + 1) + MIN(j, columns)]
    for (size_t i = rows; i--;)
        for (size_t j = columns; j--;)
            COMMON(i, j) = (uint16_t)MAX(COMMON(i + 1, j + 1) + likeness(&left.at[i], &right.at[j]),
                                         MAX(COMMON(i + 1, j), COMMON(i, j + 1)));
    struct plan_diff diff = {arena_alloc(arena, left.n + right.n, sizeof *diff.at)};
    for (size_t i = 0, j = 0; i < left.n || j < right.n;) {
        int alike = i < left.n && j < right.n ? likeness(&left.at[i], &right.at[j]) : 0;
        bool same = alike && (i >= rows || j >= columns || COMMON(i, j) == COMMON(i + 1, j + 1) + alike);
        bool only_left = !same && i < left.n && (j >= right.n || COMMON(i + 1, j) >= COMMON(i, j + 1));

        struct plan_row *row = &diff.at[diff.n++];
        row->changed = same && left.at[i].key != right.at[j].key;
        row->a = same || only_left ? left.at[i++].node : NULL;
        row->b = !only_left && j < right.n ? right.at[j++].node : NULL;
    }
#undef COMMON
    free(common);
    vec_free(&left);
    vec_free(&right);
    return diff;
}
