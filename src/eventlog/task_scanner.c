/* Each step takes the position and returns the next one, or NULL to give the line up to cJSON.
 * Every step passes NULL on, and the NUL at the end of the line stops them all. */
#include "eventlog/task_event.h"

enum { MOST_DIGITS = 15, DEEPEST_SKIP = 16 };

struct scan {
    struct task_event *event;
    update_vec *updates;
};

/* A memcmp of one word becomes one instruction; with any more, the call costs more than the comparing. */
static inline bool same_bytes(const char *a, const char *b, size_t length)
{
    enum { WORD = 8 };
    if (length < WORD)
        return memcmp(a, b, length) == 0;
    for (size_t i = 0; i < length - WORD; i += WORD)
        if (memcmp(a + i, b + i, WORD) != 0)
            return false;
    return memcmp(a + length - WORD, b + length - WORD, WORD) == 0;
}

static inline const char *expect(const char *at, const char *literal, size_t length)
{
    return at && same_bytes(at, literal, length) ? at + length : NULL;
}

#define EXPECT(at, literal) expect(at, literal, sizeof(literal) - 1)

static inline const char *optional(const char *at, const char *past)
{
    return past ? past : at;
}

static inline const char *scan_integer(const char *at, int64_t *value)
{
    if (!at)
        return NULL;
    bool negative = *at == '-';
    const char *digits = at + negative;
    while (*digits == '0' && is_digit(digits[1]))
        digits++;
    uint64_t sum = 0;
    for (at = digits; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = (negative && *digits != '0') || at - digits > MOST_DIGITS ? NONE : (int64_t)sum;
    return at > digits ? at : NULL;
}

/* The compiler turns these into SSE2 on x86 and NEON on Arm, so every machine runs the same code. */
typedef char byte_lanes __attribute__((vector_size(16)));
typedef uint64_t word_lanes __attribute__((vector_size(16)));

static inline int first_set_byte(uint64_t word)
{
    return (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_clzll(word) : __builtin_ctzll(word)) / 8;
}

/* The first quote, backslash or NUL. */
static inline const char *string_stop(const char *at)
{
    for (byte_lanes bytes;; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        word_lanes stops = (word_lanes)((bytes == '"') | (bytes == '\\') | (bytes == 0));
        if (stops[0] | stops[1])
            return stops[0] ? at + first_set_byte(stops[0]) : at + 8 + first_set_byte(stops[1]);
    }
}

/* Gives up on one with an escape in it. */
static inline const char *scan_string(const char *at, struct slice *text)
{
    const char *close = at && *at == '"' ? string_stop(at + 1) : NULL;
    if (!close || *close != '"')
        return NULL;
    *text = (struct slice){at + 1, (size_t)(close - at - 1)};
    return close + 1;
}

static const char *scan_flag(const char *at, int64_t *value)
{
    const char *past_true = EXPECT(at, "true");
    *value = past_true != NULL;
    return past_true ? past_true : EXPECT(at, "false");
}

static const char *skip_value(const char *at, int depth)
{
    struct slice text;
    int64_t number = 0;
    if (!at || depth > DEEPEST_SKIP)
        return NULL;
    if (*at == '"')
        return scan_string(at, &text);
    if (*at == 't' || *at == 'f')
        return scan_flag(at, &number);
    if (*at != '{' && *at != '[')
        return *at == 'n' ? EXPECT(at, "null") : scan_integer(at, &number);
    char close = *at == '{' ? '}' : ']';
    if (at[1] == close)
        return at + 2;
    do {
        at = close == '}' ? EXPECT(scan_string(at + 1, &text), ":") : at + 1;
        at = skip_value(at, depth + 1);
    } while (at && *at == ',');
    return at && *at == close ? at + 1 : NULL;
}

/* A number, bare for Spark's own metrics and quoted for SQL's. A user's accumulator can hold anything. */
static inline const char *scan_amount(const char *at, int64_t *amount)
{
    if (!at)
        return NULL;
    const char *past = *at == '"' ? EXPECT(scan_integer(at + 1, amount), "\"") : scan_integer(at, amount);
    if (past)
        return past;
    *amount = NONE;
    return skip_value(at, 0);
}

static const char *scan_accumulable(const struct scan *scan, const char *at)
{
    struct accumulator_update update = {NONE, NONE};
    struct slice name = {0};
    int64_t running_total = 0;
    at = scan_integer(EXPECT(at, "{\"ID\":"), &update.id);
    at = scan_string(EXPECT(at, ",\"Name\":"), &name);
    at = scan_amount(EXPECT(at, ",\"Update\":"), &update.amount);
    at = scan_amount(EXPECT(at, ",\"Value\":"), &running_total);
    at = optional(at, EXPECT(at, ",\"Internal\":true,\"Count Failed Values\":true"));
    at = optional(at, EXPECT(at, ",\"Metadata\":\"sql\""));
    for (struct slice key; at && *at == ',';)
        at = skip_value(EXPECT(scan_string(at + 1, &key), ":"), 0);
    task_event_accumulate(scan->event, scan->updates, name, update);
    return EXPECT(at, "}");
}

static const char *scan_accumulables(const struct scan *scan, const char *at)
{
    if (*at != '[' || at[1] == ']')
        return EXPECT(at, "[]");
    do
        at = scan_accumulable(scan, at + 1);
    while (at && *at == ',');
    return EXPECT(at, "]");
}

static inline bool is_key(const char *at, const struct task_key *key)
{
    return EXPECT(at + key->length + 1, "\":") && same_bytes(at + 1, key->name, key->length);
}

/* Looks from the expected key onwards first, since releases differ mostly by the keys that they lack. */
static const struct task_key *find_key(const char *at, const struct task_key *keys, const struct task_key *expected)
{
    for (const struct task_key *key = expected; key->name; key++)
        if (is_key(at, key))
            return key;
    for (const struct task_key *key = keys; key < expected; key++)
        if (is_key(at, key))
            return key;
    return NULL;
}

static const char *scan_object(const struct scan *scan, const char *at, const struct task_key *keys);

static const char *scan_member(const struct scan *scan, const char *at, const struct task_key *key)
{
    switch (key->kind) {
    case KEY_NUMBER:
        return scan_integer(at, &scan->event->slot[key->slot]);
    case KEY_FLAG:
        return scan_flag(at, &scan->event->slot[key->slot]);
    case KEY_WORD:
        return scan_string(at, &scan->event->word[key->slot]);
    case KEY_OBJECT:
        return scan_object(scan, at, key->members);
    case KEY_ACCUMULABLES:
        return scan_accumulables(scan, at);
    }
    return NULL;
}

static const char *scan_object(const struct scan *scan, const char *at, const struct task_key *keys)
{
    if (*at != '{')
        return NULL;
    const struct task_key *expected = keys;
    do {
        if (*++at != '"')
            return NULL;
        const struct task_key *key = find_key(at, keys, expected);
        struct slice unknown;
        if (key) {
            at = scan_member(scan, at + key->length + 3, key);
            expected = key + 1;
        } else {
            at = skip_value(EXPECT(scan_string(at, &unknown), ":"), 0);
        }
    } while (at && *at == ',');
    return EXPECT(at, "}");
}

bool task_event_scan(struct slice line, struct task_event *event, update_vec *updates)
{
    if (!EXPECT(line.at, "{\"Event\":\"SparkListenerTask"))
        return false;
    task_event_reset(event, updates);
    struct scan scan = {event, updates};
    if (scan_object(&scan, line.at, task_event_keys) == line.at + line.n) {
        struct slice name = event->word[WORD_EVENT];
        if (slice_is(name, "SparkListenerTaskStart") ||
            (slice_is(name, "SparkListenerTaskEnd") && slice_is(event->word[WORD_REASON], "Success")))
            return true;
    }
    updates->n = event->first_update;
    return false;
}
