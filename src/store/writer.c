#include "store/writer.h"

#include "store/records.h"

#include <unistd.h>

enum { TASKS_PER_STATEMENT = 16, TASK_COLUMNS = TASK_FIELD_COUNT + 2, TASKS_PER_TRANSACTION = 1024 };

/* A stored run of the same application, of which this log may be a longer copy. */
struct earlier {
    int64_t run_id, line_count, text_hash;
};

struct task_row {
    size_t stage, row;
};

struct writer {
    struct store *store;
    int64_t import; /* NONE until the first write */
    int64_t next_task_key;
    int64_t tasks_written;
    int_vec rows_written; /* for each stage */
    sqlite3_stmt *insert_one, *insert_many;
    VEC(struct earlier) earlier;
    bool looked_for_earlier;
    int64_t continued_id; /* the stored run that this one has proved to start with, or NONE */
};

struct writer *writer_new(struct store *store)
{
    struct writer *writer = xcalloc(1, sizeof *writer);
    writer->store = store;
    writer->import = writer->continued_id = NONE;
    return writer;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    sqlite3_finalize(writer->insert_one);
    sqlite3_finalize(writer->insert_many);
    /* If this fails, the next sparktop to open the store finds this process gone, and sweeps. */
    struct error ignored;
    if (known(writer->import) &&
        db_run(writer->store, &ignored, "UPDATE import SET pid = NULL WHERE id = ? AND pid = ?", "ii", writer->import,
               (int64_t)getpid()))
        db_sweep(writer->store, &ignored);
    vec_free(&writer->rows_written);
    vec_free(&writer->earlier);
    free(writer);
}

#define SAME_APPLICATION                                                                                               \
    " FROM run JOIN import ON import.id = run.import WHERE app_id IS ? AND app_attempt IS ? AND start_ms IS ?"

void writer_watch(struct writer *writer, const struct run *run)
{
    const struct run_info *info = &run->info;
    if (info->has_start && !writer->looked_for_earlier) {
        /* On an error the log is merely stored as a run of its own. */
        struct error ignored;
        bool ok = true;
        sqlite3_stmt *row = db_prepare(writer->store, &ignored, "SELECT run.id, line_count, text_hash" SAME_APPLICATION,
                                       "tti", info->app_id, info->app_attempt, info->start_ms);
        while (db_next(writer->store, row, &ok, &ignored))
            vec_push(&writer->earlier,
                     (struct earlier){db_column_number(row, 0), db_column_number(row, 1), db_column_number(row, 2)});
        writer->looked_for_earlier = true;
    }
    EACH (earlier, writer->earlier)
        if (earlier->line_count == info->line_count && earlier->text_hash == info->text_hash)
            writer->continued_id = earlier->run_id;
}

void writer_continue(struct writer *writer, int64_t run_id)
{
    writer->continued_id = run_id;
}

/* "INSERT INTO table (first, columns) VALUES (?, ...), ..." */
static sqlite3_stmt *prepare_insert(struct store *store, const char *table, const char *first, const field_vec *fields,
                                    int rows, struct error *err)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO %s (%s, ", table, first);
    add_column_names(&sql, fields);
    for (int row = 0; row < rows; row++) {
        buffer_put(&sql, row ? "), (?" : ") VALUES (?");
        buffer_repeat(&sql, ", ?", (int)fields->n);
    }
    buffer_put(&sql, ")");
    sqlite3_stmt *statement = db_prepare(store, err, sql.at, "");
    vec_free(&sql);
    return statement;
}

static bool execute(struct store *store, sqlite3_stmt *statement, struct error *err)
{
    bool ok = sqlite3_step(statement) == SQLITE_DONE || db_fail(store, err);
    sqlite3_reset(statement);
    return ok;
}

static bool claim_import(struct writer *writer, struct error *err)
{
    struct store *store = writer->store;
    char host[256];
    if (!db_run(store, err,
                "INSERT INTO import (id, pid, host, importer, imported_ms) "
                "SELECT coalesce(max(id), 0) + ?, ?, ?, ?, strftime('%s') * 1000 FROM import",
                "iiti", KEYS_PER_IMPORT, (int64_t)getpid(), host_name(host, sizeof host), IMPORTER_VERSION))
        return false;
    writer->import = writer->next_task_key = sqlite3_last_insert_rowid(store->db);

    field_vec fields = {0};
    vec_push(&fields, (struct field){.column = "stage"});
    EACH_OF (field, task_fields)
        vec_push(&fields, (struct field){.column = field->key});
    writer->insert_one = prepare_insert(store, "task", "key", &fields, 1, err);
    writer->insert_many = prepare_insert(store, "task", "key", &fields, TASKS_PER_STATEMENT, err);
    vec_free(&fields);
    return writer->insert_one && writer->insert_many;
}

static bool begin(struct writer *writer, struct error *err)
{
    return db_begin(writer->store, err) && (known(writer->import) || claim_import(writer, err));
}

static bool insert_tasks(struct writer *writer, const struct run *run, const struct task_row *rows, size_t count,
                         struct error *err)
{
    sqlite3_stmt *statement = count == 1 ? writer->insert_one : writer->insert_many;
    int position = 1;
    for (size_t i = 0; i < count; i++) {
        struct task task = task_at(&run->stages.at[rows[i].stage].tasks, rows[i].row);
        sqlite3_bind_int64(statement, position++, writer->next_task_key++);
        sqlite3_bind_int64(statement, position++, (int64_t)rows[i].stage);
        EACH_OF (value, task.field)
            db_bind_number(statement, position++, *value);
    }
    return execute(writer->store, statement, err);
}

