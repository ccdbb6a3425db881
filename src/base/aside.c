#include "base/aside.h"

#include "base/threads.h"

#include <stdatomic.h>
#include <time.h>

struct relay {
    struct errand errand;
    const struct progress *progress;
    _Atomic(const char *) what;
    _Atomic int64_t done, total;
    atomic_bool stopped, finished;
};

static bool note_progress(void *context, const char *what, int64_t done, int64_t total)
{
    struct relay *relay = context;
    relay->what = what;
    relay->done = done;
    relay->total = total;
    return !relay->stopped;
}

static bool pass_progress(void *context, const char *what, int64_t done, int64_t total)
{
    struct relay *relay = context;
    if (!relay->stopped && !progress_step(relay->progress, what, done, total))
        relay->stopped = true;
    return !relay->stopped;
}

static void *run_aside(void *context)
{
    struct relay *relay = context;
    relay->errand.work(relay->errand.context, &(struct progress){note_progress, relay});
    relay->finished = true;
    return NULL;
}

void do_both(struct errand aside, struct errand here, const struct progress *progress)
{
    struct relay relay = {aside, progress};
    struct progress own = {pass_progress, &relay};
    pthread_t thread;
    bool started = thread_start(&thread, run_aside, &relay);
    if (!started)
        aside.work(aside.context, &own);
    here.work(here.context, &own);
    while (started && !relay.finished) {
        if (relay.what)
            pass_progress(&relay, relay.what, relay.done, relay.total);
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    }
    if (started)
        pthread_join(thread, NULL);
}
