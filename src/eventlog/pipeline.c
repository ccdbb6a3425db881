#include "eventlog/pipeline.h"

#include "base/threads.h"

#include <unistd.h>

/* Reading and applying are serial, so a few helpers already keep the caller busy. */
enum { RING = 8, MOST_HELPERS = 3 };

/* Trees take several times their text's size, so long lines are not read far ahead. */
#define MOST_BYTES_AHEAD ((size_t)RING * BLOCK_BYTES)

/* One place in the ring of blocks that are read ahead. It has nothing to do with task slots. */
struct slot {
    struct block block;
    int64_t file_bytes;
    bool parsed;
};

struct pipeline {
    struct line_source *lines;
    bool scan;
    pthread_t helpers[MOST_HELPERS];
    size_t helper_count, ring_size;
    struct stencils stencils; /* the caller's */

    pthread_mutex_t lock; /* guards the rest, but for the block of a slot that a thread has claimed */
    pthread_cond_t changed;
    struct slot ring[RING];
    size_t claimed, handed, released; /* counts of blocks */
    size_t bytes_ahead;
    bool reading, ended;
};

static bool can_produce(const struct pipeline *pipeline)
{
    return !pipeline->ended && !pipeline->reading && pipeline->claimed - pipeline->released < pipeline->ring_size &&
           pipeline->bytes_ahead < MOST_BYTES_AHEAD;
}

/* Reads and parses one block. The lock is held on entry and on return, but not during either. */
static void produce(struct pipeline *pipeline, struct stencils *stencils)
{
    struct slot *slot = &pipeline->ring[pipeline->claimed % pipeline->ring_size];
    pipeline->reading = true;
    pthread_mutex_unlock(&pipeline->lock);
    bool filled = lines_next(pipeline->lines, &slot->block.text, BLOCK_BYTES);
    slot->file_bytes = pipeline->lines->state.file_bytes;

    pthread_mutex_lock(&pipeline->lock);
    pipeline->reading = false;
    pipeline->ended |= !filled;
    pipeline->claimed += filled;
    pipeline->bytes_ahead += slot->block.text.n;
    pthread_cond_broadcast(&pipeline->changed);
    if (!filled)
        return;
    pthread_mutex_unlock(&pipeline->lock);
    block_parse(&slot->block, pipeline->scan ? stencils : NULL);

    pthread_mutex_lock(&pipeline->lock);
    slot->parsed = true;
    pthread_cond_broadcast(&pipeline->changed);
}

static void produce_or_wait(struct pipeline *pipeline, struct stencils *stencils)
{
    if (can_produce(pipeline))
        produce(pipeline, stencils);
    else
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
}

static void *help(void *context)
{
    struct pipeline *pipeline = context;
    struct stencils stencils = {0};
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->ended)
        produce_or_wait(pipeline, &stencils);
    pthread_mutex_unlock(&pipeline->lock);
    stencils_free(&stencils);
    return NULL;
}

size_t pipeline_helpers(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)CLAMP(cores - 1, 0, MOST_HELPERS);
}

struct pipeline *pipeline_open(struct line_source *lines, size_t helpers, bool scan)
{
    struct pipeline *pipeline = xcalloc(1, sizeof *pipeline);
    pipeline->lines = lines;
    pipeline->scan = scan;
    pipeline->ring_size = MIN(2 * (helpers + 1), RING);
    pthread_mutex_init(&pipeline->lock, NULL);
    pthread_cond_init(&pipeline->changed, NULL);
    while (pipeline->helper_count < MIN(helpers, MOST_HELPERS) &&
           thread_start(&pipeline->helpers[pipeline->helper_count], help, pipeline))
        pipeline->helper_count++;
    return pipeline;
}

const struct block *pipeline_next(struct pipeline *pipeline, int64_t *file_bytes)
{
    struct slot *done =
        pipeline->handed > pipeline->released ? &pipeline->ring[pipeline->released % pipeline->ring_size] : NULL;
    size_t done_bytes = done ? done->block.text.n : 0;
    if (done)
        block_clear(&done->block);

    pthread_mutex_lock(&pipeline->lock);
    if (done) {
        done->parsed = false;
        pipeline->released++;
        pipeline->bytes_ahead -= done_bytes;
        pthread_cond_broadcast(&pipeline->changed);
    }
    struct slot *next = &pipeline->ring[pipeline->handed % pipeline->ring_size];
    while (!next->parsed && !(pipeline->ended && pipeline->handed == pipeline->claimed))
        produce_or_wait(pipeline, &pipeline->stencils);
    bool found = next->parsed;
    pipeline->handed += found;
    pthread_mutex_unlock(&pipeline->lock);
    *file_bytes = next->file_bytes;
    return found ? &next->block : NULL;
}

void pipeline_close(struct pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->lock);
    pipeline->ended = true;
    pthread_cond_broadcast(&pipeline->changed);
    pthread_mutex_unlock(&pipeline->lock);
    for (size_t i = 0; i < pipeline->helper_count; i++)
        pthread_join(pipeline->helpers[i], NULL);
    EACH_OF (slot, pipeline->ring)
        block_free(&slot->block);
    stencils_free(&pipeline->stencils);
    pthread_cond_destroy(&pipeline->changed);
    pthread_mutex_destroy(&pipeline->lock);
    free(pipeline);
}
