/* filter.h - the words after `/`, as tests of a table's rows. listing.h describes them. */
#pragma once

#include "base/error.h"
#include "tables/table.h"

enum relation { LESS = 1, EQUAL = 2, GREATER = 4 };

struct filter {
    VEC(struct term) terms;
    struct arena arena;
};

/* Free the filter even after a failure. */
bool filter_parse(struct filter *filter, const struct table *table, const char *text, struct error *err);
bool filter_keeps(const struct filter *filter, const struct table *table, size_t row, struct arena *scratch);
void filter_free(struct filter *filter);
