/* A cluster's runs repeat a thousand Hadoop settings and classpath entries, which would be most of a small run.
 * So each section of a set is kept once in the store, under the hash of its contents. */
#include "store/records.h"

/* Advances `*end` over the settings of one set and section. */
static int64_t hash_of_list(const struct run *run, const struct setting **end)
{
    uint64_t hash = 0;
    for (const struct setting *first = *end; *end < run->settings.at + run->settings.n && (*end)->set == first->set &&
                                             text_is((*end)->section, first->section);
         ++*end)
        hash = hash_pair(hash_pair(hash, hash_string((*end)->key)), hash_string((*end)->value));
    return (int64_t)(hash >> 1);
}

bool save_settings(struct store *store, int64_t import, const struct run *run, struct error *err)
{
    sqlite3_stmt *insert = db_prepare(store, err, "INSERT INTO setting VALUES (?, ?, ?, ?)", "");
    bool ok = insert != NULL;
    const struct setting *end = run->settings.at;
    for (int64_t key = import; ok && end && end < run->settings.at + run->settings.n; key++) {
        const struct setting *first = end;
        int64_t list = hash_of_list(run, &end);
        bool is_new = !known(db_number(store, "SELECT 1 FROM setting WHERE list = ?", "i", list));
        ok = db_run(store, err, "INSERT INTO setting_list VALUES (?, ?, ?, ?)", "iiti", key, first->set, first->section,
                    list);
        for (const struct setting *setting = first; ok && is_new && setting < end; setting++) {
            sqlite3_bind_int64(insert, 1, list);
            sqlite3_bind_int64(insert, 2, setting - first);
            sqlite3_bind_text(insert, 3, setting->key, -1, SQLITE_STATIC);
            sqlite3_bind_text(insert, 4, setting->value, -1, SQLITE_STATIC);
            ok = db_execute(store, insert, err);
        }
    }
    sqlite3_finalize(insert);
    return ok;
}

bool load_settings(struct store *store, int64_t import, struct run *run, struct error *err)
{
    sqlite3_stmt *row =
        db_prepare(store, err,
                   "SELECT setting_set, section, name, value FROM setting_list JOIN setting USING (list) "
                   "WHERE key >= ? AND key < ? ORDER BY key, position",
                   "ii", import, import + KEYS_PER_IMPORT);
    bool ok = true;
    while (db_next(store, row, &ok, err))
        vec_push(&run->settings, (struct setting){db_column_number(row, 0), run_keep_text(run, db_column_text(row, 1)),
                                                  run_keep_text(run, db_column_text(row, 2)),
                                                  run_keep_text(run, db_column_text(row, 3))});
    return ok;
}

bool delete_settings(struct store *store, int64_t import, struct error *err)
{
    return db_run(store, err,
                  "DELETE FROM setting WHERE list IN (SELECT list FROM setting_list WHERE key >= ?1 AND key < ?2 "
                  "EXCEPT SELECT list FROM setting_list WHERE key < ?1 OR key >= ?2)",
                  "ii", import, import + KEYS_PER_IMPORT) &&
           db_run(store, err, "DELETE FROM setting_list WHERE key >= ? AND key < ?", "ii", import,
                  import + KEYS_PER_IMPORT);
}
