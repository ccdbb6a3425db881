/* Each table is its length in bytes and in items, and those items; the texts come last. A number is packed as
 * its difference from the one above it, which for most ids and times is small. A text is its place among the texts. */
#include "store/image.h"

#include "base/threads.h"
#include "store/records.h"
#include "store/shortcuts.h"

#include <assert.h>

enum { LEAST_ROWS = 5000 };

struct image_recall {
    struct run *run;
    struct buffer kept;
    struct unpacker parts[16];
    struct shared_texts texts;
    _Atomic size_t next_table;
    struct arena arena; /* the other thread's */
    pthread_t thread;
    bool started, found;
};

static void pack_number(struct buffer *bytes, int64_t number, uint64_t *above)
{
    pack_varint(bytes, known(number) ? zigzag((uint64_t)number - *above) + 1 : 0);
    *above = known(number) ? (uint64_t)number : *above;
}

static inline int64_t unpack_number(struct unpacker *bytes, uint64_t *above)
{
    uint64_t code = unpack_varint(bytes);
    return code ? (int64_t)(*above += unzigzag(code - 1)) : NONE;
}

static void pack_member(struct buffer *bytes, enum field_kind kind, const void *member, uint64_t *above,
                        struct shared_texts *texts)
{
    if (kind == FIELD_IDS) {
        const struct ids *ids = member;
        pack_varint(bytes, ids->n);
        EACH (id, *ids)
            pack_number(bytes, *id, above);
    } else if (kind == FIELD_TEXT || kind == FIELD_SHARED_TEXT) {
        pack_number(bytes, share_text(texts, *(const char *const *)member), above);
    } else {
        pack_number(bytes, *(const int64_t *)member, above);
    }
}

static inline void unpack_member(struct unpacker *bytes, enum field_kind kind, void *member, uint64_t *above,
                                 const struct shared_texts *texts, struct arena *arena)
{
    if (kind == FIELD_IDS) {
        size_t count = unpack_count(bytes, bytes->rest.n);
        int64_t *ids = count ? arena_alloc(arena, count, sizeof *ids) : NULL;
        for (size_t i = 0; i < count; i++)
            ids[i] = unpack_number(bytes, above);
        *(struct ids *)member = (struct ids){ids, count};
    } else if (kind == FIELD_TEXT || kind == FIELD_SHARED_TEXT) {
        uint64_t place = (uint64_t)unpack_number(bytes, above);

        *(const char **)member = place < texts->all.n ? texts->all.at[place] : NULL;
    } else {
        *(int64_t *)member = unpack_number(bytes, above);
    }
}

static void pack_table(struct buffer *bytes, const struct record *record, const struct run *run,
                       struct shared_texts *texts)
{
    field_vec fields = record_fields(record);
    uint64_t *above = xcalloc(fields.n, sizeof *above);
    struct any_vec items = record_items(record, run);
    pack_varint(bytes, items.n);
    for (size_t item = 0; item < items.n; item++)
        for (size_t i = 0; i < fields.n; i++)
            pack_member(bytes, fields.at[i].kind, items.at + item * record->item_size + fields.at[i].offset, &above[i],
                        texts);
    free(above);
    vec_free(&fields);
}

static void unpack_table(struct unpacker *bytes, const struct record *record, struct run *run,
                         const struct shared_texts *texts, struct arena *arena)
{
    field_vec fields = record_fields(record);
    uint64_t *above = xcalloc(fields.n, sizeof *above);
    size_t count = unpack_count(bytes, bytes->rest.n / fields.n);
    struct any_vec items = {xcalloc(count, record->item_size), count, count};
    for (size_t item = 0; item < count; item++)
        for (size_t i = 0; i < fields.n; i++)
            unpack_member(bytes, fields.at[i].kind, items.at + item * record->item_size + fields.at[i].offset,
                          &above[i], texts, arena);
    record_set_items(record, run, items);
    free(above);
    vec_free(&fields);
}

static void patch_length(struct buffer *bytes, size_t at, size_t length)
{
    uint64_t word = little_endian(length);
    memcpy(bytes->at + at, &word, sizeof word);
}

