#pragma once

#include <stdint.h>

/* Folds `value` into a running hash. */
static inline uint64_t og_hash(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash * 0x9E3779B97F4A7C15U) ^ (value + 0x632BE59BD9B4E019U);
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
    return mixed ^ (mixed >> 32);
}
