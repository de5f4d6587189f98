/* Maps sparse 64-bit ids to dense numbers. Its memory depends on the number of entries, and never
 * on the size of the ids. */
#pragma once

#include "base/hash.h"
#include "base/memory.h"

typedef struct {
    uint64_t id;
    uint32_t value;
} og_id_slot;

/* Starts zeroed. */
typedef struct {
    size_t identity_end; /* each id below this is its own value, and takes no memory */
    uint32_t *direct;    /* by id, for the usual ids that count up from zero */
    size_t direct_size, direct_capacity;
    og_id_slot *slots; /* a hash table, for the rest */
    size_t slot_count, slots_used;
    size_t count;
} og_id_map;

uint32_t og_id_map_get_hashed(const og_id_map *map, uint64_t id);

/* OG_NONE if the id is absent. */
static inline uint32_t og_id_map_get(const og_id_map *map, uint64_t id)
{
    if (id < map->identity_end)
        return (uint32_t)id;
    if (id < map->direct_size && map->direct[id] != OG_NONE)
        return map->direct[id];
    return map->slots ? og_id_map_get_hashed(map, id) : OG_NONE;
}

/* The id's value, which becomes `value` if the id was absent. `value` is not OG_NONE. */
uint32_t og_id_map_intern(og_id_map *map, uint64_t id, uint32_t value);
/* Gives the entries in no special order, and then false. `at` starts as 0. */
bool og_id_map_next(const og_id_map *map, size_t *at, og_id_slot *entry);
void og_id_map_free(og_id_map *map);

/* Numbers ids from 0, in the order that they first come. */
static inline uint32_t og_id_map_number(og_id_map *map, uint64_t id)
{
    const uint32_t known = og_id_map_get(map, id);
    return known != OG_NONE ? known : og_id_map_intern(map, id, (uint32_t)map->count);
}

/* As og_id_map_number, but returns whether the id is new. */
static inline bool og_id_map_add(og_id_map *map, uint64_t id)
{
    const size_t before = map->count;
    og_id_map_number(map, id);
    return map->count > before;
}
