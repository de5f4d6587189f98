#include "base/containers/id_map.h"

#include <string.h>

/* An id goes in the direct table if that leaves the table at least this full. */
enum {
    DIRECT_SPARSENESS = 8,
    DIRECT_SLACK = 256
};

static og_id_slot *find_slot(const og_id_map *map, uint64_t id)
{
    const size_t mask = map->slot_count - 1;
    size_t at = og_hash(0, id) & mask;
    while (map->slots[at].value != OG_NONE && map->slots[at].id != id)
        at = (at + 1) & mask;
    return &map->slots[at];
}

uint32_t og_id_map_get_hashed(const og_id_map *map, uint64_t id)
{
    return find_slot(map, id)->value;
}

static void grow_slots(og_id_map *map)
{
    og_id_slot *old = map->slots;
    const size_t old_count = map->slot_count;
    map->slot_count = OG_MAX(old_count * 2, (size_t)16);
    map->slots = og_resize(NULL, map->slot_count, sizeof *map->slots);
    memset(map->slots, 0xFF, map->slot_count * sizeof *map->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].value != OG_NONE)
            *find_slot(map, old[i].id) = old[i];
    free(old);
}

/* Memory that is not written is not resident, so only a little more than is wanted is filled in. */
static void grow_direct(og_id_map *map, size_t wanted)
{
    const size_t size = wanted + wanted / 64;
    map->direct = og_grow(map->direct, &map->direct_capacity, size, sizeof *map->direct);
    memset(map->direct + map->direct_size, 0xFF, (size - map->direct_size) * sizeof *map->direct);
    map->direct_size = size;
}

uint32_t og_id_map_intern(og_id_map *map, uint64_t id, uint32_t value)
{
    const uint32_t known = og_id_map_get(map, id);
    if (known != OG_NONE)
        return known;
    map->count++;
    if (id == map->identity_end && value == id) {
        map->identity_end++;
        return value;
    }
    if (id >= map->direct_size && id < map->count * DIRECT_SPARSENESS + DIRECT_SLACK)
        grow_direct(map, id + 1);
    if (id < map->direct_size) {
        map->direct[id] = value;
        return value;
    }
    if (map->slots_used * 3 >= map->slot_count * 2)
        grow_slots(map);
    map->slots_used++;
    *find_slot(map, id) = (og_id_slot){id, value};
    return value;
}

bool og_id_map_next(const og_id_map *map, size_t *at, og_id_slot *entry)
{
    const size_t unhashed = OG_MAX(map->identity_end, map->direct_size);
    while (*at < unhashed + map->slot_count) {
        const size_t index = (*at)++;
        if (index < map->identity_end)
            *entry = (og_id_slot){index, (uint32_t)index};
        else if (index < unhashed)
            *entry = (og_id_slot){index, map->direct[index]};
        else
            *entry = map->slots[index - unhashed];
        if (entry->value != OG_NONE)
            return true;
    }
    return false;
}

void og_id_map_free(og_id_map *map)
{
    OG_FREE(map->direct, map->slots);
    *map = (og_id_map){0};
}
