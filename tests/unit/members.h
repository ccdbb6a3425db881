/* members.h - reading a cJSON tree, which the tests use for answers and reports so as not to rely on our own reader. */
#pragma once

#include "base/units.h"

#include <cJSON.h>

#define EACH_MEMBER(item, parent)                                                                                      \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

static inline const cJSON *member_at(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *member_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(member_at(object, key));
}

/* NONE for anything but a number of 0 or more. */
static inline int64_t quantity_of(const cJSON *item)
{
    return cJSON_IsNumber(item) && item->valuedouble >= 0 ? (int64_t)item->valuedouble : NONE;
}

static inline int64_t member_integer(const cJSON *object, const char *key)
{
    return quantity_of(member_at(object, key));
}
