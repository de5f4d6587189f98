/* Parallel loops. */
#pragma once

#include "base/containers/column.h"

/* The cores that this process may use. */
size_t og_usable_cores(void);
/* How many threads may work on one trace: the usable cores, unless it has been set. */
size_t og_threads(void);
void og_set_threads(size_t count);

/* Calls `work` once for each index below `count`, and hands the indices out in order. It uses at
 * most `max_threads` threads, this one included. Calls may nest, and all together use at most
 * og_threads() threads. Index 0 is always the calling thread's. */
void og_parallel_for(size_t count, size_t max_threads, void (*work)(void *data, size_t index),
                     void *data);

/* A loop over many items takes them in ranges, each of which is whole blocks of a column. */
enum {
    OG_RANGE_LENGTH = 16 * OG_BLOCK_LENGTH
};

static inline size_t og_range_count(size_t items)
{
    return (items + OG_RANGE_LENGTH - 1) / OG_RANGE_LENGTH;
}

static inline og_range og_range_at(size_t items, size_t index)
{
    const size_t first = index * OG_RANGE_LENGTH;
    return (og_range){(uint32_t)first, (uint32_t)OG_MIN(first + OG_RANGE_LENGTH, items)};
}
