/* text_file.h - reading any text line by line, such as a driver's log, in every form that an event log can take:
 * plain or compressed; a file, a folder, an archive, or "-" for standard input. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"

struct text_line {
    const char *file; /* the same address for all lines of a file, valid until read_text_lines returns */
    int64_t number;   /* from 1 in each file */
    /* Ends in a NUL, and lacks its line end. It is raw: pass it through eventlog/redact.h before showing it. */
    struct slice text;
};

/* Returning false stops the reading, with the error that the handler gave. */
typedef bool text_line_handler(void *context, const struct text_line *line, struct error *err);

bool read_text_lines(const char *path, const struct progress *progress, text_line_handler *handle, void *context,
                     struct error *err);
