#include "store/shortcuts.h"

#include "base/assets.h"
#include "store/db.h"

#include <lz4.h>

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

/* As kept, they are their length and then an LZ4 block. Compressing a byte costs less than writing it. */
enum { MOST_EXPANSION = 256 };

struct unpacker shortcut_recall(struct store *store, struct shortcut shortcut, struct buffer *kept)
{
    sqlite3_stmt *row = prepare(store, "SELECT bytes FROM shortcut WHERE run = ? AND kind = ? AND key = ?", shortcut);
    struct unpacker stored = {row && sqlite3_step(row) == SQLITE_ROW ? db_column_bytes(row, 0) : (struct slice){0}};
    size_t size = unpack_count(&stored, MIN(stored.rest.n * MOST_EXPANSION, LZ4_MAX_INPUT_SIZE));
    vec_reserve(kept, size);
    int length = size ? LZ4_decompress_safe(stored.rest.at, kept->at, (int)stored.rest.n, (int)size) : 0;
    kept->n = (size_t)MAX(length, 0);
    sqlite3_finalize(row);
    return unpack_sealed((struct slice){kept->at, kept->n});
}

void shortcut_compress(struct buffer *bytes)
{
    struct buffer stored = {0};
    pack_seal(bytes);
    pack_varint(&stored, bytes->n);
    int room = bytes->n <= LZ4_MAX_INPUT_SIZE ? LZ4_compressBound((int)bytes->n) : 0;
    vec_reserve(&stored, stored.n + (size_t)room);
    stored.n += (size_t)LZ4_compress_default(bytes->at, stored.at + stored.n, room ? (int)bytes->n : 0, room);
    vec_free(bytes);
    *bytes = (struct buffer){xresize(stored.at, stored.n, 1), stored.n, stored.n};
}

bool shortcut_keep(struct store *store, struct shortcut shortcut, struct buffer *bytes)
{
    sqlite3_stmt *statement = prepare(store, "REPLACE INTO shortcut VALUES (?, ?, ?, ?)", shortcut);
    sqlite3_busy_timeout(store->db, 0);
    bool kept = statement && sqlite3_bind_blob64(statement, 4, bytes->at, bytes->n, SQLITE_STATIC) == SQLITE_OK &&
                db_execute(store, statement, &(struct error){0});
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    sqlite3_finalize(statement);
    vec_free(bytes);
    return kept;
}
