/* growth.h - the run on more data: how long it would take, and what would break first. help/growth.md has the model.
 * A prediction costs a replay or two, and one pass over the plans. */
#pragma once

#include "analysis/replay.h"
#include "fleet/fleet.h"

enum { USUAL_GROWTH = 10, MOST_GROWTH = 1000000 };

struct growth_question {
    double factor;
    int64_t slots;      /* 0 for the run's own */
    const char *tables; /* those that grow, between commas; NULL for all */
};

struct grown_stage {
    const struct stage *stage;
    double factor;      /* of the rows that it works on */
    int64_t tasks;      /* that it would have */
    int64_t most_tasks; /* that Spark could give it, however much data came */
    int64_t task_ms, longest_ms;
};

struct risk {
    const char *rule, *summary, *advice;
    const struct stage *stage;
    double from_factor; /* the growth from which it shows */
    bool fails;         /* the run, and does not only slow it */
};

struct growth {
    struct growth_question asked;
    struct whatif outcome;
    size_t from_runs;    /* how many runs of the job, of several sizes, gave the duration; 0 if the model did */
    signed char *powers; /* parallel to run.nodes: an operator's rows grow by the factor to this power */
    struct {
        struct grown_stage *at;
        size_t n;
    } stages; /* the most task time first */
    struct {
        struct risk *at;
        size_t n;
    } risks;          /* the earliest first, and one for repeats of a stage */
    struct risk next; /* the first beyond the factor; its `rule` is NULL if there is none */
};

/* Takes "10", "10x", or the full size of the input, as "2t". */
bool parse_growth(const struct analysis *analysis, const char *text, double *factor, struct error *err);
/* Fails, and lists those that it does read, if the run reads no table of one of those names. */
bool check_growing_tables(const struct analysis *analysis, const char *tables, struct error *err);
/* `history` is the stored runs of the same job, and may be empty. */
struct growth predict_growth(const struct analysis *analysis, struct growth_question asked, struct job_runs history,
                             struct arena *arena);

double node_growth(const struct run *run, const struct node *node, const struct growth *growth);

/* growth_risks.c */
/* How much of Spark's threshold a broadcast takes up. 0 if it is past that, and so has a hint, or if the log cannot
 * tell. */
double threshold_share(const struct analysis *analysis, const struct node *broadcast);
void find_growth_risks(const struct analysis *analysis, struct growth *growth, struct arena *arena);
