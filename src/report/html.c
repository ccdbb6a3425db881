#include "report/html.h"

#include "base/assets.h"
#include "base/glyph.h"
#include "tables/layout.h"

enum { MOST_ROWS = 300, MOST_TEXT_BYTES = 8000, LONG_CELL = 24, FIRST_SPARE_SHED = 2 };

void html_text(struct buffer *out, const char *text)
{
    struct slice rest = slice_of(text);
    for (size_t end = out->n + MOST_TEXT_BYTES; rest.n && out->n < end;) {
        wchar_t c = glyph_next(&rest);
        if (c < 128 && c && strchr("<>&\"'", (char)c))
            buffer_printf(out, "&#%d;", (int)c);
        else
            buffer_add_glyph(out, c == '\n' ? c : glyph_visible(c));
    }
    if (rest.n)
        buffer_printf(out, "… (%s more are left out)", BYTES((int64_t)rest.n));
}

static void add_span(struct buffer *out, enum role role, const char *text)
{
    if (role != ROLE_TEXT)
        buffer_printf(out, "<span class=\"%s\">", roles[role].name);
    html_text(out, text);
    buffer_put(out, role != ROLE_TEXT ? "</span>" : "");
}

static void add_line(struct buffer *out, const struct line *line)
{
    EACH (piece, *line)
        add_span(out, piece->role, piece->text);
}

/* On a phone, the columns go that a narrow terminal sheds first. */
static void open_cell(struct buffer *out, const char *tag, const struct column *column, const char *kind)
{
    buffer_printf(out, "<%s class=\"%s%s\">", tag, kind, column->shed >= FIRST_SPARE_SHED ? " spare" : "");
}

static const char *kind_of(const struct column *column, struct cell cell)
{
    if (column->chart)
        return "chart";
    if (cell.unit != UNIT_TEXT || cell.raw)
        return "number";
    return column_grows(column) || column->wrap || (cell.text && strlen(cell.text) > LONG_CELL) ? "long" : "";
}

static void add_cell(struct buffer *out, const struct table *table, size_t row, size_t index, struct arena *scratch)
{
    const struct column *column = &table->columns[index];
    struct cell cell = table_cell(table, row, index, scratch);
    struct cell_ref ref = {table->data, row, column->field, scratch};
    struct line drawn = line_in(scratch);
    open_cell(out, "td", column, kind_of(column, cell));
    if (column->chart) {
        struct mini_chart chart = column->chart(&ref);
        svg_mini_chart(out, &chart);
    } else if (column->draw) {
        column->draw(&ref, &drawn, column->width);
        add_line(out, &drawn);
    } else {
        add_span(out, cell.role, cell_text(cell, scratch));
    }
}

static void add_rows(struct buffer *out, const struct listing *listing, size_t rows, struct arena *scratch)
{
    const struct table *table = listing->table;
    bool *shown = arena_alloc(scratch, table->column_count, sizeof *shown);
    buffer_put(out, "<div class=\"scroll\"><table>\n<tr>");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        shown[i] = column_is_showable(table, i);
        if (!shown[i])
            continue;
        open_cell(out, "th", column, column->time_axis ? "axis" : kind_of(column, table_cell(table, 0, i, scratch)));
        if (column->time_axis)
            svg_ticks(out, *column->time_axis);
        else
            html_text(out, column->title);
    }
    for (size_t position = 0; position < rows; position++) {
        buffer_put(out, "\n<tr>");
        for (size_t i = 0; i < table->column_count; i++)
            if (shown[i])
                add_cell(out, table, listing_row(listing, position), i, scratch);
    }
    buffer_put(out, "\n</table></div>\n");
}

static void add_table(struct buffer *out, const struct table *table, size_t most_rows)
{
    struct arena scratch = {0};
    struct listing listing = listing_of(table);
    size_t rows = MIN(listing.n, most_rows ? MIN(most_rows, MOST_ROWS) : MOST_ROWS);
    if (!rows) {
        buffer_put(out, "<p>");
        add_span(out, ROLE_DIM, table->empty);
    } else if (table->is_tree) {
        svg_tree(out, table, rows);
    } else {
        add_rows(out, &listing, rows, &scratch);
    }
    if (rows < listing.n)
        buffer_printf(out, "<p class=\"dim\">%s more row%s left out.</p>\n", NUMBER(listing.n - rows),
                      listing.n - rows == 1 ? " is" : "s are");
    listing_close(&listing);
    arena_free(&scratch);
}

