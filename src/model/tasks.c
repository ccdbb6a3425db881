#include "model/tasks.h"

#include "stats/order.h"

#include <assert.h>
#include <pthread.h>

/* Fields are read and written as whole words, so rows are followed by this much padding. */
enum { WORD = 8 };

static void store_word(unsigned char *bytes, uint64_t word)
{
    word = little_endian(word);
    memcpy(bytes, &word, WORD);
}

/* NONE is packed as -1, so that one task without metrics does not widen its whole stage. */
static int64_t near_zero(int64_t value)
{
    return known(value) ? value : -1;
}

static uint64_t encode(int64_t value, int64_t base)
{
    return zigzag((uint64_t)near_zero(value) - (uint64_t)base);
}

static uint64_t mask_of(unsigned width)
{
    /* In two steps, since shifting by a whole word is undefined. */
    return (UINT64_C(1) << 4 * width << 4 * width) - 1;
}

static unsigned width_of(const struct task_layout *layout, size_t field)
{
    return (unsigned)(layout->offset[field + 1] - layout->offset[field]);
}

static void set_width(struct task_layout *layout, size_t field, unsigned width)
{
    layout->offset[field + 1] = (uint16_t)(layout->offset[field] + width);
    layout->mask[field] = mask_of(width);
}

static size_t row_length(const struct tasks *tasks)
{
    return tasks->layout->offset[TASK_FIELD_COUNT];
}

/* A layout takes as much room as six rows in this one, which small stages therefore share. Stores depend on it. */
enum { MOST_COMMON_ROWS = 6 };
static struct task_layout common;

static void make_common(void)
{
    static const unsigned char widths[TASK_FIELD_COUNT] = {4, 1, 1, 2, 6, 2, 1, 1, 1, 1, 1, 3, 3, 5, 2, 2, 2,
                                                           1, 2, 2, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 1, 1, 4, 3};
    for (size_t field = 0; field < TASK_FIELD_COUNT; field++)
        set_width(&common, field, widths[field]);
}

static struct task_layout *common_layout(void)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_common);
    return &common;
}

struct task task_blank(void)
{
    struct task task;
    EACH_OF (field, task.field)
        *field = NONE;
    return task;
}

struct task task_at(const struct tasks *tasks, size_t row)
{
    struct task task;
    const struct tasks copy = *tasks; /* which the compiler knows that the writes below cannot change */
    for (enum task_field field = 0; field < TASK_FIELD_COUNT; field++)
        task.field[field] = task_get(&copy, row, field);
    return task;
}

/* Repacks every row with fields wide enough for `codes`. A field widens at most WORD times. */
static void widen(struct tasks *tasks, const uint64_t *codes)
{
    struct task_layout wider = *tasks->layout;
    for (size_t field = 0; field < TASK_FIELD_COUNT; field++) {
        unsigned width = width_of(tasks->layout, field);
        while (codes[field] > mask_of(width))
            width++;
        set_width(&wider, field, width);
    }
    size_t length = wider.offset[TASK_FIELD_COUNT];
    tasks->room = tasks->n * length + WORD;
    unsigned char *rows = xcalloc(tasks->room, 1);
    for (size_t row = 0; row < tasks->n; row++)
        for (size_t field = 0; field < TASK_FIELD_COUNT; field++)
            store_word(rows + row * length + wider.offset[field], packed_code(tasks, row, field));
    free(tasks->rows);
    tasks->rows = rows;
    *tasks->layout = wider;
}

static void take_own_layout(struct tasks *tasks, const struct task *next)
{
    struct task first = tasks->n ? task_at(tasks, 0) : *next;
    struct tasks own = {xcalloc(1, sizeof *own.layout)};
    for (size_t field = 0; field < TASK_FIELD_COUNT; field++)
        own.layout->base[field] = near_zero(first.field[field]);
    for (size_t row = 0; row < tasks->n; row++) {
        struct task task = task_at(tasks, row);
        tasks_add(&own, &task);
    }
    tasks_add(&own, next);
    tasks_free(tasks);
    *tasks = own;
}

void tasks_add(struct tasks *tasks, const struct task *task)
{
    assert(tasks->room || !tasks->rows);
    tasks->layout = tasks->layout ? tasks->layout : common_layout();
    uint64_t codes[TASK_FIELD_COUNT];
    bool fits = true;
    for (size_t field = 0; field < TASK_FIELD_COUNT; field++) {
        codes[field] = encode(task->field[field], tasks->layout->base[field]);
        fits &= codes[field] <= tasks->layout->mask[field];
    }
    if (tasks->layout == &common && (!fits || tasks->n >= MOST_COMMON_ROWS)) {
        take_own_layout(tasks, task);
        return;
    }
    if (!fits)
        widen(tasks, codes);
    tasks->rows = grow_array(tasks->rows, &tasks->room, (tasks->n + 1) * row_length(tasks) + WORD, 1);
    unsigned char *row = tasks->rows + tasks->n++ * row_length(tasks);
    for (size_t field = 0; field < TASK_FIELD_COUNT; field++)
        store_word(row + tasks->layout->offset[field], codes[field]);
}