static size_t begin_part(struct buffer *bytes)
{
    buffer_add(bytes, (const char *)&(uint64_t){0}, sizeof(uint64_t));
    return bytes->n;
}

void image_pack(const struct run *run, struct buffer *bytes)
{
    struct shared_texts texts = {0};
    for (size_t i = 0; i <= all_record_count; i++) {
        size_t start = begin_part(bytes);
        if (i < all_record_count)
            pack_table(bytes, &fact_records[i], run, &texts);
        for (size_t text = 0; i == all_record_count && text < texts.all.n; text++)
            pack_text(bytes, texts.all.at[text]);
        patch_length(bytes, start - sizeof(uint64_t), bytes->n - start);
    }
    shared_texts_free(&texts);
}

static struct image_recall *new_recall(struct run *run)
{
    struct image_recall *recall = xcalloc(1, sizeof *recall);
    recall->run = run;
    return recall;
}

/* Finds the tables, and reads the texts. */
static void open_image(struct image_recall *recall, struct unpacker bytes)
{
    assert(!recall->run->jobs.n && all_record_count < COUNT(recall->parts));
    for (size_t i = 0; !bytes.damaged && i <= all_record_count; i++) {
        uint64_t length = bytes.rest.n >= sizeof length ? load_word((const unsigned char *)bytes.rest.at) : UINT64_MAX;
        bytes.damaged = length == UINT64_MAX || length > bytes.rest.n - sizeof length;
        if (!bytes.damaged) {
            recall->parts[i].rest = (struct slice){bytes.rest.at + sizeof length, length};
            bytes.rest = slice_from(bytes.rest, sizeof length + length);
        }
    }
    recall->found = unpacked_whole(&bytes);
    for (struct unpacker *texts = &recall->parts[all_record_count]; recall->found && texts->rest.n;)
        vec_push(&recall->texts.all, run_keep_text(recall->run, unpack_text(texts)));
}

/* Two threads may do this at once. Each takes the next table that is left. */
static void unpack_tables(struct image_recall *recall, struct arena *arena)
{
    for (size_t i = 0; recall->found && (i = recall->next_table++) < all_record_count;)
        unpack_table(&recall->parts[i], &fact_records[i], recall->run, &recall->texts, arena);
}

bool image_unpack(struct run *run, struct unpacker bytes)
{
    struct image_recall *recall = new_recall(run);
    open_image(recall, bytes);
    return image_end_recall(recall);
}

void image_keep(struct store *store, const struct run *run)
{
    size_t rows = 0;
    for (size_t i = 0; i < all_record_count; i++)
        rows += record_items(&fact_records[i], run).n;
    if (rows < LEAST_ROWS)
        return;
    struct buffer bytes = {0};
    image_pack(run, &bytes);
    shortcut_keep(store, (struct shortcut){SHORTCUT_IMAGE, &run->info}, &bytes);
}

static void *unpack_recalled(void *context)
{
    struct image_recall *recall = context;
    unpack_tables(recall, &recall->arena);
    return NULL;
}

struct image_recall *image_begin_recall(struct store *store, struct run *run)
{
    struct image_recall *recall = new_recall(run);
    open_image(recall, shortcut_recall(store, (struct shortcut){SHORTCUT_IMAGE, &run->info}, &recall->kept));
    recall->started = recall->found && thread_start(&recall->thread, unpack_recalled, recall);
    return recall;
}

bool image_end_recall(struct image_recall *recall)
{
    struct run *run = recall->run;
    unpack_tables(recall, &run->arena);
    if (recall->started)
        pthread_join(recall->thread, NULL);
    arena_absorb(&run->arena, &recall->arena);
    EACH_OF (part, recall->parts)
        recall->found &= unpacked_whole(part);
    for (size_t i = 0; !recall->found && i < all_record_count; i++) {
        free(record_items(&fact_records[i], run).at);
        record_set_items(&fact_records[i], run, (struct any_vec){0});
    }
    shared_texts_free(&recall->texts);
    vec_free(&recall->kept);
    bool found = recall->found;
    free(recall);
    return found;
}
