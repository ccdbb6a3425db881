#include "pages/sql.h"

#include "pages/sections.h"
#include "tables/layout.h"

struct rows {
    const struct sql_result *result;
    const char *statement; /* for links; NULL if the table has none */
};

static struct cell get(const struct cell_ref *ref)
{
    const struct sql_value *value =
        sql_value_at(((const struct rows *)ref->data)->result, ref->row, (size_t)ref->field);
    if (value->type == SQL_REAL)
        return TEXT_CELL(arena_printf(ref->scratch, "%.15g", value->real), .raw = true);
    if (value->type == SQL_INTEGER)
        return CELL(value->integer, .unit = UNIT_ID);
    return TEXT_CELL(value->type == SQL_TEXT ? value->text : NULL);
}

static enum unit unit_of(const struct sql_result *result, size_t column)
{
    const char *name = result->columns.at[column];
    bool any = false;
    for (size_t row = 0; row < result->rows; row++) {
        enum sql_type type = sql_value_at(result, row, column)->type;
        if (type != SQL_NULL && type != SQL_INTEGER)
            return UNIT_TEXT;
        any |= type == SQL_INTEGER;
    }
    if (!any)
        return UNIT_TEXT;
    if (is_any(name, "start_ms|end_ms|submit_ms|launch_ms|added_ms|removed_ms|imported_ms|time_ms|unpersist_ms"))
        return UNIT_DATE;
    if (ends_with(name, "_ms"))
        return UNIT_MS;
    if (ends_with(name, "_ns"))
        return UNIT_NS;
    return ends_with(name, "_bytes") ? UNIT_BYTES : UNIT_ID;
}

static struct table *rows_table(struct rows rows, struct arena *arena)
{
    const struct sql_result *result = rows.result;
    struct table *table = table_new(arena, NULL, 0);
    for (size_t i = 0; i < result->columns.n; i++) {
        enum unit unit = unit_of(result, i);
        table_add_column(table, (struct column){result->columns.at[i], result->columns.at[i], unit, NULL, get, (int)i,
                                                .grow = unit == UNIT_TEXT});
    }
    table->data = arena_copy(arena, &rows, 1, sizeof rows);
    table->rows = result->rows;
    table->empty = "No rows.";
    return table;
}

struct table *sql_table(const struct sql_result *result, struct arena *arena)
{
    return rows_table((struct rows){result}, arena);
}

struct target sql_target(struct context *context, const char *sql)
{
    context_outdate_query(context);
    return TARGET(PLACE_SQL, .sql.statement = context_keep(context, sql));
}

static struct target link_row(const void *data, size_t row)
{
    return TARGET(PLACE_SQL, .sql = {((const struct rows *)data)->statement, .shows_one_row = true, .row = row});
}

static void show_row(struct page *page, const struct table *rows, size_t row)
{
    enum { LONGEST_VALUE = 20000 };
    page->title = "Row";
    for (size_t i = 0; row < rows->rows && i < rows->column_count; i++) {
        struct cell cell = table_cell(rows, row, i, &page->arena);
        doc_field(page->doc, text_shorten(&page->arena, slice_of(rows->columns[i].title), page->width / 2), ROLE_TEXT,
                  "%s", text_shorten(&page->arena, slice_of(cell_text(cell, &page->arena)), LONGEST_VALUE));
        if (cell.unit != UNIT_ID && or_zero(cell.number))
            doc_more(page->doc, ROLE_DIM, "  = %s", ID(cell.number));
    }
}

/* Of the columns from `first` on, how many the width takes. Those before it are left for the export. */
static size_t show_columns_from(struct page *page, size_t first)
{
    struct table *table = page->table;
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].hidden = i < first;
        table->columns[i].shed = (int)(i - MIN(i, first));
    }
    struct layout layout = layout_of(table, (struct ordering){UNSORTED}, page_list_width(page), &page->arena);
    size_t shown = 0;
    for (size_t i = first; i < table->column_count; i++)
        shown += layout.widths[i] > 0;
    return shown;
}

/* The earliest column from which the width still reaches `end`. */
static size_t first_reaching(struct page *page, size_t first, size_t end)
{
    while (first && first - 1 + show_columns_from(page, first - 1) >= end)
        first--;
    return first;
}

/* The columns on screen, of a result that is too wide. */
struct window {
    size_t first, shown;
};

static void show_rows(struct page *page, const struct sql_result *result)
{
    struct window *window = arena_alloc(&page->arena, 1, sizeof *window);
    page->table = rows_table((struct rows){result, page->target.sql.statement}, &page->arena);
    page->table->link = link_row;
    window->first = first_reaching(page, page->target.sql.first_column, page->table->column_count);
    window->shown = show_columns_from(page, window->first);
    if (result->cut)
        doc_text(page->doc, ROLE_WARNING, "Only the first %s rows are shown.", NUMBER(result->rows));
    if (window->shown == page->table->column_count || !page->table->rows)
        return;
    page->data = window;
    doc_text(page->doc, ROLE_STRONG, "Columns %s to %s of %s.", NUMBER(window->first + 1),
             NUMBER(window->first + window->shown), NUMBER(page->table->column_count));
    doc_more(page->doc, ROLE_DIM, " Left and Right show the others, and Enter a whole row.");
}

static void build(struct page *page)
{
    if (!page->target.sql.statement) {
        doc_text(page->doc, ROLE_TEXT, "Press i to write a query over %s; ? lists the views, with examples.",
                 context_run_id(page->context) ? "this run" : "every stored run");
        return;
    }
    struct error err = {0};
    const struct sql_result *result = context_query(page->context, page->target.sql.statement, &err);
    if (result && page->target.sql.shows_one_row) {
        show_row(page, sql_table(result, &page->arena), page->target.sql.row);
        return;
    }
    doc_text(page->doc, ROLE_CODE, "%s", page->target.sql.statement);
    doc_limit(page->doc, 3);
    if (result)
        show_rows(page, result);
    else
        doc_text(page->doc, ROLE_CRITICAL, "%s", err.text);
    doc_gap(page->doc);
}

static void edit(struct request *request)
{
    request->wants = ANSWER_SQL;
    if (request->answer)
        reply_go(request, EFFECT_REPLACE, sql_target(request->page->context, request->answer));
    else
        reply_ask(request, request->page->target.sql.statement, "sql> ");
}

static void later_columns(struct request *request)
{
    const struct window *window = request->page->data;
    if (window->first + window->shown < request->page->table->column_count)
        reply_rebuild(request)->sql.first_column = window->first + window->shown;
}

static void earlier_columns(struct request *request)
{
    const struct window *window = request->page->data;
    reply_rebuild(request)->sql.first_column = first_reaching(request->page, window->first, window->first);
}

static bool is_too_wide(const struct page *page)
{
    return page->data != NULL;
}

static const struct page_key keys[] = {
    {"i", "edit", "Change the query and run it again", edit},
    {"Right|l", "columns", "Show the next columns", later_columns, is_too_wide},
    {"Left|h", NULL, "Show the earlier columns", earlier_columns, is_too_wide},
};

const struct page_kind sql_page = {"rows", "SQL result", "store", PLACE_NONE, false, build, PAGE_KEYS(keys)};
