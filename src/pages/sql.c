#include "pages/sql.h"

#include "pages/sections.h"

static struct cell get(const struct spot *spot)
{
    const struct sql_value *value = sql_value_at(spot->data, spot->row, (size_t)spot->field);
    if (value->type == SQL_REAL)
        return TEXT_CELL(arena_printf(spot->scratch, "%.15g", value->real), .raw = true);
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
    return ends_with(name, "_ms")      ? UNIT_MS
           : ends_with(name, "_ns")    ? UNIT_NS
           : ends_with(name, "_bytes") ? UNIT_BYTES
                                       : UNIT_ID;
}

struct table *sql_table(const struct sql_result *result, struct arena *arena)
{
    struct table *table = table_new(arena, NULL, 0);
    for (size_t i = 0; i < result->columns.n; i++) {
        enum unit unit = unit_of(result, i);
        table_add_column(table, (struct column){result->columns.at[i], result->columns.at[i], unit, NULL, get, (int)i,
                                                .shed = (int)i, .grow = unit == UNIT_TEXT});
    }
    table->data = result;
    table->rows = result->rows;
    table->empty = "No rows.";
    return table;
}

/* Kept so that resizing or going back does not run the statement again. */
struct kept_result {
    const char *sql;
    struct sql_result result;
    struct error err;
    bool ok;
};

static void answer_free(void *state)
{
    sql_result_free(&((struct kept_result *)state)->result);
    free(state);
}

static const struct kept_result *answer_for(struct context *context, const char *sql)
{
    struct kept_result *answer = context->sql.state;
    if (answer && answer->sql == sql)
        return answer;
    attachment_clear(&context->sql);
    answer = xcalloc(1, sizeof *answer);
    context->sql = (struct attachment){answer, answer_free};
    struct ids only = {context->run ? &context->run->info.id : NULL, context->run != NULL};
    answer->sql = sql;
    answer->ok = host_save(context->host, &answer->err) &&
                 (!only.n || known(store_find(context->host->store, ID(*only.at))) ||
                  fail(&answer->err, "this run has been forgotten, and SQL reads the store; open its log again")) &&
                 store_query(context->host->store, sql, only, context->host->progress, &answer->result, &answer->err);
    return answer;
}

static void build(struct page *page)
{
    if (!page->target.text) {
        doc_text(page->doc, ROLE_TEXT, "Press i to write a query over %s; ? lists the views, with examples.",
                 page->context->run ? "this run" : "every stored run");
        return;
    }
    const struct kept_result *answer = answer_for(page->context, page->target.text);
    doc_text(page->doc, ROLE_CODE, "%s", page->target.text);
    doc_limit(page->doc, 3);
    if (!answer->ok)
        doc_text(page->doc, ROLE_CRITICAL, "%s", answer->err.text);
    else if (answer->result.cut)
        doc_text(page->doc, ROLE_WARNING, "Only the first %s rows are shown.", NUMBER(answer->result.rows));
    doc_gap(page->doc);
    if (answer->ok)
        page->table = sql_table(&answer->result, &page->arena);
}

static void edit(struct request *request)
{
    if (request->answer)
        reply_go(request, EFFECT_REPLACE,
                 TARGET(PLACE_SQL, .text = context_keep(request->page->context, request->answer)));
    else
        reply_ask(request, request->page->target.text, SQL_PROMPT);
}

static const struct page_key keys[] = {{"i", "edit", "Change the query and run it again", edit}};

const struct page_kind sql_page = {"rows", "SQL result", "store", PLACE_NONE, false, build, PAGE_KEYS(keys)};
