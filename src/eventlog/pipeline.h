/* pipeline.h - reading and parsing blocks ahead on other threads, and handing them over in order. */
#pragma once

#include "eventlog/block.h"
#include "eventlog/lines.h"

struct pipeline;

/* Until the pipeline is closed, only it may touch `lines`. With no helpers, the caller does all the work. */
NEVER_NULL struct pipeline *pipeline_open(struct line_source *lines, size_t helpers, bool scan);
/* The next block, valid until the next call; NULL at the end. `*file_bytes` is how far it reaches into the files. */
const struct block *pipeline_next(struct pipeline *pipeline, int64_t *file_bytes);
void pipeline_close(struct pipeline *pipeline);

/* How many helpers are worth starting on this machine. */
size_t pipeline_helpers(void);
