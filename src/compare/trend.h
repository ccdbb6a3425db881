/* trend.h - each stored run against the earlier runs of the same job. */
#pragma once

#include "stats/spans.h"
#include "store/store.h"

enum { TREND_LENGTH = 12 };

struct trend {
    int64_t durations[TREND_LENGTH]; /* of the finished runs up to this one, oldest first */
    bool was_unusual[TREND_LENGTH];  /* for each of them */
    int count;
    int64_t usual_ms; /* the median of the earlier ones; NONE with fewer than three */
    bool unusual;     /* outside their usual range, and over a quarter from that median */
};

/* One for each run of the list, in its order. Runs are of one job by job_pattern. Linear. */
struct trend *trends_of(const struct run_list *list, struct arena *arena);
