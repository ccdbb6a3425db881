/* Listing, loading, naming and forgetting stored runs. */
#include "store/image.h"
#include "store/records.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define LOADING "Loading the run"

/* Calls for `filter` to bind one number. Columns 0 to 3 are the run's own, and the import's follow. */
static sqlite3_stmt *select_infos(struct store *store, const field_vec *fields, const char *filter, int64_t value,
                                  struct error *err)
{
    struct buffer sql = {0};
    buffer_put(&sql, "SELECT run.id, label, note, import.id, ");
    add_column_names(&sql, fields);
    buffer_printf(&sql, " FROM run JOIN import ON import.id = run.import WHERE %s ORDER BY start_ms DESC, run.id DESC",
                  filter);
    sqlite3_stmt *statement = db_prepare(store, err, sql.at, "i", value);
    vec_free(&sql);
    return statement;
}

static struct run_info read_info(sqlite3_stmt *row, const field_vec *fields, struct run *owner)
{
    struct run_info info = {
        .id = db_column_number(row, 0),
        .label = run_keep_text(owner, db_column_text(row, 1)),
        .note = run_keep_text(owner, db_column_text(row, 2)),
    };
    read_fields(row, 4, fields, &info, owner, &(struct shared_texts){0});
    return info;
}

bool store_list(struct store *store, struct run_list *list, struct error *err)
{
    *list = (struct run_list){.texts = run_new()};
    field_vec fields = record_fields(&info_record);
    sqlite3_stmt *row = select_infos(store, &fields, "run.id > ?", 0, err);
    bool ok = true;
    while (db_next(store, row, &ok, err))
        vec_push(&list->runs, read_info(row, &fields, list->texts));
    vec_free(&fields);
    return ok;
}

void run_list_free(struct run_list *list)
{
    vec_free(&list->runs);
    run_free(list->texts);
    list->texts = NULL;
}

int64_t store_find(struct store *store, const char *id_or_label)
{
    int64_t id = NONE;
    parse_integer(id_or_label, &id);
    return db_number(store, "SELECT id FROM run WHERE id = ? OR label = ?", "it", id, id_or_label);
}

static bool fail_damaged(struct store *store, const struct run *run, struct error *err)
{
    return fail(err, "run %s is damaged in the store %s; forget it and open its log again", ID(run->info.id),
                store->path);
}

static bool load_texts(struct store *store, int64_t import, struct run *run, struct shared_texts *shared,
                       struct error *err)
{
    sqlite3_stmt *row = db_prepare(store, err, "SELECT text FROM text WHERE key >= ? AND key < ? ORDER BY key", "ii",
                                   import, import + KEYS_PER_IMPORT);
    bool ok = true;
    while (db_next(store, row, &ok, err))
        vec_push(&shared->all, run_keep_text(run, db_column_text(row, 0)));
    return ok;
}

static bool load_facts(struct store *store, const struct record *record, int64_t import, struct run *run,
                       const struct shared_texts *shared, struct error *err)
{
    field_vec fields = record_fields(record);
    struct buffer sql = {0};
    buffer_put(&sql, "SELECT ");
    add_column_names(&sql, &fields);
    buffer_printf(&sql, " FROM %s WHERE key >= ? AND key < ? ORDER BY key", record->table);
    sqlite3_stmt *row = db_prepare(store, err, sql.at, "ii", import, import + KEYS_PER_IMPORT);
    struct any_vec items = record_items(record, run);
    bool ok = true;
    for (size_t i = 0; db_next(store, row, &ok, err); i++) {
        items.at = grow_array(items.at, &items.room, ++items.n, record->item_size);
        memset(items.at + i * record->item_size, 0, record->item_size);
        ok = read_fields(row, 0, &fields, items.at + i * record->item_size, run, shared) ||
             fail_damaged(store, run, err);
    }
    record_set_items(record, run, items);
    vec_free(&sql);
    vec_free(&fields);
    return ok;
}

