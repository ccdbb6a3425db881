/* reader.h - one log, from its files to a run. Time is linear in the log; memory, in the run.
 * Call reader_read once for a finished log, and again whenever a live one may have grown. */
#pragma once

#include "eventlog/input.h"
#include "model/run.h"

/* Any of these may be NULL. Returning false stops the read, with the error that the hook gave. */
struct reader_hooks {
    void *context;
    bool (*after_line)(void *context, const struct run *run, struct error *err);
    bool (*after_block)(void *context, const struct run *run, struct error *err);
    /* Takes a finished run that another follows in the same text. */
    bool (*run_ended)(void *context, struct run *run, struct error *err);
    const struct progress *progress;
    bool without_scanner; /* cJSON reads every line: slow, and the measure of the scanner in tests */
};

struct reader;

/* `log` must outlive the reader. */
NEVER_NULL struct reader *reader_new(struct log *log);
void reader_free(struct reader *reader);
/* Reads all that there is now. Text that is not an event log is an error, which says what it looks like.
 * A log with no whole event yet is an error too, and the only one after which reading may be tried again. */
bool reader_read(struct reader *reader, const struct reader_hooks *hooks, struct error *err);
/* Carries on with a later listing of the same log, which may have gained parts. The earlier one may then go. */
void reader_relist(struct reader *reader, struct log *log);
/* Owned by the reader unless released, after which the reader can only be freed. */
struct run *reader_run(const struct reader *reader);
struct run *reader_release(struct reader *reader);
