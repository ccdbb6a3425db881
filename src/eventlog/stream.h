/* stream.h - a source of bytes that can be looked into before it is read.
 * The end is not final: a stream over a growing file yields more once the file has more. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

/* Real logs compress at most a few hundred times. */
enum { MOST_EXPANSION = 1000 };

static inline bool expands_too_much(int64_t decoded_bytes, int64_t file_bytes)
{
    return decoded_bytes > 256 * MIB && decoded_bytes / MOST_EXPANSION > file_bytes;
}

/* Shared by a file's stream and the decoders stacked on it. */
struct stream_state {
    int64_t file_bytes;     /* read so far, before any decoding */
    int64_t decoded_bytes;  /* what all the layers have yielded */
    int64_t damaged_blocks; /* compressed blocks that had to be skipped */
    bool failed;            /* reading cannot go on, and `error` says why */
    struct error error;
};

struct stream;

struct stream_ops {
    /* Writes up to `room` bytes. Zero means that there are no more for now. */
    size_t (*read)(struct stream *stream, char *into, size_t room);
    void (*close)(void *context);
};

struct stream {
    const struct stream_ops *ops;
    void *context;
    struct stream *source; /* what a decoder reads; closed with it */
    struct stream_state *state;
    struct buffer ahead;
    size_t taken;
};

NEVER_NULL struct stream *stream_new(const struct stream_ops *ops, void *context, struct stream_state *state);
/* Takes over the descriptor. */
NEVER_NULL struct stream *stream_of_descriptor(int descriptor, struct stream_state *state);
/* Carries on in the file at `path`, if the bytes last read are in the same place there, as in a longer copy. */
bool stream_reopen(struct stream *stream, const char *path);
/* `bytes` must outlive the stream. */
NEVER_NULL struct stream *stream_of_memory(struct slice bytes, struct stream_state *state);
void stream_close(struct stream *stream);

/* The next bytes, at least `wanted` of them unless the stream ends first. Valid until the next call. */
struct slice stream_peek(struct stream *stream, size_t wanted);
/* Passes over bytes that stream_peek returned. */
void stream_skip(struct stream *stream, size_t count);
/* Passes over bytes until `magic` is next, or nearly to the end. */
bool stream_seek_to(struct stream *stream, struct slice magic);
bool stream_starts_with(struct stream *stream, struct slice magic);
size_t stream_read(struct stream *stream, char *into, size_t room);

#define MAGIC(literal) ((struct slice){literal, sizeof(literal) - 1})
