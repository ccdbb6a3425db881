/* codec.h - undoing compression, recognised by its first bytes.
 * A decoder yields everything up to a cut. It skips a damaged block, leaving a line break in its place. */
#pragma once

#include "eventlog/stream.h"

/* Stacks as many decoders on `source` as its content calls for, which may be none. */
NEVER_NULL struct stream *stream_decode(struct stream *source);

/* The Java containers that Spark's lz4, snappy and lzf codecs write, in block_codecs.c. */
#define LZ4_MAGIC MAGIC("LZ4Block")
#define SNAPPY_MAGIC MAGIC("\x82SNAPPY\0")
#define LZF_MAGIC MAGIC("ZV")

struct stream *lz4_decoder(struct stream_state *state);
struct stream *snappy_decoder(struct stream_state *state);
struct stream *lzf_decoder(struct stream_state *state);
