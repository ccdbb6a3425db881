#include "eventlog/json.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

#define YEAR_2200_MS INT64_C(7258118400000)

int64_t json_quantity(const cJSON *item)
{
    int64_t value = NONE;
    if (item && item->type & cJSON_Number && fabs(item->valuedouble) <= (double)LARGEST_INTEGER)
        value = (int64_t)item->valuedouble;
    else
        parse_integer(json_string(item), &value);
    return value >= 0 && value <= LARGEST_INTEGER ? value : NONE;
}

int64_t plausible_time(int64_t epoch_ms)
{
    return epoch_ms > 0 && epoch_ms < YEAR_2200_MS ? epoch_ms : NONE;
}

int64_t json_moment(const cJSON *item)
{
    const char *text = json_string(item);
    if (!text)
        return plausible_time(json_quantity(item));
    struct tm parts = {0};
    const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!fraction)
        return NONE;
    double seconds = *fraction == '.' ? fmod(strtod(fraction, NULL), 1) : 0;
    return plausible_time((int64_t)timegm(&parts) * SECOND_MS + or_zero(scale(SECOND_MS, seconds)));
}

void json_integers(const cJSON *object, const char *key, int_vec *values)
{
    values->n = 0;
    EACH_JSON (item, json_at(object, key))
        if (known(json_quantity(item)))
            vec_push(values, json_quantity(item));
}

/* A tree takes up to 32 times its text's size. A line that needs more than this counts as damaged. */
#define LARGEST_TREE ((size_t)(256 * MIB))

/* With malloc, allocating takes most of cJSON's time. Its hooks have no context, hence one for each thread. */
static _Thread_local struct {
    struct arena *arena;
    size_t bytes_left;
} parsing;

static void *allocate(size_t size)
{
    if (!parsing.arena)
        return malloc(size);
    if (size > parsing.bytes_left)
        return NULL;
    parsing.bytes_left -= size;
    return arena_alloc(parsing.arena, size, 1);
}

static void release(void *memory)
{
    if (!parsing.arena)
        free(memory);
}

static void install_hooks(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}

static const cJSON *parse_whole(struct arena *arena, struct slice line)
{
    static pthread_once_t installed = PTHREAD_ONCE_INIT;
    pthread_once(&installed, install_hooks);
    const char *end = NULL;
    parsing.arena = arena;
    parsing.bytes_left = LARGEST_TREE;
    const cJSON *tree = cJSON_ParseWithLengthOpts(line.at, line.n, &end, false);
    parsing.arena = NULL;
    return cJSON_IsObject(tree) && end == line.at + line.n ? tree : NULL;
}

/* Copies `line` without the contents of its deepest arrays. Returns whether it left anything out. */
static bool prune(struct slice line, struct buffer *pruned)
{
    const size_t deepest = CJSON_NESTING_LIMIT - 8;
    size_t depth = 0;
    size_t dropping_from = 0;
    size_t copied = 0;
    bool quoted = false;
    for (size_t i = 0; i < line.n; i++) {
        char c = line.at[i];
        if (quoted) {
            i += c == '\\';
            quoted = c != '"';
        } else if (c == '"') {
            quoted = true;
        } else if ((c == '[' || c == '{') && ++depth > deepest && c == '[' && !dropping_from) {
            buffer_add(pruned, line.at + copied, i + 1 - copied);
            dropping_from = depth;
        } else if ((c == ']' || c == '}') && depth && depth-- == dropping_from) {
            dropping_from = 0;
            copied = i;
        }
    }
    if (copied)
        buffer_add(pruned, line.at + copied, line.n - copied);
    return copied > 0;
}

const cJSON *json_parse(struct arena *arena, struct slice line, bool *cut)
{
    *cut = false;
    if (!line.n || line.at[0] != '{')
        return NULL;
    const cJSON *tree = parse_whole(arena, line);
    struct buffer pruned = {0};
    if (!tree && prune(line, &pruned)) {
        tree = parse_whole(arena, (struct slice){pruned.at, pruned.n});
        *cut = tree != NULL;
    }
    vec_free(&pruned);
    return tree;
}

const cJSON *json_parse_padded(struct arena *arena, struct slice line, enum deferral deferral,
                               struct recent_values *recent, bool *cut)
{
    const cJSON *tree = quick_json_parse(arena, line, deferral, recent);
    *cut = false;
    return tree ? tree : json_parse(arena, line, cut);
}

struct slice json_pad(struct buffer *text)
{
    vec_reserve(text, text->n + 1 + SCAN_PADDING);
    memset(text->at + text->n, 0, 1 + SCAN_PADDING);
    return (struct slice){text->at, text->n};
}
