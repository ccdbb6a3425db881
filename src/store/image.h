/* image.h - a run's facts and settings once more, as shortcuts that load many times as fast as its rows. */
#pragma once

#include "store/store.h"

/* A run with few rows needs none. */
bool image_is_worth_keeping(const struct run *run);

struct image {
    VEC(struct buffer) pieces;
    struct buffer head;
};

/* It needs no store, so any thread may do it. */
struct image image_pack(const struct run *run);
void image_free(struct image image);
/* Frees the image. One that was never packed is not kept. */
void image_keep(struct store *store, const struct run *run, struct image image);

/* An image being unpacked on another thread. */
struct image_recall;

/* Between these two, another thread fills the run's arrays. The caller may use the store, and the run's arena.
 * The second is false, with no facts added, if the image is missing or damaged. */
NEVER_NULL struct image_recall *image_begin_recall(struct store *store, struct run *run);
bool image_end_recall(struct image_recall *recall);
