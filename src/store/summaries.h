/* summaries.h - a line of text kept for each run, which fleet/summary.h writes and reads. It is never needed. */
#pragma once

#include "store/store.h"

struct kept_summary {
    int64_t run_id, version;
    const char *json;
};

typedef VEC(struct kept_summary) kept_summary_vec;

/* Their texts are in the arena. */
kept_summary_vec store_summaries(struct store *store, struct arena *arena);
bool store_has_summary(struct store *store, int64_t run_id, int64_t version);
/* Keeps nothing if the store is busy, full or read-only. */
void store_keep_summaries(struct store *store, const struct kept_summary *summaries, size_t count);
