/* tallies.h - what each SQL metric's updates add up to, within a stage or from the driver. Empty when zeroed. */
#pragma once

#include "base/map.h"

/* Of the updates to one accumulator. */
struct tally {
    int64_t accumulator, total, largest;
};

struct tallies {
    VEC(struct tally) all;
    size_t next;    /* where the next accumulator is likely to be: a stage's tasks list theirs in one order */
    struct map *at; /* by accumulator; made only once there are too many to search */
};

/* The index in `all`, or NOT_FOUND. */
size_t tallies_find(struct tallies *tallies, int64_t accumulator);
/* Adds `more` to its accumulator's tally, and returns the index of that. */
size_t tallies_merge(struct tallies *tallies, struct tally more);
/* Empties them, but keeps their room. */
void tallies_clear(struct tallies *tallies);
/* Gives back spare room, once no more are expected. */
void tallies_trim(struct tallies *tallies);
void tallies_free(struct tallies *tallies);

static inline void tallies_add(struct tallies *tallies, int64_t accumulator, int64_t amount)
{
    tallies_merge(tallies, (struct tally){accumulator, amount, amount});
}
