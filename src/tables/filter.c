#include "tables/filter.h"

#include "stats/order.h"

#include <strings.h>

struct term {
    const char *text;
    int column; /* or -1 for a word to find anywhere */
    unsigned relations;
    int64_t number;
};

static int column_starting(const struct table *table, const char *name)
{
    int found = table_find_column(table, name);
    for (size_t i = 0; found < 0 && i < table->column_count; i++)
        if (strncasecmp(or_else(table->columns[i].title, ""), name, strlen(name)) == 0 ||
            starts_with(table->columns[i].key, name))
            found = (int)i;
    return found;
}

static bool parse_value(struct arena *arena, enum unit unit, const char *text, int64_t *number)
{
    if (unit == UNIT_FLAG) {
        *number = text_is(text, "yes");
        return is_any(text, "yes|no");
    }
    if (unit == UNIT_MONEY) {
        char *end = NULL;
        *number = scale(MILLION, strtod(text, &end));
        return end > text && !*end;
    }
    if (unit == UNIT_BYTES)
        return parse_bytes(text, 1, number);
    if (unit == UNIT_PERCENT)
        text = arena_text(arena, text + (*text == '+'), strcspn(text + (*text == '+'), "%"));
    if (unit != UNIT_MS && unit != UNIT_NS && unit != UNIT_CHANGE_MS)
        return parse_integer(text, number);
    bool ok = parse_duration(text, 1, number);
    *number = scale(*number, unit == UNIT_NS ? (double)NS_PER_MS : 1);
    return ok;
}

static const char *example_of(enum unit unit)
{
    if (unit == UNIT_BYTES)
        return "64m";
    return unit == UNIT_MS || unit == UNIT_NS ? "5s" : "10";
}

static bool add_term(struct filter *filter, const struct table *table, char *word, struct error *err)
{
    size_t name_length = strcspn(word, "<>=!");
    size_t sign_length = strspn(word + name_length, "<>=!");
    int column =
        name_length && sign_length ? column_starting(table, arena_text(&filter->arena, word, name_length)) : -1;
    if (column < 0) {
        if (name_length && strpbrk(word, "<>"))
            return fail(err, "no column starts with %.*s", (int)name_length, word);
        vec_push(&filter->terms, (struct term){word + (*word == '!'), -1, *word == '!' ? 0 : EQUAL});
        return true;
    }
    const char *sign = arena_text(&filter->arena, word + name_length, sign_length);
    struct term term = {word + name_length + sign_length, column};
    term.relations =
        (strchr(sign, '<') ? LESS : 0U) | (strchr(sign, '>') ? GREATER : 0U) | (strchr(sign, '=') ? EQUAL : 0U);
    if (*sign == '!')
        term.relations = LESS | GREATER;
    const struct column *it = &table->columns[column];
    if (it->unit != UNIT_TEXT && !parse_value(&filter->arena, it->unit, term.text, &term.number))
        return fail(err, "%s is not a value of %s; try one like %s", or_else(term.text, "nothing"),
                    or_else(it->title, it->key), example_of(it->unit));
    vec_push(&filter->terms, term);
    return true;
}

bool filter_parse(struct filter *filter, const struct table *table, const char *text, struct error *err)
{
    *filter = (struct filter){0};
    struct slice word;
    for (struct slice rest = slice_of(text); slice_next(&rest, ' ', &word);)
        if (word.n && !add_term(filter, table, arena_text(&filter->arena, word.at, word.n), err))
            return false;
    return true;
}

/* Fractions do not sort as text does: 0.25 is less than 0.5. */
static int compare_with(struct cell cell, const char *text, const char *value)
{
    char *end = NULL;
    double number = strtod(value, &end);
    if (!*end && end > value && (cell.raw || cell.unit == UNIT_ID)) {
        double own = strtod(text, NULL);
        return (own > number) - (own < number);
    }
    return strcasecmp(text, value) == 0 ? 0 : compare_naturally(text, value);
}

static enum relation relation_of(int order)
{
    if (!order)
        return EQUAL;
    return order < 0 ? LESS : GREATER;
}

static bool holds(const struct term *term, const struct table *table, size_t row, struct arena *scratch)
{
    if (term->column >= 0) {
        struct cell cell = table_cell(table, row, (size_t)term->column, scratch);
        if (table->columns[term->column].unit != UNIT_TEXT)
            return known(cell.number) && term->relations & relation_of(compare_values(cell.number, term->number));
        int order = compare_with(cell, cell_text(cell, scratch), term->text);
        return term->relations & relation_of(order);
    }
    bool found = false;
    for (size_t i = 0; !found && i < table->column_count; i++)
        if (table->columns[i].unit == UNIT_TEXT || (table->columns[i].unit == UNIT_ID && is_digit(*term->text)))
            found = contains_caseless(cell_text(table_cell(table, row, i, scratch), scratch), term->text);
    return found == (term->relations == EQUAL);
}

bool filter_keeps(const struct filter *filter, const struct table *table, size_t row, struct arena *scratch)
{
    EACH (term, filter->terms)
        if (!holds(term, table, row, scratch))
            return false;
    return true;
}

void filter_free(struct filter *filter)
{
    vec_free(&filter->terms);
    arena_free(&filter->arena);
}
