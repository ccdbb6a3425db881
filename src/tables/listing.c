#include "tables/listing.h"

#include "stats/order.h"
#include "tables/filter.h"

/* Listing and laying out a row is as much work as visiting several tasks, which is what progress is gauged by. */
enum { ROWS_A_STEP = 4096, ROW_WEIGHT = 8 };

struct ordering ordering_by(const struct table *table, int column)
{
    enum unit unit = table->columns[column].unit;
    return (struct ordering){column, unit != UNIT_TEXT && unit != UNIT_ID};
}

struct ordering first_ordering(const struct table *table)
{
    int column = table_find_column(table, table->sort);
    return (struct ordering){column < 0 ? UNSORTED : column, true};
}

struct text_key {
    const char *text;
    double number; /* where the text is one */
    bool numeric;
    int64_t index;
};

/* Texts are sorted once each, and rows by the rank of theirs: most text columns have few distinct values. */
struct sorter {
    int_vec keys;
    VEC(struct text_key) texts;
    struct map text_at;
    struct arena arena;
};

static void add_key(struct sorter *sorter, const struct column *column, struct cell cell)
{
    if (column->unit != UNIT_TEXT || (!cell.text && !known(cell.number))) {
        vec_push(&sorter->keys, cell.number);
        return;
    }
    uint64_t hash = cell.text ? hash_string(cell.text) : (uint64_t)cell.number;
    size_t index = map_get(&sorter->text_at, hash);
    if (index == NOT_FOUND) {
        map_put(&sorter->text_at, hash, index = sorter->texts.n);
        vec_push(&sorter->texts,
                 (struct text_key){arena_printf(&sorter->arena, "%s", or_else(cell.text, "")),
                                   cell.raw ? strtod(or_else(cell.text, ""), NULL) : (double)cell.number,
                                   cell.raw || !cell.text, (int64_t)index});
    }
    vec_push(&sorter->keys, (int64_t)index);
}

static int compare_texts(const void *a, const void *b)
{
    const struct text_key *first = a;
    const struct text_key *second = b;
    if (first->numeric && second->numeric)
        return (first->number > second->number) - (first->number < second->number);
    return first->numeric != second->numeric ? second->numeric - first->numeric
                                             : compare_naturally(first->text, second->text);
}

static void sort_rows(struct sorter *sorter, struct listing *listing)
{
    int64_t *ranks = xcalloc(sorter->texts.n + 1, sizeof *ranks);
    vec_sort(&sorter->texts, compare_texts);
    for (size_t i = 0; i < sorter->texts.n; i++)
        ranks[sorter->texts.at[i].index] = (int64_t)i;
    int64_t last = 0;
    EACH (key, sorter->keys) {
        if (known(*key)) {
            *key = CLAMP(sorter->texts.n ? ranks[*key] : *key, -2 * LARGEST_SUM, 2 * LARGEST_SUM);
            *key = listing->ordering.descending ? -*key : *key;
            last = MAX(last, *key + 1);
        }
    }
    EACH (key, sorter->keys)
        *key = known(*key) ? *key : last;
    sort_values(sorter->keys.at, listing->rows, sorter->keys.n);
    free(ranks);
}

static bool list_rows(struct listing *listing, const struct filter *filter, const struct progress *progress)
{
    const struct table *table = listing->table;
    int column = listing->ordering.column;
    struct sorter sorter = {0};
    struct arena scratch = {0};
    const char *what = filter->terms.n ? "Filtering" : "Sorting";
    bool ok = table->rows < ROWS_A_STEP || progress_step(progress, what, 0, ROW_WEIGHT * (int64_t)table->rows);
    listing->rows = xcalloc(table->rows + 1, sizeof *listing->rows);
    listing->n = 0;
    for (size_t row = 0; ok && row < table->rows; row++) {
        if (filter_keeps(filter, table, row, &scratch)) {
            listing->rows[listing->n++] = (uint32_t)row;
            if (column != UNSORTED)
                add_key(&sorter, &table->columns[column], table_cell(table, row, (size_t)column, &scratch));
        }
        if (row % ROWS_A_STEP == ROWS_A_STEP - 1) {
            arena_free(&scratch);
            ok = progress_step(progress, what, (int64_t)row, (int64_t)table->rows);
        }
    }
    if (ok)
        sort_rows(&sorter, listing);
    vec_free(&sorter.keys);
    vec_free(&sorter.texts);
    map_free(&sorter.text_at);
    arena_free(&sorter.arena);
    arena_free(&scratch);
    return ok;
}

bool listing_open(struct listing *listing, const struct table *table, struct ordering ordering, const char *filter,
                  const struct progress *progress, struct error *err)
{
    struct filter parsed;
    if (ordering.column >= (int)table->column_count)
        ordering.column = UNSORTED;
    *listing = (struct listing){table, ordering, table->rows};
    bool ok = filter_parse(&parsed, table, filter, err);
    if (ok && (parsed.terms.n || ordering.column != UNSORTED))
        ok = list_rows(listing, &parsed, progress) || fail_cancelled(err);
    filter_free(&parsed);
    if (!ok) {
        listing_close(listing);
        *listing = (struct listing){table, {UNSORTED}, table->rows};
    }
    return ok;
}

struct listing listing_of(const struct table *table)
{
    struct listing listing;
    struct error never;
    listing_open(&listing, table, first_ordering(table), NULL, NULL, &never);
    return listing;
}

void listing_close(struct listing *listing)
{
    free(listing->rows);
    *listing = (struct listing){0};
}

size_t listing_find_row(const struct listing *listing, size_t row)
{
    for (size_t position = listing->rows ? 0 : row; position < listing->n; position++)
        if (listing_row(listing, position) == row)
            return position;
    return NOT_FOUND;
}

size_t listing_find_target(const struct listing *listing, const struct target *target)
{
    for (size_t position = 0; target->place != PLACE_NONE && position < listing->n; position++) {
        struct target link = table_link(listing->table, listing_row(listing, position));
        if (target_equal(&link, target))
            return position;
    }
    return NOT_FOUND;
}
