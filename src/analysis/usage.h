/* usage.h - the executors that the run was given, against what it used. Figures are NONE where unrecorded. */
#pragma once

#include "analysis/study.h"

struct usage {
    int64_t executors; /* the most at once */
    int64_t cores;     /* of the commonest executor */
    int64_t heap_bytes, overhead_bytes, pool_bytes;
    bool dynamic;                /* dynamic allocation was on */
    int64_t peak[PEAK_COUNT];    /* the highest sample on any executor that ran tasks */
    int64_t peak_task_bytes;     /* the most execution memory that one task held */
    double busy_share, gc_share; /* of slot time, and of task run time */
    struct totals totals;        /* of the scope's stages */
};

struct usage study_usage(const struct study *study);

/* The executor that suits most jobs, and how many tasks to give each of its cores. */
enum { USUAL_CORES = 4, USUAL_GIB_PER_CORE = 5, USUAL_TASKS_PER_CORE = 3 };
