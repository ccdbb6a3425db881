/* steps.h - the parts of a comparison, in the order in which compare runs them. */
#pragma once

#include "analysis/operators.h"
#include "analysis/stages.h"
#include "compare/compare.h"
#include "stats/order.h"

struct works {
    struct work *at;
    size_t n;
};

#define COMPARING "Comparing the runs"

/* Text that lasts as long as the comparison. Needs `comparison` in scope. */
#define SAY(...) arena_printf(&comparison->arena, __VA_ARGS__)

/* work.c */
/* "query 3" or "job 5", for one of its queries or else stages; NULL past the last. */
const char *member_id(const struct run *run, const struct work *work, size_t member, struct arena *arena);
struct works list_work(const struct analysis *analysis, struct arena *arena);
/* The hash of a text without its numbers, ids and quoted values. */
uint64_t shape_of(const char *text);

/* match.c */
void match_work(struct comparison *comparison, struct works a, struct works b, struct pins pins);
/* pairs.c */
void pair_stages(struct comparison *comparison, struct pair *pair);
void find_plan_changes(struct comparison *comparison, struct pair *pair);
/* changes.c */
void list_changes(struct comparison *comparison);
/* explain.c */
void explain_pair(struct comparison *comparison, struct pair *pair);
/* verdict.c */
/* Whether most of one side's work has a partner. */
bool look_alike(const struct comparison *comparison);
void decide(struct comparison *comparison);

size_t count_changes(const struct comparison *comparison, enum change_kind kind);

/* verdict.c: why the durations say nothing about each other; NULL if they do. */
const char *incomparable(const struct comparison *comparison);

#define CLEAR_CHANGE 0.1
enum { FEW_RUNS = 3 };
