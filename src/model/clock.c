#include "model/clock.h"

uint64_t og_scale_ticks(uint64_t ticks, uint64_t ticks_per_second)
{
    const __uint128_t ns =
        ((__uint128_t)ticks * 1000000000 + ticks_per_second / 2) / ticks_per_second;
    return (uint64_t)OG_MIN(ns, UINT64_MAX);
}
