/* fold.h - applying events, in the log's order, to a run.
 * The counting follows Spark's History Server; help/numbers.md says where it departs. */
#pragma once

#include "eventlog/block.h"

struct fold;

NEVER_NULL struct fold *fold_new(void);
/* Frees the run too, unless fold_release took it. */
void fold_free(struct fold *fold);
struct run *fold_run(const struct fold *fold);
struct run *fold_release(struct fold *fold);
void fold_take_place_of(struct fold *fold, struct run *earlier);

/* Whether this line opens another application's log, as when two were joined with cat. */
bool fold_is_next_run(const struct fold *fold, const struct event_line *line);
void fold_line(struct fold *fold, const struct block *block, const struct event_line *line);
/* Completes the run as of now: running tasks, last plans and their metrics. More lines may follow. */
void fold_settle(struct fold *fold);
