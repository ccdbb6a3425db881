/* bundle.h - the entries of a zip or tar file, read where they lie. Nothing is unpacked to disk. */
#pragma once

#include "eventlog/stream.h"

struct bundle;

/* Whether a decoded stream starts as a zip or tar file does. */
bool is_bundle(struct stream *decoded);
/* Takes over a descriptor that can seek. */
NEVER_NULL struct bundle *bundle_new(int descriptor);
void bundle_free(struct bundle *bundle);

/* The name of regular file number `index`, valid until the next call; NULL past the last that can be read.
 * Going forward is cheap. Going back starts again from the top, which in a compressed tar means decoding again. */
const char *bundle_seek(struct bundle *bundle, size_t index);
/* NULL, unless the last seek stopped at damage. */
const char *bundle_problem(const struct bundle *bundle);
/* The bytes of one entry. Only one such stream may be open at a time. */
NEVER_NULL struct stream *bundle_read(struct bundle *bundle, size_t index, struct stream_state *state);
