/* A stable counting sort in which the caller moves the items. Call og_count_key for each item, then
 * og_start_placing, and then og_place_key for each item in the same order, which gives its
 * position. */
#pragma once

#include "base/memory.h"

typedef struct {
    /* Once all are placed, the items of a key lie from first[key] up to first[key + 1]. The caller
     * frees it. */
    uint32_t *first;
    size_t key_count;
} og_counting_sort;

static inline og_counting_sort og_counting_sort_new(size_t key_count)
{
    return (og_counting_sort){og_alloc(key_count + 2, sizeof(uint32_t)), key_count};
}

static inline void og_count_key(const og_counting_sort *sort, size_t key)
{
    sort->first[key + 2]++;
}

/* Returns the number of items. */
static inline uint32_t og_start_placing(const og_counting_sort *sort)
{
    for (size_t i = 2; i < sort->key_count + 2; i++)
        sort->first[i] += sort->first[i - 1];
    return sort->first[sort->key_count + 1];
}

static inline uint32_t og_place_key(const og_counting_sort *sort, size_t key)
{
    return sort->first[key + 1]++;
}
