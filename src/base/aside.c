#include "base/aside.h"

#include "base/threads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

struct relay {
    struct errand errand;
    const struct progress *progress;
    pthread_mutex_t lock; /* guards `step` */
    struct step {
        char what[128];
        int64_t done, total;
    } step;
    atomic_bool stopped, finished;
};

static bool note_progress(void *context, const char *what, int64_t done, int64_t total)
{
    struct relay *relay = context;
    struct step step = {.done = done, .total = total};
    snprintf(step.what, sizeof step.what, "%s", what);
    pthread_mutex_lock(&relay->lock);
    relay->step = step;
    pthread_mutex_unlock(&relay->lock);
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
    struct relay relay = {aside, progress, PTHREAD_MUTEX_INITIALIZER};
    struct progress own = {pass_progress, &relay};
    pthread_t thread;
    bool started = thread_start(&thread, run_aside, &relay);
    if (!started)
        aside.work(aside.context, &own);
    here.work(here.context, &own);
    while (started && !relay.finished) {
        pthread_mutex_lock(&relay.lock);
        struct step step = relay.step;
        pthread_mutex_unlock(&relay.lock);
        if (*step.what)
            pass_progress(&relay, step.what, step.done, step.total);
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    }
    if (started)
        pthread_join(thread, NULL);
}
