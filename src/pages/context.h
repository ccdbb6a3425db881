/* context.h - what pages are built from: the store, and one run with all that was computed about it. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "model/run.h"

struct context;

/* What pages need from the program around them. One host serves every context. */
struct host {
    struct store *store;
    const struct thresholds *thresholds; /* NULL for the defaults */
    const struct progress *progress;     /* for long work; may be NULL */
    /* The context of a RUN as the command line takes it (a path, id or label), importing it if need be.
     * The host owns the context, and keeps it for as long as it lives itself. */
    struct context *(*open)(struct host *host, const char *run, struct error *err);
    void *owner; /* for `open` */
};

struct context {
    struct host *host;
    const struct run *run; /* borrowed. NULL, with the next two, where no run is open: the library, help, sizing */
    struct study *study;
    struct diagnosis *diagnosis;
    bool live; /* the log is being followed */

    /* What other pages keep between builds. Whoever sets a pointer sets its `free`, which context_free calls. */
    struct attachment {
        void *state;
        void (*free)(void *state);
    } comparison, guide, library, sql;

    struct narrowing *narrowing; /* the scope that the user chose; NULL for the whole run */
    struct map toggled;
    struct arena arena;
};

/* Studies and diagnoses the run, which may be NULL and must outlive the context. */
NEVER_NULL struct context *context_new(struct host *host, const struct run *run);
/* Does so again, after the run grew or the scope changed. Free every page of this context first, or build it anew
 * before it is next used: pages point into the study. */
void context_refresh(struct context *context);
void context_free(struct context *context);

/* A copy that lasts as long as the context, for a target's `text`. */
NEVER_NULL const char *context_keep(struct context *context, const char *text);
/* A set of keys for what is folded, unfolded or marked, since a target is too small to hold one.
 * Make a key with hash_pair, from the place and the item. */
bool context_is_toggled(const struct context *context, uint64_t key);
void context_toggle(struct context *context, uint64_t key);
