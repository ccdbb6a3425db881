#include "tui/signals.h"

#include "base/units.h"

#include <signal.h>
#include <stdio.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

static struct caught {
    int number;
    enum { WAKES, ENDS, CRASHES } kind;
    volatile sig_atomic_t pending;
    struct sigaction before;
} caught[] = {
    {SIGINT, WAKES}, {SIGWINCH, WAKES},  {SIGTSTP, WAKES},  {SIGCONT, WAKES},  {SIGTERM, ENDS},   {SIGHUP, ENDS},
    {SIGQUIT, ENDS}, {SIGSEGV, CRASHES}, {SIGBUS, CRASHES}, {SIGFPE, CRASHES}, {SIGILL, CRASHES}, {SIGABRT, CRASHES},
};

static struct {
    int input;
    struct termios modes;
    char undo[256];
    size_t undo_length;
    stack_t stack_before;
    char stack[64 * KIB]; /* for the handler to run on when the usual one has overflowed */
} rescue;

static struct caught *entry_of(int number)
{
    struct caught *entry = caught;
    while (entry->number != number)
        entry++;
    return entry;
}

static void note_signal(int number)
{
    entry_of(number)->pending = true;
}

static void crash(int number)
{
    ssize_t written = write(STDOUT_FILENO, rescue.undo, rescue.undo_length);
    (void)written;
    tcsetattr(rescue.input, TCSANOW, &rescue.modes);
    sigaction(number, &entry_of(number)->before, NULL);
    raise(number);
}

void signals_catch(int input)
{
    rescue.input = input;
    tcgetattr(input, &rescue.modes);
    sigaltstack(&(stack_t){.ss_sp = rescue.stack, .ss_size = sizeof rescue.stack}, &rescue.stack_before);
    EACH_OF (entry, caught) {
        /* Only a request to stop may break into a read, such as that of a log from a pipe. */
        bool stops_work = entry->number == SIGINT || entry->kind == ENDS;
        struct sigaction action = {.sa_handler = entry->kind == CRASHES ? crash : note_signal,
                                   .sa_flags = SA_ONSTACK | (stops_work ? 0 : SA_RESTART)};
        entry->pending = false;
        sigaction(entry->number, NULL, &entry->before);
        if (entry->before.sa_handler != SIG_IGN)
            sigaction(entry->number, &action, NULL);
    }
}

void signals_set_undo(const char *undo)
{
    snprintf(rescue.undo, sizeof rescue.undo, "%s", undo);
    rescue.undo_length = strlen(rescue.undo);
}

void signals_release(void)
{
    EACH_OF (entry, caught)
        sigaction(entry->number, &entry->before, NULL);
    sigaltstack(&rescue.stack_before, NULL);
}

static bool signal_pending(int number)
{
    return entry_of(number)->pending;
}

bool signal_take(int number)
{
    bool pending = signal_pending(number);
    if (pending)
        entry_of(number)->pending = false;
    return pending;
}

int signal_to_end(void)
{
    EACH_OF (entry, caught)
        if (entry->kind == ENDS && entry->pending)
            return entry->number;
    return 0;
}

void signals_suspend(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &entry_of(SIGTSTP)->before, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}

bool signals_wait_for(int input, int timeout_ms)
{
    /* Blocked between the look at the flags and the sleep, so that none is missed. */
    sigset_t blocked;
    sigset_t usual;
    sigemptyset(&blocked);
    EACH_OF (entry, caught)
        sigaddset(&blocked, entry->number);
    pthread_sigmask(SIG_BLOCK, &blocked, &usual);
    bool pending = false;
    EACH_OF (entry, caught)
        pending |= entry->pending;

    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(input, &readable);
    struct timespec timeout = {timeout_ms / SECOND_MS, timeout_ms % SECOND_MS * NS_PER_MS};
    bool ready = !pending && pselect(input + 1, &readable, NULL, NULL, timeout_ms < 0 ? NULL : &timeout, &usual) > 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return ready;
}
