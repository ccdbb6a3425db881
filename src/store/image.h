/* image.h - a run's facts and settings once more, in one string of bytes that loads many times as fast. */
#pragma once

#include "base/packing.h"
#include "store/store.h"

void image_pack(const struct run *run, struct buffer *bytes);
/* Fills a run that has no facts yet. False, with none added, if the bytes are damaged. */
bool image_unpack(struct run *run, struct unpacker bytes);

/* The same, as a shortcut of a stored run. One with few rows needs none. */

void image_keep(struct store *store, const struct run *run);

/* An image being unpacked on another thread. */
struct image_recall;

/* Between these two, another thread fills the run. The caller may use the store, and read the run's info. */
NEVER_NULL struct image_recall *image_begin_recall(struct store *store, struct run *run);
bool image_end_recall(struct image_recall *recall);
