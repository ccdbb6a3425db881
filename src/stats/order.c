#include "stats/order.h"

#include <assert.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW_VALUES = 96 };

static void insertion_sort(int64_t *values, uint32_t *carried, size_t n)
{
    for (size_t i = 1; i < n; i++) {
        int64_t value = values[i];
        uint32_t item = carried ? carried[i] : 0;
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--) {
            values[at] = values[at - 1];
            if (carried)
                carried[at] = carried[at - 1];
        }
        values[at] = value;
        if (carried)
            carried[at] = item;
    }
}

struct sort_arrays {
    int64_t *values;
    uint32_t *carried;
};

static size_t digit_of(int64_t value, int64_t least, int shift)
{
    return (((uint64_t)value - (uint64_t)least) >> shift) % DIGITS;
}

static void sort_by_digit(struct sort_arrays from, struct sort_arrays to, size_t n, int64_t least, int shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < n; i++)
        starts[digit_of(from.values[i], least, shift) + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < n; i++) {
        size_t at = starts[digit_of(from.values[i], least, shift)]++;
        to.values[at] = from.values[i];
        if (from.carried && to.carried)
            to.carried[at] = from.carried[i];
    }
}

void sort_values(int64_t *values, uint32_t *carried, size_t n)
{
    if (n <= FEW_VALUES) {
        insertion_sort(values, carried, n);
        return;
    }
    int64_t least = values[0];
    int64_t most = values[0];
    bool sorted = true;
    for (size_t i = 1; i < n; i++) {
        sorted &= values[i - 1] <= values[i];
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    if (sorted)
        return;
    uint64_t range = (uint64_t)most - (uint64_t)least;
    struct sort_arrays spare = {xcalloc(n, sizeof *values), carried ? xcalloc(n, sizeof *carried) : NULL};
    struct sort_arrays turns[2] = {{values, carried}, spare};
    int pass = 0;
    for (; pass * DIGIT_BITS < 64 && range >> (pass * DIGIT_BITS); pass++)
        sort_by_digit(turns[pass % 2], turns[1 - pass % 2], n, least, pass * DIGIT_BITS);
    if (pass % 2) {
        memcpy(values, spare.values, n * sizeof *values);
        if (carried)
            memcpy(carried, spare.carried, n * sizeof *carried);
    }
    free(spare.values);
    free(spare.carried);
}

void sort_first(void *items, size_t n, size_t size, size_t most, int (*compare)(const void *, const void *))
{
    char *all = items;
    size_t kept = most <= FEW_VALUES ? MIN(most, n) : n;
    if (!kept)
        return;
    qsort(all, kept, size, compare);
    char *last = all + (kept - 1) * size;
    char *better = xcalloc(1, size);
    for (char *item = last + size; item < all + n * size; item += size) {
        if (compare(item, last) >= 0)
            continue;
        char *place = last;
        while (place > all && compare(item, place - size) < 0)
            place -= size;
        memcpy(better, item, size);
        memcpy(item, last, size);
        memmove(place + size, place, (size_t)(last - place));
        memcpy(place, better, size);
    }
    free(better);
}

void sort_unique(int_vec *values)
{
    sort_values(values->at, NULL, values->n);
    size_t kept = 0;
    for (size_t i = 0; i < values->n; i++)
        if (kept == 0 || values->at[i] != values->at[kept - 1])
            values->at[kept++] = values->at[i];
    values->n = kept;
}

int64_t quantile(const int_vec *sorted, double q)
{
    assert(q >= 0 && (!sorted->n || sorted->at[0] <= *vec_last(sorted)));
    return sorted->n ? sorted->at[MIN((size_t)(q * (double)sorted->n), sorted->n - 1)] : NONE;
}

int64_t median(int_vec *values)
{
    /* Hoare's selection, which is linear and so beats sorting. */
    int64_t *at = values->at;
    int64_t middle = (int64_t)values->n / 2;
    for (int64_t low = 0, high = (int64_t)values->n - 1, rounds = 0; low < high; rounds++) {
        if (rounds > 64) { /* values that defeat the choice of pivot */
            sort_values(at, NULL, values->n);
            break;
        }
        int64_t pivot = at[middle];
        int64_t left = low;
        int64_t right = high;
        while (left <= right) {
            while (at[left] < pivot)
                left++;
            while (at[right] > pivot)
                right--;
            if (left <= right) {
                int64_t swapped = at[left];
                at[left++] = at[right];
                at[right--] = swapped;
            }
        }
        low = right < middle ? left : low;
        high = left > middle ? right : high;
    }
    return values->n ? at[middle] : NONE;
}

struct quantiles quantiles_of(const int_vec *sorted)
{
    static const double points[QUANTILE_COUNT] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
    struct quantiles result;
    for (size_t i = 0; i < QUANTILE_COUNT; i++)
        result.at[i] = quantile(sorted, points[i]);
    return result;
}
