/* chart.h - drawings of several lines, added to a doc and as wide as it is. */
#pragma once

#include "stats/histogram.h"
#include "tables/doc.h"

/* A line for each bin: its range, a bar and its count. A full bar is `top` values, or the fullest bin if that is 0.
 * Unless `link` is NOWHERE, each bin that holds any links to it, with the bin's edges as `from` and `to`. */
void chart_histogram(struct doc *doc, const struct histogram *histogram, enum unit unit, int64_t top, enum role role,
                     struct target link);

struct point {
    int64_t x, y; /* a point with a NONE in it is left out */
};

struct series {
    const struct point *at;
    size_t n;
    enum role role;
    const char *glyph; /* one cell. NULL shades each cell by how many points fall in it */
    bool joined;       /* a line through the points, which are in order of x */
};

struct plot {
    enum unit x_unit, y_unit;
    int height;       /* in lines, of which the x axis and its labels take two */
    bool x_from_zero; /* the y axis always is */
    int64_t y_top;    /* to put two plots on one scale; 0 fits the points */
};

/* A scatter or line chart. Later series are drawn over earlier ones. Linear in the points. */
void chart_plot(struct doc *doc, struct plot plot, const struct series *series, size_t count);

/* Columns `height` lines high, one for each of `cells` values, after a margin of `margin` cells that shows `label`. */
void chart_area(struct doc *doc, const int64_t *values, int cells, int64_t top, const char *label, int height,
                int margin, enum role role);
/* Adds exactly `cells` of ticks at round times between two offsets from the run's start. */
void line_time_axis(struct line *line, int64_t from_ms, int64_t to_ms, int cells);
