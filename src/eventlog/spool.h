/* spool.h - pieces of data put aside, compressed, in a temporary file with no name, to be read back in any order. */
#pragma once

#include "eventlog/stream.h"

#include <stdio.h>

/* Empty when zeroed. */
struct spool {
    FILE *file;
    int_vec ends; /* of each piece in the file */
};

/* Adds the rest of the stream as the next piece. False, with errno set, if it cannot be written. */
bool spool_add(struct spool *spool, struct stream *from);
NEVER_NULL struct stream *spool_read(const struct spool *spool, size_t index, struct stream_state *state);
void spool_free(struct spool *spool);
