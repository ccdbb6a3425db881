/* json.h - reading an event's tree. A member that is absent, null or of another type reads as unrecorded. */
#pragma once

#include "base/text.h"
#include "base/units.h"
#include "eventlog/quick_json.h"

/* Integers from here on are not exact in a double, and no real count or size comes near. */
#define LARGEST_INTEGER INT64_C(999999999999999)

/* Inline, and called by macros, so that the length of a literal key is known. */
__attribute__((always_inline)) static inline const cJSON *json_at(const cJSON *object, const char *key)
{
    const size_t length = strlen(key);
    for (const cJSON *item = object ? object->child : NULL; item && item->string; item = item->next) {
        size_t marked = (size_t)item->type >> KEY_LENGTH_SHIFT;
        if (marked ? marked == length && memcmp(item->string, key, length) == 0 : strcmp(item->string, key) == 0)
            return item;
    }
    return NULL;
}

static inline const char *json_string(const cJSON *item)
{
    return item && item->type & cJSON_String ? item->valuestring : NULL;
}

#define json_text(object, key) json_string(json_at(object, key))

#define EACH_JSON(item, parent)                                                                                        \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

/* A number or a string of digits, from 0 to LARGEST_INTEGER; anything else is NONE. */
int64_t json_quantity(const cJSON *item);
#define json_integer(object, key) json_quantity(json_at(object, key))
/* Epoch milliseconds, from a number or from ISO 8601 text in UTC. */
int64_t json_moment(const cJSON *item);
#define json_time(object, key) json_moment(json_at(object, key))
/* NONE for a time that no clock could have shown. */
int64_t plausible_time(int64_t epoch_ms);
void json_integers(const cJSON *object, const char *key, int_vec *values);

/* Parses one whole line; NULL if it is not a JSON object. Arrays nested deeper than cJSON allows are emptied,
 * and `*cut` is then set. The tree is in `arena`, and is not for cJSON_Delete. */
const cJSON *json_parse(struct arena *arena, struct slice line, bool *cut);

/* The same, but quickly, for a line as quick_json_parse needs it. */
const cJSON *json_parse_padded(struct arena *arena, struct slice line, enum deferral deferral,
                               struct recent_values *recent, bool *cut);
/* Makes a buffer's text such a line. */
struct slice json_pad(struct buffer *text);
