/* image.h - the rows of a run's fact tables once more, in one string of bytes that loads many times as fast. */
#pragma once

#include "base/packing.h"
#include "store/store.h"

void image_pack(const struct run *run, struct buffer *bytes);
/* Fills a run that has no facts yet. False, with none added, if the bytes are damaged. */
bool image_unpack(struct run *run, struct unpacker bytes);

/* The same, as a shortcut of a stored run. One with few rows needs none. */
void image_keep(struct store *store, const struct run *run);
bool image_recall(struct store *store, struct run *run);
