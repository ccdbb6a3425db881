/* task_event.h - a TaskStart or TaskEnd as a flat struct. These are 99% of a log's bytes, so they have two readers:
 * stencil.h for the form that Spark writes, and cJSON for the rest. One table of keys drives both. */
#pragma once

#include "eventlog/quick_json.h"
#include "model/run.h"

/* Numbers are kept under their enum task_field where they have one, and otherwise under these. */
enum task_slot {
    SLOT_STAGE = TASK_FIELD_COUNT,
    SLOT_STAGE_ATTEMPT,
    SLOT_FINISH_MS,
    SLOT_FETCHING_RESULT_MS,
    SLOT_LOCAL_BYTES,
    SLOT_PEAK_ACCUMULATOR, /* before Spark 3.0 the only record of a task's peak memory */
    SLOT_PEAKS,            /* one for each enum peak */
    SLOT_IGNORED = SLOT_PEAKS + PEAK_COUNT,
    SLOT_COUNT
};

/* The texts of an event. */
enum task_word { WORD_EVENT, WORD_TYPE, WORD_REASON, WORD_EXECUTOR, WORD_HOST, WORD_LOCALITY, WORD_COUNT };

struct accumulator_update {
    int64_t id, amount;
};

typedef VEC(struct accumulator_update) update_vec;

struct task_event {
    int64_t slot[SLOT_COUNT];
    struct slice word[WORD_COUNT]; /* borrowed from the line or the tree */
    size_t first_update, update_count;
};

struct task_key {
    const char *name;
    size_t length;
    enum { KEY_NUMBER, KEY_FLAG, KEY_WORD, KEY_OBJECT, KEY_ACCUMULABLES } kind;
    int slot;
    const struct task_key *members; /* of an object; a key without a name ends the list */
};

extern const struct task_key task_event_keys[];

#define INTERNAL_METRIC "internal.metrics."
#define PEAK_METRIC INTERNAL_METRIC "peakExecutionMemory"

enum accumulated { NOT_KEPT, KEPT_AS_UPDATE, KEPT_AS_PEAK };

void task_event_reset(struct task_event *event, const update_vec *updates);
/* Keeps one entry of Accumulables. Task Metrics repeats Spark's own, so those are left out. */
enum accumulated task_event_accumulate(struct task_event *event, update_vec *updates, struct slice name,
                                       struct accumulator_update update);
void task_event_from_tree(const struct json *tree, struct task_event *event, update_vec *updates);
/* Reads an "Executor Metrics" object into peaks[PEAK_COUNT]. */
void peaks_from_tree(const struct json *metrics, int64_t *peaks);
