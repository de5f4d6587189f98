#include "model/mpi/rank_sets.h"

#include "base/hash.h"

static uint32_t end_of_sets(const og_rank_sets *sets)
{
    return sets->ends.count ? OG_LAST(sets->ends) : 0;
}

/* Numbers the ranges that follow the last set. */
static uint32_t number_new_ranges(og_rank_sets *sets)
{
    uint64_t hash = 0;
    for (size_t i = end_of_sets(sets); i < sets->ranges.count; i++)
        hash =
            og_hash(hash, (uint64_t)sets->ranges.items[i].first << 32 | sets->ranges.items[i].end);
    const uint32_t index = og_id_map_number(&sets->numbers, hash);
    if (index == sets->ends.count)
        OG_PUSH(sets->ends, (uint32_t)sets->ranges.count);
    sets->ranges.count = end_of_sets(sets);
    return index + 1;
}

OG_COMPARATOR(compare_ranges, og_range, OG_ASCENDING(first))

static void merge_new_ranges(og_rank_sets *sets)
{
    const size_t first = end_of_sets(sets);
    og_range *all = sets->ranges.items;
    size_t kept = first;
    if (sets->ranges.count > first)
        og_sort(all + first, sets->ranges.count - first, sizeof *all, compare_ranges);
    for (size_t i = first; i < sets->ranges.count; i++) {
        if (kept > first && all[i].first <= all[kept - 1].end)
            all[kept - 1].end = OG_MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    sets->ranges.count = kept;
}

uint32_t og_number_sources(og_rank_sets *sets, const uint8_t *list, const og_membership *own)
{
    for (uint64_t count = og_take_varint(&list); count; count--)
        OG_PUSH(sets->ranges, og_take_sources(&list));
    if (!own->is_inter)
        OG_PUSH(sets->ranges, (og_range){own->position, own->position + 1});
    merge_new_ranges(sets);
    if (own->is_inter || OG_LAST(sets->ranges).first || OG_LAST(sets->ranges).end < own->size)
        return number_new_ranges(sets);
    sets->ranges.count = end_of_sets(sets);
    return OG_ALL_RANKS;
}

og_range og_ranges_of_set(const og_rank_sets *sets, uint32_t set)
{
    return (og_range){set > 1 ? sets->ends.items[set - 2] : 0, sets->ends.items[set - 1]};
}

void og_send_rank_set(const og_rank_sets *sets, uint32_t set, og_exchange *exchange, uint32_t shard)
{
    const og_range own = og_ranges_of_set(sets, set);
    const uint32_t count = own.end - own.first;
    og_exchange_put(exchange, shard, &count, sizeof count);
    for (uint32_t i = own.first; i < own.end; i++)
        og_exchange_put(exchange, shard, &sets->ranges.items[i], sizeof(og_range));
}

uint32_t og_receive_rank_set(og_rank_sets *sets, og_exchange *exchange)
{
    uint32_t count = 0;
    og_exchange_next(exchange, &count, sizeof count);
    for (og_range each; count && og_exchange_next(exchange, &each, sizeof each); count--)
        OG_PUSH(sets->ranges, each);
    return number_new_ranges(sets);
}

void og_rank_sets_free(og_rank_sets *sets)
{
    og_id_map_free(&sets->numbers);
    OG_FREE(sets->ends.items, sets->ranges.items);
    *sets = (og_rank_sets){0};
}
