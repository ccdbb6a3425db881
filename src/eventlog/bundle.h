/* bundle.h - the entries of a zip or tar file, read where they lie. No entry's name is ever used as a path. */
#pragma once

#include "eventlog/stream.h"

#include <stdio.h>

struct bundle;

/* Whether a decoded stream starts as a zip or tar file does. */
bool is_bundle(struct stream *decoded);
/* `path` must outlive the bundle. The bundles that share `*in_use` take turns, so that a folder of thousands holds
 * one file open. */
NEVER_NULL struct bundle *bundle_of_path(const char *path, int64_t bytes, struct bundle **in_use);
/* Takes over a file that has no name. */
NEVER_NULL struct bundle *bundle_of_file(FILE *file, int64_t bytes, struct bundle **in_use);
void bundle_free(struct bundle *bundle);

/* The name of regular file number `index`, valid until the next call; NULL past the last that can be read.
 * Going forward is cheap. Going back starts again from the top, which in a compressed tar means decoding again. */
const char *bundle_seek(struct bundle *bundle, size_t index);
/* NULL, unless the last seek stopped at damage or at the limit on expansion. */
const char *bundle_problem(const struct bundle *bundle);
/* Whether it is one file in a compression that only libarchive undoes, and no archive at all. */
bool bundle_is_bare(const struct bundle *bundle);
/* The bytes of the entry that was just sought. Only one such stream, or of bundle_read, may be open at a time. */
NEVER_NULL struct stream *bundle_read_here(struct bundle *bundle, struct stream_state *state);
/* The bytes of any entry. After a few steps back, the entries are put in a spool, so that no order takes long. */
NEVER_NULL struct stream *bundle_read(struct bundle *bundle, size_t index, struct stream_state *state);
