/* order.h - sorting and order statistics of 64-bit values. */
#pragma once

#include "base/units.h"

/* Ascending and stable, in O(n). If `carried` is not NULL its items move with their values. */
void sort_values(int64_t *values, uint32_t *carried, size_t n);
/* As qsort, but only the first `most` items come out in order. O(n) while `most` is small. */
void sort_first(void *items, size_t n, size_t size, size_t most, int (*compare)(const void *, const void *));
#define vec_sort_first(v, most, compare) sort_first((v)->at, (v)->n, sizeof *(v)->at, most, compare)
/* Sorts and drops repeats. */
void sort_unique(int_vec *values);

/* Spark's quantile of sorted values: the item at floor(q x n), never an interpolation. NONE if there are none. */
int64_t quantile(const int_vec *sorted, double q);
/* That quantile at one half, of values in any order. It reorders them. */
int64_t median(int_vec *values);

enum { Q_MIN, Q_5, Q_25, Q_MEDIAN, Q_75, Q_95, Q_MAX, QUANTILE_COUNT };

struct quantiles {
    int64_t at[QUANTILE_COUNT];
};

struct quantiles quantiles_of(const int_vec *sorted);

static inline int compare_values(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}
