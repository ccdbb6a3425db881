/* markdown.h - for write.c. Text is escaped wherever it goes, so a log cannot break a table or inject HTML. */
#pragma once

#include "report/write.h"

void markdown_doc(const struct output *output, const struct doc *doc);
/* At most `most_rows`; 0 for all. */
void markdown_listing(const struct output *output, const struct listing *listing, size_t most_rows);

/* In write.c: the text with no trailing spaces, in ASCII if need be, and a line end. */
void write_line(const struct output *output, const char *text);
