/* tasks.h - the tasks of one stage attempt, packed so that a million fit in about 45 MB.
 * Each field is stored as its distance from the first task's value, in as few bytes as the stage needs.
 * Reading a field is O(1); so is adding a task, amortised. */
#pragma once

#include "base/packing.h"
#include "base/units.h"

/* Stores hold packed tasks in this order, so new fields go last. */
enum task_field {
    TASK_ID,
    TASK_INDEX,
    TASK_ATTEMPT,
    TASK_PARTITION,
    TASK_LAUNCH_MS,
    TASK_EXECUTOR,    /* index into run.executors */
    TASK_LOCALITY,    /* enum locality */
    TASK_SPECULATIVE, /* 0 or 1 */
    TASK_OUTCOME,     /* enum outcome */
    TASK_REPEAT,      /* 1 if its partition had already been computed */
    TASK_FAILURE,     /* index into run.failures, or NONE */

    TASK_DURATION_MS, /* from here on, the metrics: fields that add up */
    TASK_RUN_MS,
    TASK_CPU_NS,
    TASK_GC_MS,
    TASK_SCHEDULER_DELAY_MS,
    TASK_DESERIALIZE_MS,
    TASK_SERIALIZE_MS,
    TASK_GETTING_RESULT_MS,
    TASK_FETCH_WAIT_MS,
    TASK_SHUFFLE_WRITE_NS,
    TASK_INPUT_BYTES,
    TASK_INPUT_RECORDS,
    TASK_OUTPUT_BYTES,
    TASK_OUTPUT_RECORDS,
    TASK_SHUFFLE_READ_BYTES,
    TASK_SHUFFLE_REMOTE_BYTES,
    TASK_SHUFFLE_READ_RECORDS,
    TASK_SHUFFLE_WRITE_BYTES,
    TASK_SHUFFLE_WRITE_RECORDS,
    TASK_MEMORY_SPILL_BYTES,
    TASK_DISK_SPILL_BYTES,
    TASK_PEAK_MEMORY_BYTES,
    TASK_RESULT_BYTES,
    TASK_FIELD_COUNT
};

#define FIRST_METRIC TASK_DURATION_MS

/* RESUBMITTED is Spark's second report of a task that succeeded, made when its output was lost. */
enum outcome { OUTCOME_SUCCESS, OUTCOME_FAILED, OUTCOME_KILLED, OUTCOME_RESUBMITTED, OUTCOME_RUNNING, OUTCOME_COUNT };
enum locality { PROCESS_LOCAL, NODE_LOCAL, NO_PREF, RACK_LOCAL, ANY_LOCALITY, LOCALITY_COUNT };

extern const char *const outcome_names[OUTCOME_COUNT];
extern const char *const locality_names[LOCALITY_COUNT];

struct task_field_info {
    const char *key;   /* in JSON, CSV and the store */
    const char *title; /* on screen */
    enum unit unit;
    const char *help;
};

extern const struct task_field_info task_fields[TASK_FIELD_COUNT];

struct task {
    int64_t field[TASK_FIELD_COUNT]; /* each NONE or at least 0 */
};

/* It is here only so that task_get, which analysis calls millions of times, can be inlined. */
struct task_layout {
    int64_t base[TASK_FIELD_COUNT];
    uint64_t mask[TASK_FIELD_COUNT];
    uint16_t offset[TASK_FIELD_COUNT + 1]; /* the last is the length of a row */
};

/* Empty when zeroed. */
struct tasks {
    struct task_layout *layout;
    unsigned char *rows;
    size_t n;
    size_t room; /* 0 for rows that are borrowed, which are copied if another is added */
};

struct task task_blank(void);
void tasks_add(struct tasks *tasks, const struct task *task);
struct task task_at(const struct tasks *tasks, size_t row);
/* Gives back spare room, once no more tasks are expected. A few rows move to the arena. */
void tasks_trim(struct tasks *tasks, struct arena *arena);
/* A copy of some rows that is all in the arena, and so is never freed. */
struct tasks tasks_copy(const struct tasks *tasks, size_t first, size_t count, struct arena *arena);
void tasks_free(struct tasks *tasks);

/* The form that stores keep. `packed` starts empty. Unpacking borrows the rows, and fails if they are malformed. */
void tasks_pack(const struct tasks *tasks, struct buffer *packed);
bool tasks_unpack(struct tasks *tasks, unsigned char *bytes, size_t size);

/* Replaces `values` with one field of the successful tasks that recorded it, sorted. */
void tasks_sorted(const struct tasks *tasks, enum task_field field, int_vec *values);
/* What a task took in, from its source and from shuffles together. */
int64_t task_bytes_in(const struct tasks *tasks, size_t row);
int64_t task_records_in(const struct tasks *tasks, size_t row);

static inline uint64_t packed_code(const struct tasks *tasks, size_t row, size_t field)
{
    const struct task_layout *layout = tasks->layout;
    return load_word(tasks->rows + row * layout->offset[TASK_FIELD_COUNT] + layout->offset[field]) &
           layout->mask[field];
}

static inline int64_t task_get(const struct tasks *tasks, size_t row, enum task_field field)
{
    uint64_t code = packed_code(tasks, row, field);
    int64_t value = (int64_t)((uint64_t)tasks->layout->base[field] + unzigzag(code));
    return value < 0 ? NONE : value;
}

static inline bool task_succeeded(const struct tasks *tasks, size_t row)
{
    return task_get(tasks, row, TASK_OUTCOME) == OUTCOME_SUCCESS;
}
