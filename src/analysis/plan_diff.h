/* plan_diff.h - two plans, operator by operator. Wrappers are left out. */
#pragma once

#include "analysis/plan.h"

struct plan_row {
    const struct node *a, *b; /* one is NULL for an operator that only the other plan has */
    bool changed;             /* both have one of this sort here, but not the same one */
};

struct plan_diff {
    struct plan_row *at;
    size_t n;
};

/* The best alignment of the first 2,000 operators; later ones are paired as they come. */
struct plan_diff plan_diff(struct arena *arena, struct nodes a, struct nodes b);
