#include "store/pieces.h"

#include <assert.h>

enum { MOST_FIELDS = 24 };

/* The last of each number. */
struct above {
    uint64_t fields[MOST_FIELDS], totals[TASK_FIELD_COUNT];
};

static inline void pack_number(struct buffer *bytes, int64_t number, uint64_t *above)
{
    pack_varint(bytes, known(number) ? zigzag((uint64_t)number - *above) + 1 : 0);
    *above = known(number) ? (uint64_t)number : *above;
}

static inline int64_t unpack_number(struct unpacker *bytes, uint64_t *above)
{
    uint64_t code = unpack_varint(bytes);
    return code ? (int64_t)(*above += unzigzag(code - 1)) : NONE;
}

static inline void pack_member(struct buffer *bytes, enum field_kind kind, const void *member, uint64_t *above)
{
    if (kind == FIELD_IDS) {
        const struct ids *ids = member;
        pack_varint(bytes, ids->n);
        EACH (id, *ids)
            pack_number(bytes, *id, above);
    } else if (kind == FIELD_TEXT || kind == FIELD_SHARED_TEXT) {
        const char *text = *(const char *const *)member;
        pack_number(bytes, text ? (int64_t)text_place(text) : NONE, above);
    } else {
        pack_number(bytes, kind == FIELD_SMALL ? *(const int32_t *)member : *(const int64_t *)member, above);
    }
}

static inline void unpack_member(struct unpacker *bytes, enum field_kind kind, void *member, uint64_t *above,
                                 struct words texts, struct arena *arena)
{
    if (kind == FIELD_IDS) {
        size_t count = unpack_count(bytes, bytes->rest.n);
        int64_t *ids = count ? arena_alloc(arena, count, sizeof *ids) : NULL;
        for (size_t i = 0; i < count; i++)
            ids[i] = unpack_number(bytes, above);
        *(struct ids *)member = (struct ids){ids, count};
        return;
    }
    int64_t number = unpack_number(bytes, above);
    if (kind == FIELD_TEXT || kind == FIELD_SHARED_TEXT)
        *(const char **)member = (uint64_t)number < texts.n ? texts.at[number] : NULL;
    else if (kind == FIELD_SMALL)
        *(int32_t *)member = (int32_t)number;
    else
        *(int64_t *)member = number;
}

void pack_items(struct buffer *bytes, const struct record *record, struct any_vec items)
{
    assert(record->field_count <= MOST_FIELDS);
    struct above above = {0};
    for (char *item = items.at; item < items.at + items.n * record->item_size; item += record->item_size) {
        for (size_t i = 0; i < record->field_count; i++)
            pack_member(bytes, record->fields[i].kind, item + record->fields[i].offset, &above.fields[i]);
        if (!record->totals_offset)
            continue;
        const struct totals *totals = *record_kept_totals(record, item);
        pack_varint(bytes, totals != NULL);
        for (size_t i = 0; totals && i < COUNT(totals->sum); i++)
            pack_number(bytes, totals->sum[i], &above.totals[i]);
    }
}

void unpack_items(struct unpacker *bytes, const struct record *record, struct any_vec items, struct words texts,
                  struct arena *arena)
{
    struct above above = {0};
    for (char *item = items.at; item < items.at + items.n * record->item_size; item += record->item_size) {
        for (size_t i = 0; i < record->field_count; i++)
            unpack_member(bytes, record->fields[i].kind, item + record->fields[i].offset, &above.fields[i], texts,
                          arena);
        if (!record->totals_offset || !unpack_varint(bytes))
            continue;
        struct totals totals;
        for (size_t i = 0; i < COUNT(totals.sum); i++)
            totals.sum[i] = unpack_number(bytes, &above.totals[i]);
        *record_kept_totals(record, item) = totals_copy(totals);
    }
}