static bool load_rows(struct store *store, int64_t import, struct run *run, struct pace *pace, struct error *err)
{
    struct shared_texts shared = {0};
    bool ok = load_texts(store, import, run, &shared, err);
    for (size_t i = 0; ok && i < fact_record_count && pace_step(pace, LOADING, i, fact_record_count); i++)
        ok = load_facts(store, &fact_records[i], import, run, &shared, err);
    shared_texts_free(&shared);
    return ok;
}

static bool load_tasks(struct store *store, int64_t import, struct run *run, struct pace *pace, struct error *err)
{
    sqlite3_stmt *row = db_prepare(store, err, "SELECT key, tasks FROM packed_tasks WHERE key >= ? AND key < ?", "ii",
                                   import, import + (int64_t)run->stages.n);
    bool ok = true;
    while (db_next(store, row, &ok, err)) {
        size_t stage = (size_t)(db_column_number(row, 0) - import);
        ok = (pace_step(pace, LOADING, stage, run->stages.n) || fail_cancelled(err)) &&
             (tasks_unpack(&run->stages.at[stage].tasks, db_column_bytes(row, 1)) || fail_damaged(store, run, err));
    }
    return ok;
}

static bool within(int64_t first, int64_t count, size_t total)
{
    return first >= 0 && count >= 0 && (uint64_t)first + (uint64_t)count <= total;
}

/* The rest of the program follows these indices without checking them. */
static bool is_consistent(const struct run *run)
{
    bool ok = true;
    EACH (query, run->queries)
        ok &= within(query->plan, query->plan_size, run->nodes.n) &&
              within(query->first_plan, query->first_plan_size, run->nodes.n);
    EACH (node, run->nodes) {
        int64_t index = node - run->nodes.at;
        ok &= node->name && node->text && node->size > 0 && within(index, node->size, run->nodes.n) &&
              within(node->metric, node->metric_count, run->metrics.n) &&
              (!known(node->parent) || within(node->parent, 1, (size_t)index));
    }
    EACH (metric, run->metrics)
        ok &= metric->name && within(metric->node, 1, run->nodes.n);
    EACH (executor, run->executors)
        ok &= executor->id && executor->task_cpus > 0;
    EACH (setting, run->settings)
        ok &= setting->key && setting->value;
    return ok;
}

struct run *store_load(struct store *store, int64_t id, const struct progress *progress, struct error *err)
{
    /* One transaction, so that another sparktop cannot forget the run halfway through. */
    bool ok = db_script(store, "BEGIN", err);
    struct run *run = run_new();
    field_vec fields = record_fields(&info_record);
    int64_t import = NONE;
    for (sqlite3_stmt *row = select_infos(store, &fields, "run.id = ?", id, err); db_next(store, row, &ok, err);) {
        run->info = read_info(row, &fields, run);
        import = db_column_number(row, 3);
    }
    vec_free(&fields);
    ok = ok && (known(import) || fail(err, "there is no run %s in the store; `sparktop runs` lists them", ID(id)));
    struct pace pace = {progress};
    bool has_image = ok && pace_step(&pace, LOADING, 0, run_weight(&run->info)) && image_recall(store, run);
    ok = ok && (has_image || load_rows(store, import, run, &pace, err)) && load_settings(store, import, run, err) &&
         load_tasks(store, import, run, &pace, err) && (!pace.stopped || fail_cancelled(err));
    if (!db_end(store, ok && (is_consistent(run) || fail_damaged(store, run, err)), err)) {
        run_free(run);
        return NULL;
    }
    if (!has_image)
        image_keep(store, run);
    run_index(run);
    return run;
}

bool store_label(struct store *store, int64_t id, const char *label, struct error *err)
{
    int64_t number = 0;
    if (parse_integer(label, &number) || *label == '-')
        return fail(err, "a label cannot be a number or start with a dash: it would read as an id or a flag");
    int64_t holder = store_find(store, label);
    if (known(holder) && holder != id)
        return fail(err, "run %s already has the label %s", ID(holder), label);
    return db_run(store, err, "UPDATE run SET label = ? WHERE id = ?", "ti", or_else(label, NULL), id);
}

