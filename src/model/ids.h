/* ids.h - a list of ids or indices that someone else owns. */
#pragma once

#include "base/memory.h"

struct ids {
    const int64_t *at;
    size_t n;
};

static inline bool ids_have(struct ids ids, int64_t id)
{
    EACH (each, ids)
        if (*each == id)
            return true;
    return false;
}

static inline bool ids_equal(struct ids a, struct ids b)
{
    return a.n == b.n && (!a.at || !b.at || memcmp(a.at, b.at, a.n * sizeof *a.at) == 0);
}
