#include "journal/address_index.h"

void og_add_address_range(og_address_index *index, uint64_t first, uint64_t end, uint32_t value)
{
    if (first < end)
        OG_PUSH(*index, (og_address_range){first, end, value, OG_NONE});
}

static int compare_ranges(const void *left, const void *right)
{
    const og_address_range *a = left;
    const og_address_range *b = right;
    if (a->first != b->first)
        return OG_COMPARE(a->first, b->first);
    if (a->end != b->end)
        return OG_COMPARE(b->end, a->end);
    return OG_COMPARE(a->value, b->value);
}

/* From the range at `place` outwards, the first that reaches beyond the address. */
static uint32_t find_outwards(const og_address_index *index, uint32_t place, uint64_t address)
{
    while (place != OG_NONE && index->items[place].end <= address)
        place = index->items[place].outer;
    return place;
}

void og_sort_address_index(og_address_index *index)
{
    OG_SORT(*index, compare_ranges);
    for (uint32_t i = 1; i < index->count; i++)
        index->items[i].outer = find_outwards(index, i - 1, index->items[i].first);
}

const og_address_range *og_range_at(const og_address_index *index, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)index->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (index->items[middle].first <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const uint32_t place = find_outwards(index, low ? low - 1 : OG_NONE, address);
    return place == OG_NONE ? NULL : &index->items[place];
}
