#include "journal/address_index.h"

void og_add_address_range(og_address_index *index, uint64_t first, uint64_t end, uint32_t value)
{
    if (first < end)
        OG_PUSH(*index, (og_address_range){first, end, value, OG_NONE});
}

OG_COMPARATOR(compare_ranges, og_address_range, OG_ASCENDING(first), OG_DESCENDING(end),
              OG_ASCENDING(value))

/* From the range at `range` outwards, the first that reaches beyond the address. */
static uint32_t find_outwards(const og_address_index *index, uint32_t range, uint64_t address)
{
    while (range != OG_NONE && index->items[range].end <= address)
        range = index->items[range].outer;
    return range;
}

void og_sort_address_index(og_address_index *index)
{
    OG_SORT(*index, compare_ranges);
    for (uint32_t i = 1; i < index->count; i++)
        index->items[i].outer = find_outwards(index, i - 1, index->items[i].first);
}

const og_address_range *og_range_at(const og_address_index *index, uint64_t address)
{
    const uint32_t low = OG_BINARY_SEARCH(i, 0, index->count, index->items[i].first <= address);
    const uint32_t range = find_outwards(index, low ? low - 1 : OG_NONE, address);
    return range == OG_NONE ? NULL : &index->items[range];
}
