/* layout.h - a table's columns fitted to a width, and its rows as lines. No line is wider than that width. */
#pragma once

#include "tables/listing.h"

struct layout {
    const struct table *table;
    struct ordering ordering;
    int *widths; /* of each column; 0 if it is not shown */
    int width;
};

/* Measures a bounded sample of the rows, so it is quick, and columns stay put while the user scrolls or filters. */
struct layout layout_of(const struct table *table, struct ordering ordering, int width, struct arena *arena);
/* How much of its width the columns take. */
int layout_used(const struct layout *layout);
/* Its title, or its time axis as text. */
NEVER_NULL const char *column_title(const struct column *column, struct arena *arena);
/* The titles, with an arrow on the sorted one. */
struct line layout_header(const struct layout *layout, struct arena *arena);
/* The line carries the row's target. */
struct line layout_row(const struct layout *layout, size_t row, struct arena *arena);
/* The same, and then a line for each continuation of its `wrap` columns. Returns how many there are in `*lines`. */
size_t layout_wrapped_row(const struct layout *layout, size_t row, struct arena *arena, struct line **lines);
/* Whether some width would show the column: the ones worth stepping through to choose a sort. */
bool column_is_showable(const struct table *table, size_t column);
