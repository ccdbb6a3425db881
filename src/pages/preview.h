/* preview.h - more about what is under the cursor. Unless the page's kind writes its own, that is the top of the page
 * that Enter would open, or else every cell of the row. */
#pragma once

#include "pages/page.h"

struct preview {
    const struct page *page;
    const struct table *table; /* the page's, or what it unfolds to */
    struct target selected;
    size_t row; /* NOT_FOUND on a line of the doc */
    struct doc *doc;
    int room; /* in lines */
};

/* At most `room` lines, in the doc's arena. */
struct lines preview_lines(const struct preview *preview);
/* Fills what room is left with the top of that page. False if it is not one that can be previewed. */
bool preview_page(const struct preview *preview, struct target link);
/* A field for each cell of the row, those that the screen has no room for included. */
void preview_cells(const struct preview *preview);

/* Whether there is more room than the page kept for it. */
static inline bool is_spacious(const struct preview *preview)
{
    return preview->room > preview->page->preview_height + 2;
}
