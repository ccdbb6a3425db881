#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNALLED = 128 };

extern char **environ;

bool process_start(struct process *process, char *const *command, struct error *err)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, process->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, process->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, process->errors, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, process->own_group ? POSIX_SPAWN_SETPGROUP : 0);
    int fault = posix_spawnp(&process->id, command[0], &files, &attributes, command,
                             process->environment ? process->environment : environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    process->ended = fault != 0;
    if (fault == ENOENT && !strchr(command[0], '/'))
        return fail(err, "%s is not installed, or is not in your PATH", command[0]);
    return !fault || fail(err, "cannot run %s: %s", command[0], strerror(fault));
}

static void reap(struct process *process, int options)
{
    int status = 0;
    pid_t found = process->ended ? 0 : waitpid(process->id, &status, options);
    if (found > 0 || (found < 0 && errno != EINTR)) {
        process->ended = true;
        process->status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    }
}

bool process_has_ended(struct process *process)
{
    reap(process, WNOHANG);
    return process->ended;
}

int process_wait(struct process *process)
{
    while (!process->ended)
        reap(process, 0);
    return process->status;
}

void process_signal(const struct process *process, int number)
{
    /* Once it has been waited for, its id may be another's. */
    if (!process->ended)
        kill(process->own_group ? -process->id : process->id, number);
}
