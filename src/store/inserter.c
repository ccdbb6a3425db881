#include "store/inserter.h"

#include <assert.h>

static bool prepare(struct inserter *inserter, struct prepared_insert *insert, size_t rows, struct error *err)
{
    /* OR FAIL spares SQLite a journal for each statement; any failure rolls the whole transaction back anyway. */
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT OR FAIL INTO %s (key, ", inserter->table);
    add_column_names(&sql, &inserter->fields);
    for (size_t row = 0; row < rows; row++) {
        buffer_put(&sql, row ? "), (?" : ") VALUES (?");
        buffer_repeat(&sql, ", ?", (int)inserter->fields.n);
    }
    buffer_put(&sql, ")");
    insert->statement = db_prepare(inserter->store, err, sql.at, "");
    vec_free(&sql);
    size_t count = 1 + rows * (1 + inserter->fields.n);
    insert->numbers = xresize(insert->numbers, count, sizeof *insert->numbers);
    for (size_t i = 0; i < count; i++)
        insert->numbers[i] = NONE;
    return insert->statement != NULL;
}

static void bind_row(struct inserter *inserter, struct prepared_insert *insert, int position, const char *item)
{
    EACH (field, inserter->fields) {
        const void *member = item + field->offset;
        if (field->kind == FIELD_NUMBER || field->kind == FIELD_SHARED_TEXT) {
            int64_t number = field->kind == FIELD_NUMBER ? *(const int64_t *)member
                                                         : share_text(inserter->shared, *(const char *const *)member);
            if (number != insert->numbers[position])
                db_bind_number(insert->statement, position, number);
            insert->numbers[position] = number;
        } else {
            bind_field(insert->statement, position, field, item);
        }
        position++;
    }
}

bool insert_items(struct inserter *inserter, int64_t key, const void *items, size_t count, struct error *err)
{
    assert(db_in_transaction(inserter->store));
    for (size_t done = 0; done < count;) {
        size_t rows = count - done >= ROWS_PER_STATEMENT ? ROWS_PER_STATEMENT : 1;
        struct prepared_insert *insert = &inserter->statements[rows > 1];
        if (!insert->statement && !prepare(inserter, insert, rows, err))
            return false;
        for (size_t row = 0; row < rows; row++, done++) {
            int position = (int)(1 + row * (1 + inserter->fields.n));
            const void *item = (const char *)items + done * inserter->item_size;
            sqlite3_bind_int64(insert->statement, position,
                               key + (inserter->has_places ? *(const int64_t *)item : (int64_t)done));
            bind_row(inserter, insert, position + 1, item);
        }
        if (!db_execute(inserter->store, insert->statement, err))
            return false;
    }
    return true;
}

void inserter_free(struct inserter *inserter)
{
    EACH_OF (insert, inserter->statements) {
        sqlite3_finalize(insert->statement);
        free(insert->numbers);
    }
    vec_free(&inserter->fields);
}

bool insert_all(struct inserter inserter, int64_t key, const void *items, size_t count, const struct progress *progress,
                struct error *err)
{
    enum { ITEMS_PER_TRANSACTION = 16384 };
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += ITEMS_PER_TRANSACTION) {
        ok = (progress_step(progress, "Saving the run", (int64_t)done, (int64_t)count) || fail_cancelled(err)) &&
             db_begin(inserter.store, err) &&
             insert_items(&inserter, key + (inserter.has_places ? 0 : (int64_t)done),
                          (const char *)items + done * inserter.item_size, MIN(count - done, ITEMS_PER_TRANSACTION),
                          err);
        ok = db_end(inserter.store, ok, err);
    }
    inserter_free(&inserter);
    return ok;
}
