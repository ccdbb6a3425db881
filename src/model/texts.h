/* texts.h - one copy of each of a run's texts, so that equal ones share an address. Empty when zeroed.
 * Each is preceded in memory by its place in `all`. Saving a run needs that for every text, and a table of a hundred
 * thousand addresses would miss the cache each time. So a run that is to be stored must have no text but these. */
#pragma once

#include "base/map.h"

struct texts {
    VEC(const char *) all;
    struct map at; /* by hash_text, for the first `indexed`. The others join it when it is next needed */
    size_t indexed;
    struct arena arena;
};

NEVER_NULL const char *texts_keep(struct texts *texts, struct slice text);
/* The same for one that it is known not to have, which is quicker. */
NEVER_NULL const char *texts_add(struct texts *texts, struct slice text);
/* By its hash_text; NULL if it has no such text. */
const char *texts_find(struct texts *texts, uint64_t hash);
/* Frees the means of finding them, until it is next needed. */
void texts_unindex(struct texts *texts);
void texts_free(struct texts *texts);

static inline uint32_t text_place(const char *text)
{
    uint32_t place = 0;
    memcpy(&place, text - sizeof place, sizeof place);
    return place;
}
