/* comparison.h - the pieces of a comparison, for its pages, the guide and `sparktop compare`. */
#pragma once

#include "compare/compare.h"
#include "pages/sections.h"

/* Both runs, the verdict, what changed, warnings and findings. `brief` keeps it to a few lines. */
void add_comparison_summary(struct doc *doc, const struct comparison *comparison, bool brief);
void add_comparison_timelines(struct doc *doc, const struct comparison *comparison, int height);
struct table *difference_table(const struct comparison *comparison, struct arena *arena);
struct table *changes_table(const struct comparison *comparison, struct arena *arena);
struct table *totals_table(const struct comparison *comparison, struct arena *arena);
struct table *stage_pairs_table(const struct comparison *comparison, const struct pair *pair, struct arena *arena);
/* Of the successful tasks of some stages, sorted. The caller frees it. */
int_vec task_durations(const struct analysis *analysis, struct ids stages);

/* That side's latest query in the pair, or NULL. */
const struct query *last_query(const struct comparison *comparison, const struct pair *pair, int side);
void add_pair_plans(struct doc *doc, const struct comparison *comparison, const struct pair *pair);
