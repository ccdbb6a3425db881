/* files.h - where the user's own files live, and the `key = value` form that config and theme files share. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

enum user_folder { FOLDER_CONFIG, FOLDER_DATA, FOLDER_STATE };

/* The path of `name` in sparktop's XDG folder of that kind. The caller frees it. NULL without a home folder. */
char *user_path(enum user_folder folder, const char *name);
/* Creates the folders above `path`, readable by the user alone. */
bool make_parent_folders(const char *path, struct error *err);
/* Reads a file of at most 1 MiB. One that does not exist reads as empty. */
bool read_small_file(const char *path, struct buffer *text, struct error *err);

typedef bool assignment_handler(void *context, const char *key, const char *value, struct error *err);

/* Hands over each `key = value` line. A line that is malformed or refused is skipped, and described in `problems`
 * as "FILE:LINE: reason" on a line of its own. */
void read_assignments(const char *file, struct slice text, assignment_handler *handle, void *context,
                      struct buffer *problems);

/* `text` without a leading byte order mark. */
struct slice skip_byte_order_mark(struct slice text);

/* Refuses to replace a file that exists. finish_file closes it, and removes it if it could not be written whole. */
FILE *create_file(const char *path, struct error *err);
bool finish_file(FILE *file, const char *path, struct error *err);