/* Neighbouring blocks of these kinds share one element. */
static const char *list_tag(const struct doc_block *block, bool opening)
{
    if (block && block->kind == BLOCK_DRAWING)
        return opening ? "<pre>" : "</pre>\n";
    if (block && block->kind == BLOCK_ITEM)
        return opening ? "<dl class=\"items\">" : "</dl>\n";
    if (block && block->kind == BLOCK_FIELD)
        return opening ? "<dl>" : "</dl>\n";
    return "";
}

static void add_blocks(struct buffer *out, const struct doc *doc, bool is_page);

static void add_block(struct buffer *out, const struct doc_block *block, bool is_title)
{
    const char *heading = is_title ? "h1" : "h2";
    switch (block->kind) {
    case BLOCK_HEADING:
    case BLOCK_TEXT:
        buffer_printf(out, "<%s>", block->kind == BLOCK_TEXT ? "p" : heading);
        add_line(out, &block->line);
        buffer_printf(out, "</%s>\n", block->kind == BLOCK_TEXT ? "p" : heading);
        break;
    case BLOCK_FIELD:
    case BLOCK_ITEM:
        buffer_put(out, "<dt>");
        html_text(out, block->label);
        buffer_put(out, "<dd>");
        add_line(out, &block->line);
        break;
    case BLOCK_CODE:
        buffer_put(out, "<pre class=\"code\">");
        html_text(out, block->code);
        buffer_put(out, "</pre>\n");
        break;
    case BLOCK_DRAWING:
        add_line(out, &block->line);
        buffer_put(out, "\n");
        break;
    case BLOCK_CHART:
        svg_chart(out, block->chart);
        add_line(out, &block->line);
        break;
    case BLOCK_TABLE:
        add_table(out, block->table, block->most_rows);
        break;
    case BLOCK_COLUMNS:
        buffer_put(out, "<div class=\"columns\"><div>");
        add_blocks(out, block->left, false);
        buffer_put(out, "</div><div>");
        add_blocks(out, block->right, false);
        buffer_put(out, "</div></div>\n");
        break;
    case BLOCK_GAP:
        break;
    }
}

static void say_what_is_left_out(struct buffer *out, const struct doc_block *block)
{
    enum { MOST_NAMED = 8 };
    int sections = 0;
    buffer_put(out, "<p class=\"warning\">To stay small, this page leaves out the rest of this section");
    for (; block; block = block->next) {
        if (block->kind == BLOCK_HEADING && sections++ < MOST_NAMED) {
            buffer_put(out, "; ");
            html_text(out, text_shorten(block->line.arena, slice_of(line_text(&block->line)), 80));
        }
    }
    if (sections > MOST_NAMED)
        buffer_printf(out, "; and %d more sections", sections - MOST_NAMED);
    buffer_put(out, ".</p>\n");
}

static void add_blocks(struct buffer *out, const struct doc *doc, bool is_page)
{
    enum { ROOM_FOR_THE_END = 16000 };
    const struct doc_block *previous = NULL;
    const struct doc_block *block = doc->first;
    for (; block; previous = block, block = block->next) {
        size_t before = out->n;
        if (!previous || previous->kind != block->kind)
            buffer_printf(out, "%s%s", list_tag(previous, false), list_tag(block, true));
        add_block(out, block, is_page && !previous && block->kind == BLOCK_HEADING);
        if (is_page && out->n > MOST_HTML_BYTES - ROOM_FOR_THE_END) {
            out->at[out->n = before] = '\0';
            break;
        }
    }
    buffer_put(out, list_tag(previous, false));
    if (block)
        say_what_is_left_out(out, block);
}

void html_page(FILE *out, const struct doc *doc)
{
    struct buffer page = {0};
    buffer_put(&page, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
                      "'unsafe-inline'\">\n<title>");
    html_text(&page, doc->first && doc->first->kind == BLOCK_HEADING ? line_text(&doc->first->line) : "sparktop");
    buffer_printf(&page, "</title>\n<style>\n%s</style>\n<body>\n", asset_find("src/report", "html", ".css")->text);
    add_blocks(&page, doc, true);
    buffer_put(&page, "<p class=\"label\">Made by sparktop.</p>\n</body>\n</html>\n");
    fwrite(page.at, 1, page.n, out);
    vec_free(&page);
}
