/* inserter.h - adding structs to one table, many rows to a statement, which is twice as fast as one at a time. */
#pragma once

#include "store/records.h"

enum { ROWS_PER_STATEMENT = 16 };

struct inserter {
    struct store *store;
    struct record record;
    field_vec total_fields;
    struct shared_texts *shared;
    struct buffer lists[ROWS_PER_STATEMENT][2]; /* the texts that a row's lists of ids are bound to */
    bool has_places; /* an item starts with the number to add to the key, in place of its position */
    struct prepared_insert {
        sqlite3_stmt *statement;
        int64_t *numbers; /* what each parameter is bound to: most need no binding from one use to the next */
    } statements[2];      /* for one row, and for many */
};

/* `shared` may be NULL for a record with no shared text. */
struct inserter inserter_of(struct store *store, const struct record *record, struct shared_texts *shared);

/* The rows get keys from `key` up. Call it inside a transaction. */
bool insert_items(struct inserter *inserter, int64_t key, const void *items, size_t count, struct error *err);
void inserter_free(struct inserter *inserter);

/* The same in transactions of its own, so that no other sparktop waits long. Frees the inserter. */
bool insert_all(struct inserter inserter, int64_t key, const void *items, size_t count, const struct progress *progress,
                struct error *err);
