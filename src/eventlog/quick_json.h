/* quick_json.h - parsing the compact JSON that Spark writes, several times as fast as cJSON and into the same trees.
 * It gives up on anything unusual, sound or not, which cJSON then judges. */
#pragma once

#include "base/text.h"

#include <cJSON.h>

/* Searches read this far past a text's end. */
enum { SCAN_PADDING = 64 };

/* Members that are long and seldom read. They are checked, and left as cJSON_Raw for json_open. */
enum deferral {
    DEFER_NOTHING,
    DEFER_UNUSED,       /* a stage's accumulables, an RDD's storage level, and a plan as prose */
    DEFER_STAGE_DETAILS /* those, and what a job's start has already said of a stage */
};

/* A member's type also holds the length of its key, above the bits that cJSON uses. It is 0 in cJSON's own trees. */
enum { KEY_LENGTH_SHIFT = 16, LONGEST_MARKED_KEY = 0x7FFF };

/* The last values of each kind of long member. An event repeats much of the one before it, and a copy needs no check.
 * They point into the lines, so empty it when those go. Empty when zeroed. */
struct recent_values {
    struct slice at[6][4];
};

/* The text must be followed by a NUL and SCAN_PADDING readable bytes, and must outlive anything that is deferred.
 * `recent` may be NULL. */
const cJSON *quick_json_parse(struct arena *arena, struct slice text, enum deferral deferral,
                              struct recent_values *recent);
/* The item itself, or the tree of one that was deferred. */
const cJSON *json_open(struct arena *arena, const cJSON *item);
