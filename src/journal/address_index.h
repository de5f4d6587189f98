/* Finds which of many ranges holds an address. The ranges may nest. */
#pragma once

#include "base/memory.h"

typedef struct {
    uint64_t first, end;
    uint32_t value; /* of equal ranges, the one with the greatest counts as the innermost */
    uint32_t outer; /* the index of a range that may hold this one, or OG_NONE */
} og_address_range;

/* Starts zeroed. */
typedef OG_ARRAY(og_address_range) og_address_index;

void og_add_address_range(og_address_index *index, uint64_t first, uint64_t end, uint32_t value);
/* After the last range has been added. */
void og_sort_address_index(og_address_index *index);
/* The innermost range around the address, or NULL. Logarithmic, plus the depth of nesting. */
const og_address_range *og_range_at(const og_address_index *index, uint64_t address);
