/* job.h - the user's job as a process of ours, with its event log on and its output in a file. */
#pragma once

#include "base/process.h"
#include "store/launches.h"

struct spark_job {
    struct launch launch; /* its `status` and `error` are set once it is over */
    struct process process;
    int64_t began_ms, ended_ms, stopped_ms; /* monotonic; the last two are 0 until then */
    bool over;

    const char *log_folder;    /* ours or the user's; NULL if that is not on this machine */
    const char *remote_folder; /* then it is this */
    bool owns_folder;
    struct map earlier;     /* the names that were in the user's folder before */
    VEC(const char *) logs; /* the paths of those that it has begun, as they are named once finished */
    struct arena arena;
};

/* Whether its log can be reached from here. */
bool job_is_reachable(struct words command, struct error *err);
/* Only settings that setting_is_checked are taken. `folder` may be NULL for ours. It copies all that it is given. */
struct spark_job *job_start(struct words command, const char *folder, struct confs settings, struct error *err);
/* Notes new logs, and whether the job is over. It never waits. */
void job_poll(struct spark_job *job);
/* Asks it, and all that it started, to end. Those that have not within ten seconds, or when asked again, are killed. */
void job_stop(struct spark_job *job);
/* Stops it first, and waits, if it is not over. Takes NULL. */
void job_free(struct spark_job *job);

/* The path under which one of its logs exists now. */
NEVER_NULL const char *job_log_path(struct spark_job *job, size_t index);
/* Sleeps for the time between two polls, or until a signal comes. */
void job_pause(void);

/* job_logs.c */
/* Adds to `logs`. Returns whether any process of the job still has one open. */
bool job_find_logs(struct spark_job *job);
void job_note_earlier_logs(struct spark_job *job);
