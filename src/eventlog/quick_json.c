#include "eventlog/quick_json.h"

#include "eventlog/lanes.h"

enum { DEEPEST = 400, LONGEST_TEXT = 4 * 1024 * 1024, LONGEST_NUMBER = 40 };

/* Each function takes where a value starts, and returns where it ends, or NULL. With no item, it only checks. */
struct parser {
    struct arena *arena;
    enum deferral deferral;
    struct recent_values *recent;
    const char *end;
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
        item->type |= cJSON_Number;
        item->valuedouble = value;
    }
    return at + digits;
}

static inline const char *read_word(const char *at, const char *word, int type, cJSON *item)
{
    if (item)
        item->type |= type;
    return memcmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* In the order of recent_values. Those from RDD_INFO on are deferred only in a stage's events. */
enum long_member { ACCUMULABLES, STORAGE_LEVEL, PLAN_AS_PROSE, RDD_INFO, DETAILS, PROPERTIES, NOT_LONG };

static inline enum long_member long_member_of(struct slice key)
{
    if (slice_is(key, "Accumulables"))
        return ACCUMULABLES;
    if (slice_is(key, "Storage Level"))
        return STORAGE_LEVEL;
    if (slice_is(key, "physicalPlanDescription"))
        return PLAN_AS_PROSE;
    if (slice_is(key, "RDD Info"))
        return RDD_INFO;
    if (slice_is(key, "Details"))
        return DETAILS;
    return slice_is(key, "Properties") ? PROPERTIES : NOT_LONG;
}

static const char *read_members(const struct parser *parser, const char *at, cJSON *parent, int depth);
static const char *check_members(const char *at, int depth);

static inline const char *read_value(const struct parser *parser, const char *at, cJSON *item, int depth)
{
    switch (*at) {
    case '"':
        if (item)
            item->type |= cJSON_String;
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

static const char *read_long_member(const struct parser *parser, const char *at, cJSON *item, int depth,
                                    enum long_member member)
{
    struct slice *recent = parser->recent ? parser->recent->at[member] : NULL;
    const size_t count = recent ? COUNT(parser->recent->at[member]) : 0;
    if (parser->deferral >= (member < RDD_INFO ? DEFER_UNUSED : DEFER_STAGE_DETAILS)) {
        item->type |= cJSON_Raw;
        /* cJSON has no const text, but nothing writes to this. */
        memcpy((void *)&item->valuestring, (const void *)&at, sizeof at);
        item = NULL;
    }
    for (size_t i = 0; !item && i < count; i++)
        if (recent[i].n && recent[i].n < (size_t)(parser->end - at) && memcmp(at, recent[i].at, recent[i].n) == 0)
            return at + recent[i].n;
    const char *end = read_value(parser, at, item, depth);
    /* A number does not show where it ends. */
    if (end && count && strchr("{[\"", *at)) {
        memmove(recent + 1, recent, (count - 1) * sizeof *recent);
        recent[0] = (struct slice){at, (size_t)(end - at)};
    }
    return end;
}

static const char *read_members(const struct parser *parser, const char *at, cJSON *parent, int depth)
{
    char close = *at == '{' ? '}' : ']';
    cJSON *last = NULL;
    parent->type |= close == '}' ? cJSON_Object : cJSON_Array;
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
        size_t length = close == '}' ? (size_t)(at - 1 - key) : 0;
        enum long_member member = long_member_of((struct slice){key, length});
        /* A key with an escape is shorter than it is spelt. */
        item->type =
            length && length <= LONGEST_MARKED_KEY && item->string[length - 1] ? (int)length << KEY_LENGTH_SHIFT : 0;
        at = member == NOT_LONG ? read_value(parser, at + 1, item, depth)
                                : read_long_member(parser, at + 1, item, depth, member);
    } while (at && *at == ',');
    return at && *at == close ? at + 1 : NULL;
}

const cJSON *quick_json_parse(struct arena *arena, struct slice text, enum deferral deferral,
                              struct recent_values *recent)
{
    if (!text.n || text.n > LONGEST_TEXT || *text.at != '{')
        return NULL;
    cJSON *tree = arena_alloc(arena, 1, sizeof *tree);
    return read_members(&(struct parser){arena, deferral, recent, text.at + text.n}, text.at, tree, 0) ==
                   text.at + text.n
               ? tree
               : NULL;
}

const cJSON *json_open(struct arena *arena, const cJSON *item)
{
    if (!item || !cJSON_IsRaw(item))
        return item;
    cJSON *tree = arena_alloc(arena, 1, sizeof *tree);
    read_value(&(struct parser){arena, DEFER_NOTHING}, item->valuestring, tree, 0);
    return tree;
}
