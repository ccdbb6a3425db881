#include "launch/job.h"

#include "analysis/scan.h"
#include "base/files.h"
#include "eventlog/watch.h"
#include "launch/command.h"
#include "spark/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LOG_FOLDER "spark.eventLog.dir"
#define PATIENCE_MS (10 * SECOND_MS)
enum { POLL_MS = 100 };

/* NULL if it is on another file system than this machine's. */
static const char *local_path(const char *address)
{
    if (starts_with(address, "file:"))
        return address + (starts_with(address, "file://") ? strlen("file://") : strlen("file:"));
    return address[strcspn(address, ":/")] == ':' ? NULL : address;
}

bool job_is_reachable(struct words command, struct error *err)
{
    struct arena scratch = {0};
    const char *folder = command_setting(command, LOG_FOLDER, &scratch);
    bool reachable = !text_is(command_setting(command, "spark.submit.deployMode", &scratch), "cluster") ||
                     (folder && local_path(folder));
    if (!reachable)
        fail(err, "in cluster deploy mode the driver writes its event log on the cluster, where sparktop cannot follow "
                  "it. Use "
                  "--deploy-mode client, or set " LOG_FOLDER
                  " to a folder that is mounted both there and here. Or run the job "
                  "yourself with spark.eventLog.enabled=true, and give sparktop the log's address");
    arena_free(&scratch);
    return reachable;
}

static const char *make_own_folder(struct arena *arena, struct error *err)
{
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "jobs/%Y%m%d-%H%M%S-XXXXXX", localtime_r(&(time_t){time(NULL)}, &now));
    char *path = user_path(FOLDER_DATA, stamp);
    if (!path) {
        fail(err, "neither HOME nor XDG_DATA_HOME is set, so there is nowhere to keep the job's log");
        return NULL;
    }
    bool ok =
        make_parent_folders(path, err) && (mkdtemp(path) || fail(err, "cannot create %s: %s", path, strerror(errno)));
    const char *kept = ok ? arena_printf(arena, "%s", path) : NULL;
    free(path);
    return kept;
}

/* The settings that turn the log on. */
static struct confs choose_log_folder(struct spark_job *job, const char *own)
{
    struct arena *arena = &job->arena;
    const char *given = command_setting(job->launch.command, LOG_FOLDER, arena);
    const char *local = given ? local_path(given) : NULL;
    job->owns_folder = !given;
    job->remote_folder = local ? NULL : given;
    if (!given) {
        job->log_folder = arena_printf(arena, "%s/events", own);
        mkdir(job->log_folder, S_IRWXU);
    } else if (local) {
        job->log_folder = *local == '/' ? local : arena_printf(arena, "%s/%s", job->launch.folder, local);
        job_note_earlier_logs(job);
    }
    struct conf on[] = {{"spark.eventLog.enabled", "true"}, {LOG_FOLDER, job->log_folder}};
    return (struct confs){arena_copy(arena, on, COUNT(on), sizeof *on), given ? 1 : 2};
}

static struct launch copy_launch(struct words command, const char *folder, struct confs settings, struct arena *arena)
{
    const char **words = arena_alloc(arena, command.n, sizeof *words);
    struct confs checked = {arena_alloc(arena, settings.n, sizeof *checked.at)};
    char *here = folder ? NULL : realpath(".", NULL);
    for (size_t i = 0; i < command.n; i++)
        words[i] = arena_printf(arena, "%s", command.at[i]);
    EACH (conf, settings)
        if (setting_is_checked(conf->key, conf->value))
            checked.at[checked.n++] =
                (struct conf){setting_known(conf->key)->key, arena_printf(arena, "%s", conf->value)};
    struct launch launch = {{words, command.n},
                            false,
                            arena_printf(arena, "%s", or_else(folder, or_else(here, "."))),
                            checked,
                            .status = NONE};
    free(here);
    return launch;
}

static bool start_process(struct spark_job *job, const char *own, struct error *err)
{
    struct confs settings = confs_joined(choose_log_folder(job, own), job->launch.settings, &job->arena);
    struct invocation invocation = command_with(job->launch.command, settings, &job->arena);
    job->launch.output = arena_printf(&job->arena, "%s/" OUTPUT_FILE, own);
    int output = open(job->launch.output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    /* The terminal's keys are ours. A file is read from its start by every run. */
    int input = isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    lseek(input, 0, SEEK_SET);
    job->process = (struct process){input, output, output, invocation.variables, job->launch.folder, .own_group = true};
    bool ok = (output >= 0 || fail(err, "cannot write %s: %s", job->launch.output, strerror(errno))) &&
              process_start(&job->process, invocation.command, err);
    if (input > STDIN_FILENO)
        close(input);
    if (output >= 0)
        close(output);
    return ok;
}

struct spark_job *job_start(struct words command, const char *folder, struct confs settings, struct error *err)
{
    struct spark_job *job = xcalloc(1, sizeof *job);
    job->launch = copy_launch(command, folder, settings, &job->arena);
    job->began_ms = monotonic_ms();
    const char *own = job_is_reachable(command, err) ? make_own_folder(&job->arena, err) : NULL;
    if (own && start_process(job, own, err))
        return job;
    job->over = true;
    job_free(job);
    return NULL;
}

static void conclude(struct spark_job *job)
{
    struct scan scan;
    struct error unread;
    job->over = true;
    job->launch.status = job->stopped_ms ? NONE : job->process.status;
    if (job->launch.status > 0 && scan_text(job->launch.output, NULL, &scan, &job->arena, &unread))
        job->launch.error = scan.last_trace || !scan.n ? scan.last_trace : scan.at->text;
    job_find_logs(job);
}

void job_poll(struct spark_job *job)
{
    if (job->over)
        return;
    bool ended = process_has_ended(&job->process);
    bool writing = job_find_logs(job);
    int64_t now_ms = monotonic_ms();
    job->ended_ms = ended && !job->ended_ms ? now_ms : job->ended_ms;
    if (job->stopped_ms && now_ms - job->stopped_ms > PATIENCE_MS && (!ended || writing))
        process_signal(&job->process, SIGKILL);
    /* When Python exits without stopping Spark, the JVM lives on for a moment to close the log. */
    if (ended && (!writing || now_ms - job->ended_ms > PATIENCE_MS))
        conclude(job);
}

void job_stop(struct spark_job *job)
{
    if (job->over)
        return;
    process_signal(&job->process, job->stopped_ms ? SIGKILL : SIGTERM);
    job->stopped_ms = job->stopped_ms ? job->stopped_ms : monotonic_ms();
}

void job_pause(void)
{
    nanosleep(&(struct timespec){.tv_nsec = POLL_MS * NS_PER_MS}, NULL);
}

void job_free(struct spark_job *job)
{
    if (!job)
        return;
    if (!job->stopped_ms)
        job_stop(job);
    for (job_poll(job); !job->over; job_poll(job))
        job_pause();
    map_free(&job->earlier);
    vec_free(&job->logs);
    arena_free(&job->arena);
    free(job);
}

const char *job_log_path(struct spark_job *job, size_t index)
{
    const char *path = job->logs.at[index];
    return access(path, F_OK) == 0 ? path : arena_printf(&job->arena, "%s" UNFINISHED_MARK, path);
}
