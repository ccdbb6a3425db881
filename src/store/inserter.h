/* inserter.h - adding structs to one table, many rows to a statement, which is twice as fast as one at a time. */
#pragma once

#include "store/records.h"

enum { ROWS_PER_STATEMENT = 16 };

/* Set the members before `statements`, and zero the rest. */
struct inserter {
    struct store *store;
    const char *table;
    field_vec fields; /* taken over */
    size_t item_size;
    struct shared_texts *shared;
    bool has_places; /* an item starts with the number to add to the key, in place of its position */
    struct prepared_insert {
        sqlite3_stmt *statement;
        int64_t *numbers; /* what each parameter is bound to: most need no binding from one use to the next */
    } statements[2];      /* for one row, and for many */
};

/* The rows get keys from `key` up. Call it inside a transaction. */
bool insert_items(struct inserter *inserter, int64_t key, const void *items, size_t count, struct error *err);
void inserter_free(struct inserter *inserter);

/* The same in transactions of its own, so that no other sparktop waits long. Frees the inserter. */
bool insert_all(struct inserter inserter, int64_t key, const void *items, size_t count, const struct progress *progress,
                struct error *err);
