/* A plot's points as a grid of dots, with its axes. */
#include "tables/drawing.h"

#include <math.h>

struct dot_grid {
    int width, height;
    struct plot_range range;
    struct dot {
        const struct series *series; /* the last that has a point here, or NULL */
        int64_t count;               /* of that series' points */
    } * dots;
};

struct plot_range plot_range(const struct plot *plot)
{
    struct plot_range range = {0};
    range.x_from = plot->x_from_zero ? 0 : INT64_MAX;
    range.y_top = 1;
    EACH (series, *plot) {
        EACH (point, *series) {
            if (known(point->x) && known(point->y)) {
                range.x_from = MIN(range.x_from, point->x);
                range.x_to = MAX(range.x_to, point->x);
                range.y_top = MAX(range.y_top, point->y);
            }
        }
    }
    range.x_from = MIN(range.x_from, range.x_to);
    return range;
}

static void put_dot(struct dot_grid *grid, const struct series *series, int x, double y)
{
    struct dot *dot = &grid->dots[CLAMP(lround(y), 0, grid->height - 1) * grid->width + CLAMP(x, 0, grid->width - 1)];
    *dot = (struct dot){series, dot->series == series ? dot->count + 1 : 1};
}

static void draw_series(struct dot_grid *grid, const struct series *series)
{
    int last_x = -1;
    double last_y = 0;
    EACH (point, *series) {
        if (!known(point->x) || !known(point->y))
            continue;
        int x = (int)lround(ratio(point->x - grid->range.x_from, grid->range.x_to - grid->range.x_from) *
                            (grid->width - 1));
        double y = ratio(point->y, grid->range.y_top) * (grid->height - 1);
        for (int between = last_x + 1; series->joined && last_x >= 0 && between < x; between++)
            put_dot(grid, series, between, last_y + (y - last_y) * (between - last_x) / (x - last_x));
        put_dot(grid, series, x, y);
        last_x = x;
        last_y = y;
    }
}

static const char *dot_glyph(const struct dot *dot)
{
    if (dot->series->glyph)
        return dot->series->glyph;
    if (dot->count > 9)
        return "█";
    return dot->count > 1 ? "●" : "•";
}

static void draw_row(struct line *line, const struct dot_grid *grid, int y)
{
    int start = line->width;
    for (int x = 0; x < grid->width; x++) {
        const struct dot *dot = &grid->dots[y * grid->width + x];
        if (dot->series) {
            line_pad(line, start + x);
            line_put(line, dot->series->role, dot_glyph(dot));
        }
    }
}

struct lines draw_plot(const struct plot *plot, int width, int height, struct arena *arena)
{
    struct dot_grid grid = {.height = plot_rows(height), .range = plot_range(plot)};
    struct label top = format_round(plot->y_unit, grid.range.y_top);
    int margin = (int)strlen(top.text);
    grid.width = MAX(width - margin - 2, 1);
    grid.dots = xcalloc((size_t)grid.width * (size_t)grid.height, sizeof *grid.dots);
    EACH (series, *plot)
        draw_series(&grid, series);
    struct lines lines = lines_in(arena, (size_t)grid.height + 2);
    struct line *line = lines.at;
    for (int y = grid.height - 1; y >= 0; y--, line++) {
        const char *lower_label = y ? "" : "0";
        line_right(line, ROLE_DIM, y == grid.height - 1 ? top.text : lower_label, margin);
        line_put(line, ROLE_DIM, " │");
        draw_row(line, &grid, y);
    }
    free(grid.dots);
    line_pad(line, margin + 1);
    line_put(line, ROLE_DIM, "└");
    line_repeat(line, ROLE_DIM, "─", grid.width);
    line_pad(++line, margin + 2);
    line_put(line, ROLE_DIM, format_round(plot->x_unit, grid.range.x_from).text);
    line_right(line, ROLE_DIM, format_round(plot->x_unit, grid.range.x_to).text, width - line->width);
    EACH (each, lines)
        line_mark(each, 0, (struct spot){.charted = true});
    return lines;
}
