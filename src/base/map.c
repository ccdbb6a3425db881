#include "base/map.h"

#include "base/packing.h"

/* Most texts are a few bytes long, for which a call into the library costs more than the hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

struct map_slot {
    uint64_t key;
    size_t filled; /* the index plus one, so that zeroed slots are free */
};

static size_t home_of(const struct map *map, uint64_t key)
{
    return (size_t)(((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15)) >> 32) & (map->room - 1);
}

static size_t position_of(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].filled && map->slots[at].key != key)
        at = (at + 1) & (map->room - 1);
    return at;
}

size_t map_get_hashed(const struct map *map, uint64_t key)
{
    return map->hashed ? map->slots[position_of(map, key)].filled - 1 : NOT_FOUND;
}

static void grow(struct map *map)
{
    struct map larger = *map;
    larger.room = MAX(map->room * 2, 8);
    larger.slots = xcalloc(larger.room, sizeof *larger.slots);
    for (size_t i = 0; i < map->room; i++)
        if (map->slots[i].filled)
            larger.slots[position_of(&larger, map->slots[i].key)] = map->slots[i];
    free(map->slots);
    *map = larger;
}

static bool put_dense(struct map *map, uint64_t key, size_t index)
{
    enum { MOST_GAP = 8 };
    if (index >= UINT32_MAX || key >= MAX(map->dense_room, MIN(MOST_GAP * (map->n + 4), UINT32_MAX / 2)) ||
        map_get_hashed(map, key) != NOT_FOUND)
        return false;
    if (key >= map->dense_room) {
        size_t room = map->dense_room;
        map->dense = grow_array(map->dense, &room, key + 1, sizeof *map->dense);
        memset(map->dense + map->dense_room, 0, (room - map->dense_room) * sizeof *map->dense);
        map->dense_room = (uint32_t)room;
    }
    map->n += !map->dense[key];
    map->dense[key] = (uint32_t)index + 1;
    return true;
}

static void remove_dense(struct map *map, uint64_t key)
{
    if (key < map->dense_room && map->dense[key]) {
        map->dense[key] = 0;
        map->n--;
    }
}

void map_put(struct map *map, uint64_t key, size_t index)
{
    if (put_dense(map, key, index))
        return;
    remove_dense(map, key);
    if (((size_t)map->hashed + 1) * 3 > map->room * 2)
        grow(map);
    struct map_slot *slot = &map->slots[position_of(map, key)];
    map->n += !slot->filled;
    map->hashed += !slot->filled;
    *slot = (struct map_slot){key, index + 1};
}

void map_remove(struct map *map, uint64_t key)
{
    remove_dense(map, key);
    if (map_get_hashed(map, key) == NOT_FOUND)
        return;
    size_t mask = map->room - 1;
    size_t hole = position_of(map, key);
    /* Later entries of the same run move back, so that a search never stops early at the hole. */
    for (size_t at = (hole + 1) & mask; map->slots[at].filled; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].filled = 0;
    map->n--;
    map->hashed--;
}

void map_free(struct map *map)
{
    free(map->slots);
    free(map->dense);
    *map = (struct map){0};
}

uint64_t hash_text(struct slice text)
{
    return XXH3_64bits(text.at, text.n);
}

uint64_t hash_pair(uint64_t first, uint64_t second)
{
    /* Bytes in a fixed order, since stores keep these hashes and move between machines. */
    uint64_t bytes = little_endian(second);
    return XXH3_64bits_withSeed(&bytes, sizeof bytes, first);
}
