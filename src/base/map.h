/* map.h - a hash table from a 64-bit key to an array index. Empty when zeroed; operations are O(1) on average. */
#pragma once

#include "base/text.h"

#define NOT_FOUND SIZE_MAX

struct map {
    struct map_slot *slots;
    size_t n, room;
    /* Most keys are ids or indices that count up from 0. Those are an array, which is smaller and stays in the cache.
     */
    uint32_t *dense;
    uint32_t dense_room, hashed;
};

size_t map_get_hashed(const struct map *map, uint64_t key);

static inline size_t map_get(const struct map *map, uint64_t key)
{
    return key < map->dense_room && map->dense[key] ? map->dense[key] - 1 : map_get_hashed(map, key);
}

void map_put(struct map *map, uint64_t key, size_t index);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* Keys for text and for pairs. Two different inputs share a key once in 2^64, which callers may ignore. */
uint64_t hash_text(struct slice text);
uint64_t hash_pair(uint64_t first, uint64_t second);

static inline uint64_t hash_string(const char *text)
{
    return hash_text(slice_of(text));
}
