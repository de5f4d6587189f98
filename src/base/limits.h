/* What otter-graph refuses to read. docs/validate.md states the same figures. */
#pragma once

#include <stdint.h>

#define OG_MAX_STRING_BYTES 1048576U
#define OG_MAX_LOCATIONS 1000000U
#define OG_MAX_DEFINITIONS 2000000000U
#define OG_MAX_TASKS 200000000U
/* A record makes at most three nodes, which are numbered in 32 bits. */
#define OG_MAX_RECORDS 1000000000U
/* Sorting may double the history, which is addressed by 32-bit offsets in units of four bytes. */
#define OG_MAX_HISTORY_BYTES 8000000000U
/* The longest pause between two events. Beyond it, one of their timestamps is taken to be wrong. */
#define OG_MAX_PAUSE_SECONDS (366ULL * 24 * 3600)
#define OG_MAX_UNPACKED_BYTES (256ULL << 30)
#define OG_MAX_UNPACKED_FILES 2100000U

/* OG_MAX_PAUSE_SECONDS in ticks. */
static inline uint64_t og_max_pause(uint64_t ticks_per_second)
{
    if (!ticks_per_second || ticks_per_second > UINT64_MAX / OG_MAX_PAUSE_SECONDS)
        return UINT64_MAX;
    return ticks_per_second * OG_MAX_PAUSE_SECONDS;
}
