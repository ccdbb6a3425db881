/* Buckets and file systems, through the command that the user has already signed in with. */
#include "base/files.h"
#include "base/glyph.h"
#include "base/process.h"
#include "eventlog/redact.h"
#include "remote/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define AZURE_FS " --auth-mode=login --account-name={account} --file-system={bucket} --path={path}"

const struct tool usual_tools[] = {
    {"s3|s3a|s3n", "aws s3 cp s3://{bucket}/{path} -", "aws s3 ls s3://{bucket}/{path}"},
    {"gs", "gcloud storage cat {url}", "gcloud storage ls {url}"},
    {"abfss|abfs|wasbs", "az storage fs file download" AZURE_FS " --destination={to} --overwrite=true",
     "az storage fs file list" AZURE_FS " --recursive=false --query=[].name --output=tsv"},
    {"hdfs|viewfs", "hdfs dfs -cat {url}", "hdfs dfs -ls -C {url}"},
    {"dbfs", "databricks fs cat {url}", "databricks fs ls {url}"},
};
const size_t usual_tool_count = COUNT(usual_tools);

enum { POLL_MS = 20, MOST_SHOWN_CELLS = 300 };

const struct tool *tool_for(const struct remote *remote, const char *address)
{
    struct slice scheme = {address, strcspn(address, ":")};
    if (!starts_with(address + scheme.n, ":/"))
        return NULL;
    EACH (tool, remote->tools)
        if (tool->read && slice_is_any(scheme, tool->schemes))
            return tool;
    EACH_OF (tool, usual_tools)
        if (slice_is_any(scheme, tool->schemes))
            return tool;
    return NULL;
}

/* The template is split into words first, so nothing in an address can make another. */
static struct words command_of(const char *template, const char *address, const char *to, struct arena *arena)
{
    const char *rest = strchr(address, ':') + 1;
    struct slice authority =
        starts_with(rest, "//") ? (struct slice){rest + 2, strcspn(rest + 2, "/")} : (struct slice){rest, 0};
    const char *path = authority.at + authority.n;
    const char *bucket = arena_text(arena, authority.at, MIN(authority.n, strcspn(authority.at, "@")));
    const char *host = authority.at + MIN(strlen(bucket) + 1, authority.n);
    const char *fills[][2] = {{"{url}", address},
                              {"{bucket}", bucket},
                              {"{account}", arena_text(arena, host, strcspn(host, "./"))},
                              {"{path}", path + strspn(path, "/")},
                              {"{to}", to}};
    VEC(const char *) words = {0};
    struct slice word;
    for (struct slice left = slice_of(template); left.n && slice_next(&left, ' ', &word);) {
        struct buffer filled = {0};
        while (word.n) {
            size_t which = 0;
            while (which < COUNT(fills) && !slice_starts(word, fills[which][0]))
                which++;
            buffer_add(&filled, which < COUNT(fills) ? fills[which][1] : word.at,
                       which < COUNT(fills) ? strlen(fills[which][1]) : 1);
            word = slice_from(word, which < COUNT(fills) ? strlen(fills[which][0]) : 1);
        }
        if (filled.at)
            vec_push(&words, buffer_finish(&filled, arena));
    }
    struct words command;
    vec_finish(&words, arena, &command);
    return command;
}

static bool await(const struct remote *remote, struct process *process, const char *program, const char *to,
                  const struct progress *progress, struct error *err)
{
    int64_t grew_ms = monotonic_ms();
    bool ok = true;
    for (int64_t bytes = 0; ok && !process_has_ended(process);) {
        struct stat status = {0};
        char what[128];
        stat(to, &status);
        grew_ms = status.st_size > bytes ? monotonic_ms() : grew_ms;
        bytes = status.st_size;
        snprintf(what, sizeof what, "Reading through %.40s: %s", program, BYTES(bytes));
        ok = (progress_step(progress, what, bytes, NONE) || fail_cancelled(err)) &&
             (monotonic_ms() - grew_ms < remote_timeout_ms(remote) ||
              fail(err, "%s timed out after giving %s; history.timeout in the config file allows longer", program,
                   BYTES(bytes)));
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * NS_PER_MS}, NULL);
    }
    if (!ok)
        process_signal(process, SIGKILL);
    process_wait(process);
    return ok;
}

static bool explain(const char *program, int status, const char *messages, struct arena *arena, struct error *err)
{
    struct buffer text = {0};
    struct buffer safe = {0};
    read_small_file(messages, &text, err);
    buffer_add_redacted(&safe, buffer_text(&text));
    const char *said = text_shorten(arena, slice_trim(slice_of(safe.at)), MOST_SHOWN_CELLS);
    vec_free(&text);
    vec_free(&safe);
    return fail(err, "%s exited with status %d%s%s", program, status, *said ? ": " : "", said);
}

static bool run_tool(const struct remote *remote, const char *template, const char *address, const char *to,
                     const struct progress *progress, struct error *err)
{
    struct arena arena = {0};
    struct words command = command_of(template, address, to, &arena);
    const char *messages = arena_printf(&arena, "%.*s.messages", (int)(base_name(to) - to), to);
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    struct process process = {open("/dev/null", O_RDONLY | O_CLOEXEC),
                              open(contains(template, "{to}") ? "/dev/null" : to, flags, S_IRUSR | S_IWUSR),
                              open(messages, flags, S_IRUSR | S_IWUSR), .own_group = true};
    bool ok = (process.output >= 0 && process.errors >= 0) || fail(err, "cannot write %s: %s", to, strerror(errno));
    if (ok && !process_start(&process, command, err)) {
        ok = fail_within(err, arena_printf(&arena, "%.*s: addresses are read with your own %s",
                                           (int)strcspn(address, ":"), address, *command.at));
        err->is_foreign = true;
    }
    ok = ok && await(remote, &process, *command.at, to, progress, err) &&
         (!process.status || explain(*command.at, process.status, messages, &arena, err));
    close(process.input);
    close(process.output);
    close(process.errors);
    arena_free(&arena);
    return ok;
}

bool tool_read(const struct remote *remote, const char *address, const char *path, const struct progress *progress,
               struct error *err)
{
    return run_tool(remote, tool_for(remote, address)->read, address, path, progress, err);
}

bool tool_list(const struct remote *remote, const char *address, const char *folder, const struct progress *progress,
               struct words *names, struct arena *arena, struct error *err)
{
    const char *template = tool_for(remote, address)->list;
    const char *listing = arena_printf(arena, "%s/.listing", folder);
    *names = (struct words){0};
    if (!template)
        return fail(err, "no command lists a folder there; add tool.%.*s.list to the config file",
                    (int)strcspn(address, ":"), address);
    FILE *file = run_tool(remote, template, address, listing, progress, err) ? fopen(listing, "r") : NULL;
    if (!file)
        return false;
    VEC(const char *) found = {0};
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        struct slice entry = slice_trim(slice_of(line));
        size_t start = entry.n - (entry.n > 0);
        while (start && !strchr(" \t/", entry.at[start - 1]))
            start--;
        /* Some tools list the folder itself too. */
        if (entry.n && !strchr("./", entry.at[start]) && !slice_is(entry, address))
            vec_push(&found, arena_text(arena, entry.at + start, entry.n - start));
    }
    free(line);
    fclose(file);
    vec_finish(&found, arena, names);
    return true;
}
