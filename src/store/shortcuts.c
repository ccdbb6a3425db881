#include "store/shortcuts.h"

#include "base/assets.h"
#include "store/db.h"

int64_t shortcut_version(const struct run_info *run, uint64_t variant)
{
    const int64_t reading[] = {run->text_hash, run->line_count, run->damaged_blocks, run->missing_parts,
                               run->cut_off,   run->compacted,  run->exit_code};
    uint64_t key = hash_pair(hash_string(source_checksum), variant);
    EACH_OF (number, reading)
        key = hash_pair(key, (uint64_t)*number);
    return (int64_t)key;
}

static sqlite3_stmt *prepare(struct store *store, const char *sql, struct shortcut shortcut)
{
    struct error ignored;
    return db_prepare(store, &ignored, sql, "iii", shortcut.run->id, (int64_t)shortcut.kind,
                      shortcut_version(shortcut.run, 0));
}

struct unpacker shortcut_recall(struct store *store, struct shortcut shortcut, struct buffer *kept)
{
    sqlite3_stmt *row = prepare(store, "SELECT rowid FROM shortcut WHERE run = ? AND kind = ? AND key = ?", shortcut);
    sqlite3_blob *blob = NULL;
    kept->n = 0;
    /* As a blob, since a column would be copied twice. */
    if (row && sqlite3_step(row) == SQLITE_ROW &&
        sqlite3_blob_open(store->db, "main", "shortcut", "bytes", db_column_number(row, 0), 0, &blob) == SQLITE_OK) {
        int size = sqlite3_blob_bytes(blob);
        vec_reserve(kept, (size_t)size);
        kept->n = sqlite3_blob_read(blob, kept->at, size, 0) == SQLITE_OK ? (size_t)size : 0;
    }
    sqlite3_blob_close(blob);
    sqlite3_finalize(row);
    return unpack_sealed((struct slice){kept->at, kept->n});
}

bool shortcut_keep(struct store *store, struct shortcut shortcut, struct buffer *bytes)
{
    pack_seal(bytes);
    sqlite3_stmt *statement = prepare(store, "REPLACE INTO shortcut VALUES (?, ?, ?, ?)", shortcut);
    sqlite3_busy_timeout(store->db, 0);
    bool kept = statement && sqlite3_bind_blob64(statement, 4, bytes->at, bytes->n, SQLITE_STATIC) == SQLITE_OK &&
                db_execute(store, statement, &(struct error){0});
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    sqlite3_finalize(statement);
    vec_free(bytes);
    return kept;
}
