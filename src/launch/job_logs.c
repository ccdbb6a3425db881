/* Which event logs are the job's. Its code may name any folder, and others' jobs may write to the same one. */
#include "eventlog/watch.h"
#include "launch/job.h"

#include <glob.h>
#include <limits.h>
#include <unistd.h>

static void add_log(struct spark_job *job, const char *path)
{
    size_t length = strlen(path) - (ends_with(path, UNFINISHED_MARK) ? strlen(UNFINISHED_MARK) : 0);
    struct slice name = {base_name(path), length - (size_t)(base_name(path) - path)};
    EACH (log, job->logs)
        if (slice_is(name, base_name(*log)))
            return;
    vec_push(&job->logs, arena_text(&job->arena, path, length));
}

/* The caller frees it with globfree. `folder` is taken literally. */
static glob_t entries_of(const char *folder, const char *pattern)
{
    struct buffer escaped = {0};
    glob_t found = {0};
    for (const char *c = folder; *c; c++)
        buffer_printf(&escaped, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    buffer_printf(&escaped, "/%s", pattern);
    glob(escaped.at, 0, NULL, &found);
    vec_free(&escaped);
    return found;
}

static uint64_t name_key(const char *path)
{
    struct slice name = slice_of(base_name(path));
    name.n -= ends_with(path, UNFINISHED_MARK) ? strlen(UNFINISHED_MARK) : 0;
    return hash_text(name);
}

void job_note_earlier_logs(struct spark_job *job)
{
    glob_t entries = entries_of(job->log_folder, "*");
    for (size_t i = 0; i < entries.gl_pathc; i++)
        map_put(&job->earlier, name_key(entries.gl_pathv[i]), 0);
    globfree(&entries);
}

static bool add_logs_open_in(struct spark_job *job, const char *process)
{
    bool any = false;
    glob_t files = entries_of(process, "fd/*");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char path[PATH_MAX] = "";
        if (readlink(files.gl_pathv[i], path, sizeof path - 1) <= 0 || *base_name(path) == '.')
            continue;
        bool is_rolling = contains(path, "/eventlog_v2_");
        bool is_part = is_rolling && starts_with(base_name(path), "events_");
        if (is_part)
            *strrchr(path, '/') = '\0';
        /* Spark briefly holds a rolling log's status file open, and its name is that of an unfinished log. */
        if (is_rolling ? is_part : ends_with(path, UNFINISHED_MARK)) {
            add_log(job, path);
            any = true;
        }
    }
    globfree(&files);
    return any;
}

bool job_find_logs(struct spark_job *job)
{
    bool writing = false;
    glob_t processes = entries_of("/proc", "[0-9]*");
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        int64_t id = 0;
        if (parse_integer(base_name(processes.gl_pathv[i]), &id) && getpgid((pid_t)id) == job->process.id)
            writing |= add_logs_open_in(job, processes.gl_pathv[i]);
    }
    globfree(&processes);
    /* Without /proc, or with the driver elsewhere, what is new in the user's folder has to do. */
    if (!job->log_folder || !(job->owns_folder || (job->over && !job->logs.n)))
        return writing;
    glob_t entries = entries_of(job->log_folder, "*");
    for (size_t i = 0; i < entries.gl_pathc; i++)
        if (map_get(&job->earlier, name_key(entries.gl_pathv[i])) == NOT_FOUND)
            add_log(job, entries.gl_pathv[i]);
    globfree(&entries);
    return writing;
}
