/* input.h - from a path that the user gave to the logs in it, each with its files in reading order. */
#pragma once

#include "base/progress.h"
#include "eventlog/bundle.h"

#include <sys/stat.h>

/* A file, an archive's entry, or bytes that can be read only once. */
struct log_part {
    const char *path; /* for an entry, "archive/entry" */
    struct bundle *bundle;
    size_t entry;
    struct stream *pipe;
    int64_t bytes;  /* of the file that holds it; NONE for a pipe */
    uint64_t stamp; /* of that file's path, size and modification time; 0 for a pipe */
    int64_t number; /* its place in a rolling log, or NONE */
};

struct log {
    const char *path;
    struct {
        struct log_part *at;
        size_t n;
    } parts;
    int64_t missing_parts;
    bool compacted;
};

enum { MOST_NESTED_ARCHIVES = 4 };

struct input {
    VEC(struct log) logs;
    struct buffer problems; /* a line for each file or folder that could not be looked into */
    VEC(struct log_part) parts;
    VEC(struct bundle *) bundles;
    struct bundle *bundle_in_use[MOST_NESTED_ARCHIVES]; /* at each depth */
    int depth;                                          /* of the archive being listed */
    int64_t copied_bytes;                               /* of the archives that had to be put in temporary files */
    struct stream_state pipe_state;
    struct arena arena;
};

/* `path` is a file, a folder, an archive, or "-" for standard input. The files found may yet prove not to be logs. */
struct input *input_open(const char *path, const struct progress *progress, struct error *err);
/* One log from bytes that outlive the input. */
NEVER_NULL struct input *input_of_memory(const char *name, struct slice bytes);
void input_free(struct input *input);

/* The part's decoded text. On failure it is empty, and `state` says why. */
NEVER_NULL struct stream *part_open(struct log_part *part, struct stream_state *state);
/* Changes whenever the file does. */
uint64_t file_stamp(const char *path, const struct stat *status);
/* Changes whenever one of the log's files does. 0 if that cannot be told. */
uint64_t log_stamp(const struct log *log);

/* Groups input->parts into input->logs; in grouping.c. */
void input_group(struct input *input);
