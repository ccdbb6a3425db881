/* histogram.h - counts of values in bins with round edges. */
#pragma once

#include "base/units.h"

enum { MOST_BINS = 64 };

struct histogram {
    struct bin {
        int64_t from, to; /* `from` is in the bin and `to` is not */
        int64_t count;
    } at[MOST_BINS];
    size_t n;
    bool logarithmic; /* bins widen, as they must when a few values dwarf the rest */
};

/* Covers sorted values, none negative, with at most `most_bins` bins whose edges read well in `unit`. */
struct histogram histogram_of(const int_vec *sorted, enum unit unit, size_t most_bins);

/* The smallest step of at least `least` that reads well in `unit`: 1, 2 or 5 times a power of ten; a power of two
 * for bytes; and clock steps for times over ten seconds. */
int64_t round_step(enum unit unit, int64_t least);
