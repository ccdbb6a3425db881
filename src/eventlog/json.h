/* json.h - reading an event's tree. A member that is absent, null or of another type reads as unrecorded. */
#pragma once

#include "base/text.h"
#include "base/units.h"
#include "eventlog/quick_json.h"

/* Integers from here on are not exact in a double, and no real count or size comes near. */
#define LARGEST_INTEGER INT64_C(999999999999999)

static inline const cJSON *json_at(const cJSON *object, const char *key)
{
    for (const cJSON *item = object ? object->child : NULL; item && item->string; item = item->next)
        if (item->string[0] == key[0] && strcmp(item->string, key) == 0)
            return item;
    return NULL;
}

static inline const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_at(object, key));
}

#define EACH_JSON(item, parent)                                                                                        \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

/* A number or a string of digits, from 0 to LARGEST_INTEGER; anything else is NONE. */
int64_t json_quantity(const cJSON *item);
int64_t json_integer(const cJSON *object, const char *key);
/* Epoch milliseconds, from a number or from ISO 8601 text in UTC. */
int64_t json_time(const cJSON *object, const char *key);
/* NONE for a time that no clock could have shown. */
int64_t plausible_time(int64_t epoch_ms);
void json_integers(const cJSON *object, const char *key, int_vec *values);

/* Parses one whole line; NULL if it is not a JSON object. Arrays nested deeper than cJSON allows are emptied,
 * and `*cut` is then set. The tree is in `arena`, and is not for cJSON_Delete. */
const cJSON *json_parse(struct arena *arena, struct slice line, bool *cut);

/* The same, but quickly, for a line as quick_json_parse needs it. */
const cJSON *json_parse_padded(struct arena *arena, struct slice line, enum deferral deferral, bool *cut);
/* Makes a buffer's text such a line. */
struct slice json_pad(struct buffer *text);
