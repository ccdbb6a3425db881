/* Two plans side by side, each as a tree, with their operators aligned. */
#include "analysis/plan_diff.h"
#include "pages/sections.h"

enum { FIGURE_CELLS = 6, MIDDLE_CELLS = 3 };

/* The lines of the tree before an operator, and those that pass it on the way to later ones. */
struct branch {
    const char *own, *below;
};

struct tree {
    const struct run *run;
    struct nodes plan;
    struct branch *branches; /* parallel to the plan */
    const char *trunk;       /* what goes on past a line on which this side has no operator */
};

static struct tree tree_of(const struct run *run, struct nodes plan, struct arena *arena)
{
    struct tree tree = {run, plan, arena_alloc(arena, plan.n + 1, sizeof *tree.branches), ""};
    tree.branches[0] = (struct branch){"", ""};
    EACH (node, plan) {
        struct branch parent = tree.branches[node - plan.at];
        const struct node *end = node + node->size;
        bool several = node_child(node, 1) != NULL;
        for (const struct node *child = node + 1; child < end; child += child->size) {
            bool last = child + child->size == end;
            /* An operator that gets no line hands its branch on. */
            struct branch only = {node->kind == NODE_WRAPPER || node->kind == NODE_PROJECT ? parent.own : parent.below,
                                  parent.below};
            tree.branches[child - plan.at] =
                several ? (struct branch){arena_printf(arena, "%s%s ", parent.below, last ? "└" : "├"),
                                          arena_printf(arena, "%s%s ", parent.below, last ? " " : "│")}
                        : only;
        }
    }
    return tree;
}

static void add_side(struct line *line, struct tree *tree, const struct node *node, enum role role, int cells)
{
    int end = line->width + cells;
    struct line name = line_in(line->arena);
    line_put(&name, ROLE_DIM, node ? tree->branches[node - tree->plan.at].own : tree->trunk);
    line_put(&name, role, node ? node_label(node) : "");
    line_append(line, &name, cells - FIGURE_CELLS);
    line_pad(line, end - FIGURE_CELLS);
    line_right(line, ROLE_DIM,
               node && known(node_rows(tree->run, node)) ? ROUGH_NUMBER(node_rows(tree->run, node)) : "", FIGURE_CELLS);
    tree->trunk = node ? tree->branches[node - tree->plan.at].below : tree->trunk;
}

static const char *sign_of(const struct plan_row *row)
{
    if (!row->a || !row->b)
        return row->a ? " - " : " + ";
    return row->changed ? " ~ " : " │ ";
}

void add_plan_diff(struct doc *doc, const char *const titles[2], const struct run *const runs[2], struct nodes a,
                   struct nodes b)
{
    struct plan_diff diff = plan_diff(doc->arena, a, b);
    struct tree trees[] = {tree_of(runs[0], a, doc->arena), tree_of(runs[1], b, doc->arena)};
    int half = CLAMP((doc->width - doc->indent - MIDDLE_CELLS) / 2, FIGURE_CELLS + 1, 80);
    struct line *line = doc_line(doc);
    for (int side = 0; side < 2; side++) {
        line_left(line, ROLE_COLUMN, titles[side], half - FIGURE_CELLS);
        bool counted = false;
        EACH (node, trees[side].plan)
            counted |= known(node_rows(runs[side], node));
        line_right(line, ROLE_COLUMN, counted ? "Rows" : "", FIGURE_CELLS);
        line_put(line, ROLE_DIM, side ? "" : " │ ");
    }
    bool differs = false;
    EACH (row, diff) {
        if ((row->a ? row->a : row->b)->kind == NODE_PROJECT && (row->a ? row->a : row->b)->size > 1)
            continue;
        bool same = row->a && row->b && !row->changed;
        differs |= !same;
        line = doc_line(doc);
        add_side(line, &trees[0], row->a, same ? ROLE_DIM : ROLE_SIDE_A, half);
        line_put(line, same ? ROLE_DIM : ROLE_STRONG, sign_of(row));
        add_side(line, &trees[1], row->b, same ? ROLE_DIM : ROLE_SIDE_B, half);
    }
    doc_text(doc, ROLE_DIM, "%s",
             differs ? "~ changed, - only on the left, + only on the right. Projections are left out."
                     : "The two plans have the same operators.");
}
