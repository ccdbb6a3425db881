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

/* The text must be followed by a NUL and SCAN_PADDING readable bytes, and must outlive anything that is deferred. */
const cJSON *quick_json_parse(struct arena *arena, struct slice text, enum deferral deferral);
/* The item itself, or the tree of one that was deferred. */
const cJSON *json_open(struct arena *arena, const cJSON *item);
