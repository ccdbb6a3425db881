/* html.h - a doc as one web page that needs no script and asks for nothing. Its charts are drawn from their numbers. */
#pragma once

#include "tables/doc.h"

#include <stdio.h>

/* No page is larger. One that would be says what it left out. */
enum { MOST_HTML_BYTES = 1900000 };

void html_page(FILE *out, const struct doc *doc);

/* For html.c and svg.c. */
/* With nothing in it that a browser would obey. Very long text is cut. */
void html_text(struct buffer *out, const char *text);
void svg_chart(struct buffer *out, const struct chart *chart);
void svg_mini_chart(struct buffer *out, const struct mini_chart *chart);
void svg_ticks(struct buffer *out, struct span range);
void svg_tree(struct buffer *out, const struct table *table, size_t rows);