static bool write_new_tasks(struct writer *writer, const struct run *run, struct error *err)
{
    struct task_row rows[TASKS_PER_STATEMENT];
    size_t count = 0;
    bool ok = true;
    while (writer->rows_written.n < run->stages.n)
        vec_push(&writer->rows_written, 0);
    for (size_t stage = 0; stage < run->stages.n; stage++) {
        for (int64_t *row = &writer->rows_written.at[stage]; ok && (size_t)*row < run->stages.at[stage].tasks.n;
             ++*row) {
            rows[count++] = (struct task_row){stage, (size_t)*row};
            if (count == TASKS_PER_STATEMENT) {
                ok = insert_tasks(writer, run, rows, count, err);
                count = 0;
            }
        }
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = insert_tasks(writer, run, &rows[i], 1, err);
    writer->tasks_written = run->info.task_count;
    return ok;
}

bool writer_keep_up(struct writer *writer, const struct run *run, struct error *err)
{
    /* Finding the new tasks visits every stage, so a run of many stages waits for more of them. */
    if (run->info.task_count - writer->tasks_written < MAX(TASKS_PER_TRANSACTION, (int64_t)run->stages.n / 8))
        return true;
    return db_end(writer->store, begin(writer, err) && write_new_tasks(writer, run, err), err);
}

static bool write_facts(struct writer *writer, const struct record *record, const struct run *run, struct error *err)
{
    struct any_vec items = record_items(record, run);
    if (!items.n)
        return true;
    field_vec fields = record_fields(record);
    bool ok = begin(writer, err);
    sqlite3_stmt *statement = ok ? prepare_insert(writer->store, record->table, "key", &fields, 1, err) : NULL;
    ok = statement != NULL;
    for (size_t i = 0; ok && i < items.n; i++) {
        sqlite3_bind_int64(statement, 1, writer->import + (int64_t)i);
        bind_fields(statement, 2, &fields, items.at + i * record->item_size);
        ok = execute(writer->store, statement, err);
    }
    sqlite3_finalize(statement);
    vec_free(&fields);
    return db_end(writer->store, ok, err);
}

static bool write_info(struct writer *writer, const struct run_info *info, struct error *err)
{
    field_vec fields = record_fields(&info_record);
    struct buffer sql = {0};
    buffer_put(&sql, "UPDATE import SET pid = NULL");
    EACH (field, fields)
        buffer_printf(&sql, ", %s = ?", field->column);
    buffer_printf(&sql, " WHERE id = %s", ID(writer->import));
    sqlite3_stmt *statement = db_prepare(writer->store, err, sql.at, "");
    if (statement)
        bind_fields(statement, 1, &fields, info);
    bool ok = statement && execute(writer->store, statement, err);
    sqlite3_finalize(statement);
    vec_free(&sql);
    vec_free(&fields);
    return ok;
}

static int64_t run_with_same_text(struct writer *writer, const struct run_info *info, int64_t least_importer)
{
    return db_number(
        writer->store, "SELECT run.id" SAME_APPLICATION " AND text_bytes = ? AND text_hash = ? AND importer >= ?",
        "ttiiii", info->app_id, info->app_attempt, info->start_ms, info->text_bytes, info->text_hash, least_importer);
}

/* Points the run that this one continues at the new import, or else makes a new run. */
static bool attach(struct writer *writer, struct run_info *info, struct error *err)
{
    struct store *store = writer->store;
    info->id = run_with_same_text(writer, info, 0);
    if (!known(info->id))
        info->id = db_number(store, "SELECT id FROM run WHERE id = ?", "i", writer->continued_id);
    if (!write_info(writer, info, err))
        return false;
    if (known(info->id))
        return db_run(
            store, err,
            "UPDATE run SET import = ? WHERE id = ? AND (SELECT line_count FROM import WHERE id = run.import) <= ?",
            "iii", writer->import, info->id, info->line_count);
    bool ok = db_run(store, err, "INSERT INTO run (import) VALUES (?)", "i", writer->import);
    info->id = sqlite3_last_insert_rowid(store->db);
    return ok;
}

static bool read_names(struct store *store, struct run *run, struct error *err)
{
    sqlite3_stmt *row = db_prepare(store, err, "SELECT label, note FROM run WHERE id = ?", "i", run->info.id);
    bool ok = true;
    while (db_next(store, row, &ok, err)) {
        run->info.label = run_keep_text(run, db_column_text(row, 0));
        run->info.note = run_keep_text(run, db_column_text(row, 1));
    }
    return ok;
}

bool writer_publish(struct writer *writer, struct run *run, bool *is_new, struct error *err)
{
    struct store *store = writer->store;
    run->info.id = run_with_same_text(writer, &run->info, IMPORTER_VERSION);
    *is_new = !known(run->info.id);
    if (!*is_new)
        return read_names(store, run, err);
    bool ok = db_end(store, begin(writer, err) && write_new_tasks(writer, run, err), err);
    for (size_t i = 0; ok && i < fact_record_count; i++)
        ok = write_facts(writer, &fact_records[i], run, err);
    return ok && db_end(store, begin(writer, err) && attach(writer, &run->info, err), err) &&
           read_names(store, run, err);
}