bool store_note(struct store *store, int64_t id, const char *note, struct error *err)
{
    return db_run(store, err, "UPDATE run SET note = ? WHERE id = ?", "ti", or_else(note, NULL), id);
}

const char *host_name(char *buffer, size_t size)
{
    memset(buffer, 0, size);
    gethostname(buffer, size - 1);
    return buffer;
}

static bool delete_keys(struct store *store, const char *table, int64_t import, struct error *err)
{
    char *sql = xprintf("DELETE FROM %s WHERE key >= ? AND key < ?", table);
    bool ok = db_run(store, err, sql, "ii", import, import + KEYS_PER_IMPORT);
    free(sql);
    return ok;
}

static bool delete_facts(struct store *store, int64_t import, struct error *err)
{
    static const char *const tables[] = {"task", "packed_tasks", "text"};
    bool ok = delete_settings(store, import, err);
    EACH_OF (table, tables)
        ok = ok && delete_keys(store, *table, import, err);
    for (size_t i = 0; ok && i < fact_record_count; i++)
        ok = delete_keys(store, fact_records[i].table, import, err);
    return ok;
}

static bool delete_import(struct store *store, int64_t import, int64_t pid, struct error *err)
{
    /* Since it was listed, another sparktop may have swept it and given its id to a new import. */
    bool ok = db_begin(store, err) &&
              db_run(store, err, "DELETE FROM import WHERE id = ? AND pid IS ? AND id NOT IN (SELECT import FROM run)",
                     "ii", import, pid);
    return db_end(store, ok && (!sqlite3_changes(store->db) || delete_facts(store, import, err)), err);
}

bool db_sweep(struct store *store, struct error *err)
{
    /* A process on another machine that shares the home folder cannot be asked, so it is given a day. */
    char host[256];
    sqlite3_stmt *row = db_prepare(store, err,
                                   "SELECT id, pid, host = ?, imported_ms < (strftime('%s') - 86400) * 1000 "
                                   "FROM import WHERE id NOT IN (SELECT import FROM run)",
                                   "t", host_name(host, sizeof host));
    int_vec dead = {0};
    bool ok = true;
    while (db_next(store, row, &ok, err)) {
        int64_t pid = db_column_number(row, 1);
        bool here = db_column_number(row, 2) == 1;
        if (!known(pid) || (here ? kill((pid_t)pid, 0) != 0 && errno == ESRCH : db_column_number(row, 3) == 1)) {
            vec_push(&dead, db_column_number(row, 0));
            vec_push(&dead, pid);
        }
    }
    for (size_t i = 0; ok && i < dead.n; i += 2)
        ok = delete_import(store, dead.at[i], dead.at[i + 1], err);
    ok = ok && (!dead.n || db_script(store, "PRAGMA incremental_vacuum", err));
    vec_free(&dead);
    return ok;
}

static int forgetting_stops(void *pace)
{
    return !pace_step(pace, "Forgetting", 0, 0);
}

bool store_forget(struct store *store, int64_t id, const struct progress *progress, struct error *err)
{
    enum { STEPS_PER_REPORT = 4096 };
    struct pace pace = {progress};
    bool ok = db_begin(store, err);
    int64_t import = db_number(store, "SELECT import FROM run WHERE id = ?", "i", id);
    sqlite3_progress_handler(store->db, STEPS_PER_REPORT, forgetting_stops, &pace);
    ok = ok &&
         (!known(import) || (db_run(store, err, "DELETE FROM run WHERE id = ?", "i", id) &&
                             db_run(store, err, "DELETE FROM import WHERE id = ?", "i", import) &&
                             delete_facts(store, import, err) && db_script(store, "PRAGMA incremental_vacuum", err)));
    sqlite3_progress_handler(store->db, 0, NULL, NULL);
    return db_end(store, pace.stopped ? fail_cancelled(err) : ok, err) &&
           db_script(store, "PRAGMA wal_checkpoint(TRUNCATE)", err);
}
