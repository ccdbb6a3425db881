#include "eventlog/quick_json.h"

#include "eventlog/lanes.h"

enum { DEEPEST = 400, LONGEST_TEXT = 4 * 1024 * 1024, LONGEST_NUMBER = 40 };

/* Each function takes where a value starts, and returns where it ends, or NULL. With no item, it only checks. */
struct parser {
    struct arena *arena;
    enum deferral deferral;
};

static const char unescaped[256] = {
    ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};

static const char *read_escaped(const struct parser *parser, const char *start, const char *end, char **text)
{
    for (; *end == '\\'; end = string_stop(end + 2))
        if (!unescaped[(unsigned char)end[1]])
            return NULL;
    if (*end != '"')
        return NULL;
    char *into = text ? *text = arena_alloc(parser->arena, (size_t)(end - start) + 1, 1) : NULL;
    for (const char *stop = start; into && stop < end; start = stop + 2) {
        stop = string_stop(start);
        memcpy(into, start, (size_t)(stop - start));
        into += stop - start;
        if (stop < end)
            *into++ = unescaped[(unsigned char)stop[1]];
    }
    return end + 1;
}

static inline const char *read_string(const struct parser *parser, const char *at, char **text)
{
    const char *end = string_stop(++at);
    if (*end != '"')
        return read_escaped(parser, at, end, text);
    if (text)
        *text = memcpy(arena_alloc(parser->arena, (size_t)(end - at) + 1, 1), at, (size_t)(end - at));
    return end + 1;
}

static inline const char *read_number(const char *at, cJSON *item)
{
    size_t digits = digit_count(at);
    double value = 0;
    if (digits && (at[digits] == ',' || at[digits] == '}' || at[digits] == ']')) {
        value = item ? (double)number_of(at, digits) : 0;
    } else {
        char *end = NULL;
        digits = *at == '-' || is_digit(*at) ? strspn(at, "0123456789+-.eE") : 0;
        value = strtod(at, &end);
        if (!digits || digits > LONGEST_NUMBER || end != at + digits)
            return NULL;
    }
    if (item) {
        item->type = cJSON_Number;
        item->valuedouble = value;
    }
    return at + digits;
}

static inline const char *read_word(const char *at, const char *word, int type, cJSON *item)
{
    if (item)
        item->type = type;
    return memcmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static inline bool is_deferred(enum deferral deferral, struct slice key)
{
    return (deferral >= DEFER_UNUSED && (slice_is(key, "Accumulables") || slice_is(key, "Storage Level") ||
                                         slice_is(key, "physicalPlanDescription"))) ||
           (deferral == DEFER_STAGE_DETAILS &&
            (slice_is(key, "RDD Info") || slice_is(key, "Details") || slice_is(key, "Properties")));
}

static const char *read_members(const struct parser *parser, const char *at, cJSON *parent, int depth);
static const char *check_members(const char *at, int depth);

static inline const char *read_value(const struct parser *parser, const char *at, cJSON *item, int depth)
{
    switch (*at) {
    case '"':
        if (item)
            item->type = cJSON_String;
        return read_string(parser, at, item ? &item->valuestring : NULL);
    case '{':
    case '[':
        if (depth >= DEEPEST)
            return NULL;
        return item ? read_members(parser, at, item, depth + 1) : check_members(at, depth + 1);
    case 't':
        return read_word(at, "true", cJSON_True, item);
    case 'f':
        return read_word(at, "false", cJSON_False, item);
    case 'n':
        return read_word(at, "null", cJSON_NULL, item);
    default:
        return read_number(at, item);
    }
}

static const char *check_members(const char *at, int depth)
{
    char close = *at == '{' ? '}' : ']';
    if (at[1] == close)
        return at + 2;
    do {
        if (close == '}' && (*++at != '"' || !(at = read_string(NULL, at, NULL)) || *at != ':'))
            return NULL;
        at = read_value(NULL, at + 1, NULL, depth);
    } while (at && *at == ',');
    return at && *at == close ? at + 1 : NULL;
}

static const char *defer(const char *value, cJSON *item, int depth)
{
    item->type = cJSON_Raw;
    /* cJSON has no const text, but nothing writes to this. */
    memcpy((void *)&item->valuestring, (const void *)&value, sizeof value);
    return read_value(NULL, value, NULL, depth);
}

static const char *read_members(const struct parser *parser, const char *at, cJSON *parent, int depth)
{
    char close = *at == '{' ? '}' : ']';
    cJSON *last = NULL;
    parent->type = close == '}' ? cJSON_Object : cJSON_Array;
    if (at[1] == close)
        return at + 2;
    do {
        cJSON *item = arena_alloc(parser->arena, 1, sizeof *item);
        const char *key = at + 2;
        if (last)
            last->next = item;
        else
            parent->child = item;
        last = item;
        if (close == '}' && (*++at != '"' || !(at = read_string(parser, at, &item->string)) || *at != ':'))
            return NULL;
        const char *value = at + 1;
        bool deferred = close == '}' && is_deferred(parser->deferral, (struct slice){key, (size_t)(at - 1 - key)});
        at = deferred ? defer(value, item, depth) : read_value(parser, value, item, depth);
    } while (at && *at == ',');
    return at && *at == close ? at + 1 : NULL;
}

const cJSON *quick_json_parse(struct arena *arena, struct slice text, enum deferral deferral)
{
    if (!text.n || text.n > LONGEST_TEXT || *text.at != '{')
        return NULL;
    cJSON *tree = arena_alloc(arena, 1, sizeof *tree);
    return read_members(&(struct parser){arena, deferral}, text.at, tree, 0) == text.at + text.n ? tree : NULL;
}

const cJSON *json_open(struct arena *arena, const cJSON *item)
{
    if (!item || item->type != cJSON_Raw)
        return item;
    cJSON *tree = arena_alloc(arena, 1, sizeof *tree);
    read_value(&(struct parser){arena, DEFER_NOTHING}, item->valuestring, tree, 0);
    return tree;
}
