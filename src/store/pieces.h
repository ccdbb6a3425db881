/* pieces.h - some of a record's items as bytes. A number is packed as its difference from the one above it, which for
 * most ids and times is small. A text is its text_place. */
#pragma once

#include "base/packing.h"
#include "store/records.h"

void pack_items(struct buffer *bytes, const struct record *record, struct any_vec items);
/* Fills items that are zeroed. Their lists go to the arena. */
void unpack_items(struct unpacker *bytes, const struct record *record, struct any_vec items, struct words texts,
                  struct arena *arena);
