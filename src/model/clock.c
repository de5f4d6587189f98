#include "model/clock.h"

uint64_t og_scale_ticks(uint64_t ticks, uint64_t ticks_per_second)
{
    const __uint128_t ns =
        ((__uint128_t)ticks * 1000000000 + ticks_per_second / 2) / ticks_per_second;
    return (uint64_t)OG_MIN(ns, UINT64_MAX);
}

uint64_t og_time_at(const og_clock *clock, uint64_t axis_ns)
{
    const uint64_t ns = og_saturating_sub(axis_ns, clock->start_ns);
    const double gained = clock->drift / (1 + clock->drift) * (double)ns;
    __uint128_t ticks = (__uint128_t)((__int128_t)ns - (int64_t)gained);
    if (clock->ticks_per_second)
        ticks = ticks * clock->ticks_per_second / 1000000000;
    return (uint64_t)OG_MIN(clock->first_time + ticks, UINT64_MAX);
}
