/* replay_model.h - the run as the simulator sees it, shared by the file that builds it and the one that runs it. */
#pragma once

#include "analysis/replay.h"

/* A stage attempt. It is ready `lag_ms` after its job began and the attempts that it waited for have ended. */
struct work {
    const struct stage *stage;
    struct span span;
    size_t job;
    int64_t lag_ms;
    int_vec followers; /* the works that wait for it */
    size_t waits;      /* on so many works */
};

/* A job begins `lag_ms` after the first `after` jobs of its period, in the order in which they really ended. */
struct replayed_job {
    struct span span;
    size_t after, period;
    int64_t lag_ms;
    int64_t close_ms; /* from the end of its last stage to its own */
    size_t first_work, works;
};

/* A stretch with a job running throughout. The time between periods is the driver's, and is kept as it was. */
struct period {
    struct span span;
    size_t first_job, jobs;
    int64_t as_run_ms; /* NONE until it is replayed */
};

struct replay {
    bool built;
    VEC(struct period) periods;
    VEC(struct replayed_job) jobs; /* by start */
    VEC(uint32_t) by_end;          /* their indices; those of a period stay together */
    VEC(struct work) works;        /* by job */
    struct map work_at;            /* by stage index */
    struct ids *task_ms;           /* by stage index; filled on demand */
    struct whatif_curve curve;
    double
        lease_factor; /* the core time really held, for each that the model of dynamic allocation gives; 0 at first */
    size_t events;    /* simulated so far, for showing progress */
};

/* The analysis's, built if need be. */
struct replay *replay_model(const struct analysis *analysis);
/* How long each task held a slot, in launch order. */
struct ids recorded_tasks(const struct analysis *analysis, const struct stage *stage);
