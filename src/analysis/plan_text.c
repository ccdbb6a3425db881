/* The names inside a plan's text. Spark prints it for people, and cuts it short, so every search may find nothing. */
#include "analysis/plan.h"

#include "base/glyph.h"

enum { MOST_KEY_CELLS = 32 };

static bool slice_starts(struct slice text, const char *prefix)
{
    return text.n >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

static struct slice slice_from(struct slice text, size_t at)
{
    return (struct slice){text.at + at, text.n - at};
}

/* The length of the run-specific id that `text` starts with, or 0. */
static size_t id_length(struct slice text)
{
    size_t n = 1;
    if (text.at[0] == '#') {
        while (n < text.n && is_digit(text.at[n]))
            n++;
        return n == 1 ? 0 : n + (n < text.n && text.at[n] == 'L');
    }
    if (text.at[0] != ',' || (!slice_starts(text, ", [plan_id=") && !slice_starts(text, ", [id=#")))
        return 0;
    while (n < text.n && text.at[n - 1] != ']')
        n++;
    return n;
}

static void add_clean(struct buffer *clean, struct slice text)
{
    for (size_t at = 0; at < text.n;) {
        size_t skip = id_length(slice_from(text, at));
        if (!skip)
            buffer_add(clean, text.at + at, 1);
        at += MAX(skip, 1);
    }
}

const char *plan_clean(struct arena *arena, struct slice text)
{
    struct buffer clean = {0};
    add_clean(&clean, text);
    return buffer_finish(&clean, arena);
}

void plan_add_shape(struct buffer *shape, struct slice text)
{
    for (size_t at = 0; at < text.n;) {
        size_t end = at + id_length(slice_from(text, at));
        const char *quote = text.at[at] == '\'' ? memchr(text.at + at + 1, '\'', text.n - at - 1) : NULL;
        if (end > at) {
            at = end;
        } else if (quote || is_digit(text.at[at])) {
            for (at = quote ? (size_t)(quote - text.at) + 1 : at;
                 !quote && at < text.n && (is_digit(text.at[at]) || strchr(".-:", text.at[at]));)
                at++;
            buffer_put(shape, "?");
        } else {
            buffer_add(shape, text.at + at++, 1);
        }
    }
}

struct slice node_metadata(const struct node *node, const char *key)
{
    struct slice line;
    for (struct slice rest = slice_of(node->metadata); rest.n && slice_next(&rest, '\n', &line);)
        if (slice_starts(line, key) && slice_starts(slice_from(line, strlen(key)), ": "))
            return slice_from(line, strlen(key) + 2);
    return (struct slice){0};
}

static int nesting(char c)
{
    return (c == '[' || c == '(') - (c == ']' || c == ')');
}

struct slice take_bracketed(struct slice *text)
{
    size_t open = 0;
    while (open < text->n && nesting(text->at[open]) <= 0)
        open++;
    int depth = 0;
    for (size_t at = open; at < text->n; at++) {
        depth += nesting(text->at[at]);
        if (!depth) {
            struct slice inside = {text->at + open + 1, at - open - 1};
            *text = slice_from(*text, at + 1);
            return inside;
        }
    }
    return (struct slice){0};
}

bool take_item(struct slice *list, struct slice *item)
{
    if (!list->n)
        return false;
    size_t at = 0;
    for (int depth = 0; at < list->n && (depth > 0 || list->at[at] != ','); at++)
        depth += nesting(list->at[at]);
    *item = slice_trim((struct slice){list->at, at});
    *list = slice_from(*list, MIN(at + 1, list->n));
    return true;
}

/* The planner's own wrappers around a key hide the user's column. */
static struct slice unwrap_key(struct slice key)
{
    while (slice_starts(key, "knownfloatingpointnormalized(") || slice_starts(key, "normalizenanandzero(")) {
        struct slice rest = key;
        struct slice inside = take_bracketed(&rest);
        if (!inside.at)
            break;
        key = inside;
    }
    for (size_t at = 0; at < key.n; at++)
        if (key.at[at] == ' ' &&
            (slice_starts(slice_from(key, at), " ASC") || slice_starts(slice_from(key, at), " DESC")))
            key.n = at;
    return key;
}

const char *plan_columns(struct arena *arena, struct slice list)
{
    struct buffer columns = {0};
    for (struct slice item; take_item(&list, &item);) {
        if (!item.n || (!list.n && is_digit(item.at[0]))) /* a shuffle's list ends in its partition count */
            continue;
        buffer_separate(&columns, ", ");
        add_clean(&columns, unwrap_key(item));
    }
    return columns.n ? buffer_finish(&columns, arena) : NULL;
}

const char *node_keys(struct arena *arena, const struct node *node)
{
    enum node_kind kind = node->kind;
    struct slice text = slice_of(node->text);
    if (kind == NODE_SHUFFLE)
        text = slice_of(strstr(or_else(node->text, ""), "partitioning("));
    else if (kind == NODE_AGGREGATE)
        text = slice_of(strstr(or_else(node->text, ""), "=["));
    else if (kind == NODE_JOIN && !contains_any(node->name, "NestedLoop|Cartesian"))
        text = slice_of(strchr(or_else(node->text, ""), '['));
    else if (kind == NODE_WINDOW)
        take_bracketed(&text);
    else if (kind != NODE_SORT)
        return NULL;
    struct slice keys = take_bracketed(&text);
    /* A window with no partition prints its ordering in that place. */
    if (kind == NODE_WINDOW && contains_any(arena_text(arena, keys.at, keys.n), " ASC| DESC"))
        return NULL;
    return plan_columns(arena, keys);
}

static struct slice word_at(const char *text)
{
    return (struct slice){text, text ? strcspn(text, " ,[(") : 0};
}

/* The first path, and whether it is all there is. */
static struct slice first_path(const struct node *node, bool *whole)
{
    struct slice location = node_metadata(node, "Location");
    const char *text = location.at ? location.at : or_else(node->text, "");
    const char *index = strstr(text, location.at ? "Index" : "FileIndex");
    const char *command = strstr(text, "RelationCommand ");
    const char *open = index ? strchr(index, '[') : NULL;
    const char *start = open ? open + 1 : command ? command + strlen("RelationCommand ") : NULL;
    struct slice path = {start, start ? strcspn(start, ",]\n") : 0};
    *whole = path.n > 3 && (!open || start[path.n] == ']') && memcmp(start + path.n - 3, "...", 3) != 0;
    return path;
}

const char *node_path(struct arena *arena, const struct node *node)
{
    bool whole = false;
    struct slice path = first_path(node, &whole);
    return whole ? arena_text(arena, path.at, path.n) : NULL;
}

/* Partition folders, dates and globs say which part of a table was read, and not which table. */
static struct slice table_folder(struct slice path)
{
    struct slice folder = {0};
    for (struct slice piece; slice_next(&path, '/', &piece);)
        if (piece.n && !is_digit(piece.at[0]) && !memchr(piece.at, '=', piece.n) && !memchr(piece.at, '*', piece.n) &&
            !slice_starts(piece, "part-"))
            folder = piece;
    return folder;
}

const char *node_catalog_table(struct arena *arena, const struct node *node)
{
    const char *name = or_else(node->name, "");
    struct slice table = {0};
    if (contains(name, "JDBCRelation(")) {
        struct slice rest = slice_of(name);
        table = take_bracketed(&rest);
    } else if (starts_with(name, "BatchScan ")) {
        table = word_at(name + strlen("BatchScan "));
    } else if (contains(name, "Scan ") && !contains(name, "ExistingRDD")) {
        const char *space = strchr(strstr(name, "Scan ") + strlen("Scan "), ' ');
        table = word_at(space ? space + 1 : NULL);
    }
    if (slice_starts(table, "spark_catalog."))
        table = slice_from(table, strlen("spark_catalog."));
    bool named = table.n && !memchr(table.at, ' ', table.n) && !slice_is(table, node_format(node));
    return named ? arena_text(arena, table.at, table.n) : NULL;
}

const char *node_table(struct arena *arena, const struct node *node)
{
    const char *table = node_catalog_table(arena, node);
    if (table)
        return starts_with(table, "default.") ? table + strlen("default.") : table;
    bool whole = false;
    struct slice folder = table_folder(first_path(node, &whole));
    return folder.n ? arena_text(arena, folder.at, folder.n) : NULL;
}

const char *node_format(const struct node *node)
{
    static const char *const formats[] = {"parquet", "orc", "csv", "json", "text", "avro", "xml", "jdbc", "hive"};
    static const char *const scans[] = {"ParquetScan", "OrcScan", "CSVScan", "JsonScan", "TextScan", "AvroScan"};
    const char *after = strstr(or_else(node->name, ""), "Scan ");
    for (size_t i = 0; i < COUNT(formats); i++)
        if ((after && slice_is(word_at(after + strlen("Scan ")), formats[i])) ||
            (i < COUNT(scans) && contains(node->text, scans[i])))
            return formats[i];
    return contains(node->name, "JDBCRelation") ? "jdbc" : NULL;
}

const char *node_label(struct arena *arena, const struct node *node)
{
    enum node_kind kind = node->kind;
    struct slice name = word_at(or_else(node->name, "?"));
    if (kind == NODE_SCAN || kind == NODE_WRITE) {
        const char *table = node_table(arena, node);
        if (table)
            return arena_printf(arena, "%s %s", kind == NODE_SCAN ? "Scan" : "Write", table);
        if (kind == NODE_WRITE)
            return "Write";
    }
    if (contains(node->name, "ExistingRDD"))
        return "Scan RDD";
    if (starts_with(node->name, "Execute "))
        name = word_at(node->name + strlen("Execute "));
    const char *keys = node_keys(arena, node);
    if (keys)
        return arena_printf(arena, "%.*s(%s)", (int)name.n, name.at,
                            text_shorten(arena, slice_of(keys), MOST_KEY_CELLS));
    return arena_text(arena, name.at, name.n);
}
