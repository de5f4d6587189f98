/* The clock of a process. */
#pragma once

#include <stdint.h>

/* The times of two processes cannot be compared. */
typedef struct {
    uint64_t ticks_per_second;
    uint64_t first_time, last_time; /* of its actions */
} og_clock;

uint64_t og_scale_ticks(uint64_t ticks, uint64_t ticks_per_second);

/* Saturates. */
static inline uint64_t og_ticks_to_ns(uint64_t ticks, uint64_t ticks_per_second)
{
    if (ticks_per_second == 1000000000 || ticks_per_second == 0)
        return ticks;
    return og_scale_ticks(ticks, ticks_per_second);
}
