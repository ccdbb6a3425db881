#include "store/import.h"

#include "eventlog/reader.h"
#include "store/records.h"
#include "store/writer.h"

struct importer {
    struct store *store;
    const struct progress *progress;
    struct imported *imported;
    struct writer *writer;
    const struct input *input;
    size_t log_index;
    int64_t newest_ms;
    bool store_failed; /* as opposed to one log being bad, which does not stop the others */
};

static void note_run(struct importer *importer, int64_t id)
{
    int64_t start_ms = db_number(importer->store, "SELECT start_ms FROM runs WHERE id = ?", "i", id);
    struct imported *imported = importer->imported;
    if (!ids_have((struct ids){imported->run_ids.at, imported->run_ids.n}, id))
        vec_push(&imported->run_ids, id);
    if (start_ms >= importer->newest_ms) {
        importer->newest_ms = start_ms;
        imported->newest_id = id;
    }
}

static bool after_line(void *context, const struct run *run, struct error *err)
{
    (void)err;
    writer_watch(((struct importer *)context)->writer, run);
    return true;
}

static bool after_block(void *context, const struct run *run, struct error *err)
{
    struct importer *importer = context;
    importer->store_failed = !writer_keep_up(importer->writer, run, err);
    return !importer->store_failed;
}

static bool run_ended(void *context, struct run *run, struct error *err)
{
    struct importer *importer = context;
    struct imported *imported = importer->imported;
    bool is_new = false;
    importer->store_failed = !writer_publish(importer->writer, run, &is_new, err);
    writer_free(importer->writer);
    importer->writer = writer_new(importer->store);
    if (!importer->store_failed) {
        note_run(importer, run->info.id);
        imported->new_runs += is_new;
    }
    run_free(imported->newest);
    imported->newest = run;
    return !importer->store_failed;
}

/* Among many logs, progress counts logs rather than bytes. */
static bool report_progress(void *context, const char *what, int64_t done, int64_t total)
{
    const struct importer *importer = context;
    size_t logs = importer->input->logs.n;
    if (logs == 1)
        return progress_step(importer->progress, what, done, total);
    char *step = xprintf("log %zu of %zu: %s", importer->log_index + 1, logs, what);
    bool go_on = progress_step(importer->progress, step, (int64_t)importer->log_index, (int64_t)logs);
    free(step);
    return go_on;
}

static bool recall(struct importer *importer, uint64_t stamp)
{
    struct error ignored;
    sqlite3_stmt *row = db_prepare(importer->store, &ignored,
                                   "SELECT run.id, importer >= ? FROM stamp JOIN run ON run.id = stamp.run "
                                   "JOIN import ON import.id = run.import WHERE stamp = ?",
                                   "ii", IMPORTER_VERSION, (int64_t)stamp);
    bool ok = true;
    bool found = false;
    while (db_next(importer->store, row, &ok, &ignored)) {
        found = true;
        ok = db_column_number(row, 1) == 1;
        if (ok)
            note_run(importer, db_column_number(row, 0));
    }
    return ok && found;
}

static bool import_log(struct importer *importer, struct log *log, struct error *err)
{
    struct imported *imported = importer->imported;
    uint64_t stamp = log_stamp(log);
    if (!report_progress(importer, base_name(log->path), 0, NONE))
        return fail_cancelled(err);
    if (stamp && recall(importer, stamp))
        return true;
    run_free(imported->newest);
    imported->newest = NULL;

    struct progress progress = {report_progress, importer};
    struct reader_hooks hooks = {importer, after_line, after_block, run_ended, &progress, false};
    struct reader *reader = reader_new(log);
    size_t runs_before = imported->run_ids.n;
    importer->writer = writer_new(importer->store);
    bool ok = reader_read(reader, &hooks, err);
    struct run *run = ok ? reader_release(reader) : NULL;
    reader_free(reader);
    ok = ok && run_ended(importer, run, err);
    writer_free(importer->writer);

    /* A stamp stands for one run, so the rare file that holds several is read each time. */
    if (ok && stamp && imported->run_ids.n <= runs_before + 1) {
        ok = db_run(importer->store, err, "INSERT OR IGNORE INTO stamp VALUES (?, ?)", "ii", (int64_t)stamp,
                    run->info.id);
        importer->store_failed = !ok;
    }
    return ok || (!importer->store_failed && fail_within(err, log->path));
}

static bool explain_no_runs(const struct importer *importer, const char *path, struct error *err)
{
    const char *problems = buffer_text(&importer->imported->problems);
    struct slice first = first_line(problems);
    if (!first.n)
        return fail(err, "%s holds no files; name an event log, or a folder or archive of them", path);
    if (first.n + 1 == strlen(problems))
        return fail(err, "%.*s", (int)first.n, first.at);
    return fail(err, "%s holds no event log. Its first file, %.*s", path, (int)first.n, first.at);
}

bool store_import(struct store *store, const char *path, const struct progress *progress, struct imported *imported,
                  struct error *err)
{
    *imported = (struct imported){.newest_id = NONE};
    struct input *input = input_open(path, progress, err);
    if (!input)
        return false;
    struct importer importer = {store, progress, imported, NULL, input, 0, NONE, false};
    bool ok = true;
    for (; ok && importer.log_index < input->logs.n; importer.log_index++) {
        if (import_log(&importer, &input->logs.at[importer.log_index], err))
            continue;
        ok = !err->cancelled && !importer.store_failed;
        if (ok)
            buffer_printf(&imported->problems, "%s\n", err->text);
    }
    buffer_put(&imported->problems, buffer_text(&input->problems));
    input_free(input);
    if (imported->newest && imported->newest->info.id != imported->newest_id) {
        run_free(imported->newest);
        imported->newest = NULL;
    }
    return ok && (imported->run_ids.n || explain_no_runs(&importer, path, err));
}

void imported_free(struct imported *imported)
{
    vec_free(&imported->run_ids);
    vec_free(&imported->problems);
    run_free(imported->newest);
    imported->newest = NULL;
}

bool store_is_stale(struct store *store, int64_t run_id)
{
    return db_number(store, "SELECT importer < ? FROM run JOIN import ON import.id = run.import WHERE run.id = ?", "ii",
                     IMPORTER_VERSION, run_id) == 1;
}
