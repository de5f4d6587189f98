/* A set of small numbers, a bit each. It is released with free(). */
#pragma once

#include "base/memory.h"

typedef struct {
    uint64_t word;
} og_bitset;

/* Empty, for the numbers below `count`. */
static inline og_bitset *og_bitset_new(size_t count)
{
    return og_alloc(count / 64 + 1, sizeof(og_bitset));
}

static inline void og_bitset_add(og_bitset *set, size_t number)
{
    set[number / 64].word |= (uint64_t)1 << number % 64;
}

static inline bool og_bitset_has(const og_bitset *set, size_t number)
{
    return set[number / 64].word >> number % 64 & 1;
}