void tasks_trim(struct tasks *tasks)
{
    if (!tasks->layout)
        return;
    tasks->room = tasks->n * row_length(tasks) + WORD;
    tasks->rows = xresize(tasks->rows, tasks->room, 1);
}

void tasks_free(struct tasks *tasks)
{
    if (tasks->layout != &common)
        free(tasks->layout);
    if (tasks->room)
        free(tasks->rows);
    *tasks = (struct tasks){0};
}

/* A packed number is its length in bytes, then those bytes, lowest first. */
static void pack_number(struct buffer *packed, uint64_t number)
{
    unsigned char bytes[1 + WORD] = {0};
    while (number > mask_of(bytes[0]))
        bytes[0]++;
    store_word(bytes + 1, number);
    buffer_add(packed, (const char *)bytes, 1U + bytes[0]);
}

static bool unpack_number(struct slice *packed, uint64_t *number)
{
    size_t length = packed->n ? (unsigned char)packed->at[0] : WORD + 1;
    if (length > WORD || length >= packed->n)
        return false;
    /* The checksum follows, so a whole word is always there. */
    *number = load_word((const unsigned char *)packed->at + 1) & mask_of((unsigned)length);
    *packed = (struct slice){packed->at + 1 + length, packed->n - 1 - length};
    return true;
}

void tasks_pack(const struct tasks *tasks, struct buffer *packed)
{
    if (!tasks->n)
        return;
    pack_number(packed, tasks->n);
    size_t fields = tasks->layout == &common ? 0 : TASK_FIELD_COUNT;
    pack_number(packed, fields);
    for (size_t field = 0; field < fields; field++) {
        pack_number(packed, (uint64_t)(tasks->layout->base[field] + 1));
        pack_number(packed, width_of(tasks->layout, field));
    }
    buffer_add(packed, (const char *)tasks->rows, tasks->n * row_length(tasks));
    pack_seal(packed); /* fields index tables of names unchecked */
}

bool tasks_unpack(struct tasks *tasks, unsigned char *bytes, size_t size)
{
    *tasks = (struct tasks){0};
    uint64_t count = 0;
    uint64_t fields = 0;
    if (!size)
        return true;
    struct slice packed = unpack_sealed((struct slice){(const char *)bytes, size}).rest;
    if (!unpack_number(&packed, &count) || !unpack_number(&packed, &fields) || fields > TASK_FIELD_COUNT)
        return false;
    struct task_layout *layout = fields ? xcalloc(1, sizeof *layout) : common_layout();
    bool ok = count <= UINT32_MAX;
    for (size_t field = 0; fields && field < TASK_FIELD_COUNT; field++) {
        /* Fields added since the store was written read as NONE. */
        uint64_t base = 0;
        uint64_t width = 0;
        ok = ok &&
             (field >= fields || (unpack_number(&packed, &base) && unpack_number(&packed, &width) && width <= WORD));
        layout->base[field] = (int64_t)(base - 1);
        set_width(layout, field, ok ? (unsigned)width : 0);
    }
    tasks->layout = layout;
    if (!ok || count * row_length(tasks) != packed.n) {
        tasks_free(tasks);
        return false;
    }
    /* The checksum serves as their padding. */
    *tasks = (struct tasks){layout, bytes + size - WORD - packed.n, count};
    return true;
}

void tasks_sorted(const struct tasks *tasks, enum task_field field, int_vec *values)
{
    values->n = 0;
    vec_reserve(values, tasks->n);
    for (size_t row = 0; row < tasks->n; row++) {
        int64_t value = task_get(tasks, row, field);
        if (known(value) && task_succeeded(tasks, row))
            values->at[values->n++] = value;
    }
    sort_values(values->at, NULL, values->n);
}

int64_t task_bytes_in(const struct tasks *tasks, size_t row)
{
    return add_known(task_get(tasks, row, TASK_INPUT_BYTES), task_get(tasks, row, TASK_SHUFFLE_READ_BYTES));
}

int64_t task_records_in(const struct tasks *tasks, size_t row)
{
    return add_known(task_get(tasks, row, TASK_INPUT_RECORDS), task_get(tasks, row, TASK_SHUFFLE_READ_RECORDS));
}
