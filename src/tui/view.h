/* view.h - one page with a cursor: its doc's lines, then its table's header and rows, scrolled as one. */
#pragma once

#include "pages/page.h"
#include "tables/layout.h"
#include "tui/grid.h"

/* What is remembered of a page that is not on screen. */
struct bookmark {
    struct context *context;
    struct target target;
    const char *title, *filter; /* in the console's arena; `filter` may be NULL */
    uint64_t repeats;           /* lists only what the folded row of this likeness stands for; or 0 */
    bool unfolded, was_at_end;
    bool visited; /* so the rest is worth restoring */
    struct ordering ordering;
    size_t top, cursor; /* count lines from the top of the doc; the cursor is NOT_FOUND where nothing can be chosen */
    struct target selected;
};

/* A "stop" is a line that the cursor can rest on: one that links somewhere, or a row. */
struct view {
    struct bookmark *mark;
    struct bookmark stand_in; /* `mark` of a cancelled page, which leaves the real one for the next try */
    struct page *page;
    struct lines lines;
    struct listing listing;
    struct layout layout;
    size_t first_row, total; /* lines before the first row, and in all */
    size_t height;           /* for them, without a preview beneath */
    enum { PREVIEW_NONE, PREVIEW_BENEATH, PREVIEW_BESIDE } preview;
};

/* Builds the bookmark's page, and puts the cursor back on what it was on. False if the filter or the sort failed. */
bool view_open(struct view *view, struct bookmark *mark, int width, int height, struct error *err);
void view_close(struct view *view);
/* After a change of ordering, filter or folding. The cursor stays on that row, or goes to the top if it is not listed.
 */
bool view_relist(struct view *view, size_t row, struct error *err);

/* By stops: linked lines and rows. It scrolls instead where the next stop is out of sight. */
void view_step(struct view *view, int direction);
void view_scroll(struct view *view, int64_t lines);
/* The stop that is drawn so many lines from the top, or NOT_FOUND. */
size_t view_stop_at(const struct view *view, int x, int y);
void view_select(struct view *view, size_t at);
/* NOWHERE and NOT_FOUND unless the cursor is in sight. */
struct target view_selected(const struct view *view);
size_t view_row(const struct view *view);

void view_draw(const struct view *view, struct grid *grid, int y);
