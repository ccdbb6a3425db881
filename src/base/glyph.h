/* glyph.h - UTF-8 text as characters and terminal cells. Call glyph_setup once before the rest. */
#pragma once

#include "base/text.h"

#include <wchar.h>

enum { REPLACEMENT = 0xFFFD, ELLIPSIS = 0x2026 };

/* Makes the C library read UTF-8. Returns whether the user's own locale does too. */
bool glyph_setup(void);

/* Takes one character off a text that is not empty. A byte that is not UTF-8 reads as REPLACEMENT. */
wchar_t glyph_next(struct slice *text);
/* The character to show for `c`: itself, a space for line breaks and tabs, or REPLACEMENT for any other control. */
wchar_t glyph_visible(wchar_t c);
int glyph_width(wchar_t visible);
void buffer_add_glyph(struct buffer *buffer, wchar_t c);

/* Cells that the text takes once made visible. */
int text_width(struct slice text);
/* The longest start of `text` that fits in `cells`. */
struct slice text_fit(struct slice text, int cells);
/* Takes one line of at most `cells` off `rest`, breaking at a newline, else at a space, else anywhere. */
bool text_wrap(struct slice *rest, int cells, struct slice *line);
/* Adds `text` with nothing in it that a terminal would obey. */
void buffer_add_visible(struct buffer *buffer, struct slice text);
/* The same, cut to `cells` with an ellipsis if it is longer. */
void buffer_add_clipped(struct buffer *buffer, struct slice text, int cells);
/* Adds `text` as valid UTF-8, keeping its control characters. */
void buffer_add_valid(struct buffer *buffer, struct slice text);
/* A copy of `text` on one line of at most `cells`. */
NEVER_NULL const char *text_shorten(struct arena *arena, struct slice text, int cells);
