/* fold_state.h - what the fold_*.c files share: the state that is needed only while reading. */
#pragma once

#include "eventlog/fold.h"
#include "eventlog/tallies.h"

#include <regex.h>

/* Beside each of run.stages. */
struct stage_state {
    int64_t running;
    size_t ended_tasks; /* rows past this are running tasks that fold_settle added */
    bool retired;       /* ended with no task running: the History Server counts nothing more for it */
    /* The rest is kept by a stage's first attempt for all its attempts, so that each partition counts once. */
    size_t first_attempt;
    struct tallies tallies;
    int64_t tallied_line; /* the last that changed them */
    struct map computed;
    int64_t computed_count;
};

/* Beside each of run.queries. */
struct query_state {
    struct tallies driver;
    int_vec job_ids;
    struct buffer updates[2]; /* the latest plan update and the one before it, not yet parsed */
    bool has_verdict;         /* the end event itself said whether it failed */
    bool changed;
};

struct running_task {
    size_t stage;
    int64_t field[FIRST_METRIC];
};

/* What to restore when more lines follow a settle, which showed each running query's latest plan. */
struct before_settle {
    size_t nodes, metrics;
    int64_t line_count, damaged_lines, cut_plans;
    VEC(struct query) replanned;
};

struct fold {
    struct run *run;
    VEC(struct stage_state) stages;
    VEC(struct query_state) queries;
    VEC(struct running_task) running;
    struct map running_at, failure_at, setting_set_at, stream_at, cleaned_at;
    int64_t first_ms, last_ms, ended_ms, setting_sets, task_cpus[64];
    bool settled;
    struct before_settle before_settle;
    regex_t user_secrets; /* spark.redaction.regex */
    bool has_user_secrets;
    struct buffer scratch[2];
    int_vec ids;
};

/* fold.c */
const char *fold_text(struct fold *fold, const char *text); /* valid, redacted and owned by the run */
const char *fold_member(struct fold *fold, const cJSON *object, const char *key);
int64_t fold_time(struct fold *fold, int64_t time_ms); /* notes that the run lasted until then */
struct ids fold_ids(struct fold *fold, const cJSON *object, const char *key);

typedef void event_handler(struct fold *fold, const cJSON *event);

/* fold_settings.c */
event_handler on_environment;
int64_t fold_setting_set(struct fold *fold, const cJSON *properties);

/* fold_executors.c */
event_handler on_resource_profile, on_executor_added, on_executor_removed, on_executor_excluded, on_block_manager_added,
    on_stage_peaks, on_driver_peaks, on_block_updated;
struct executor *fold_executor(struct fold *fold, struct slice id);
void raise_peaks(struct totals *totals, const int64_t *peaks);

/* fold_jobs.c */
event_handler on_job_start, on_job_end, on_stage_submitted, on_stage_completed, on_unpersist;
size_t fold_stage(struct fold *fold, int64_t id, int64_t attempt);
void fold_retire_if_done(struct fold *fold, size_t stage);

/* fold_tasks.c */
void fold_task(struct fold *fold, const struct block *block, const struct event_line *line);
void settle_tasks(struct fold *fold);
void unsettle_tasks(struct fold *fold);

/* fold_queries.c */
event_handler on_query_start, on_query_end, on_plan_update, on_driver_updates;
size_t fold_query(struct fold *fold, int64_t id);
void fold_unparsed_plan(struct fold *fold, const struct event_line *line);
void settle_queries(struct fold *fold);
void unsettle_queries(struct fold *fold);

/* fold_metrics.c */
void total_metrics(struct fold *fold, size_t query);

/* fold_streams.c */
event_handler on_stream_started, on_stream_progress, on_stream_terminated;
