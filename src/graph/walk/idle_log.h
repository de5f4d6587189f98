/* Measures how long the threads of one process's teams have no task to run.
 *
 * The level is the number of those threads, minus the tasks that run or are ready. It changes only
 * when a task becomes ready, waits or ends, whichever thread runs the task. The changes are logged
 * in any order, so they are kept in bins by time, at four bytes each, and each bin is sorted at the
 * end. */
#pragma once

#include "base/memory.h"

typedef enum {
    OG_ONE_MORE_READY,
    OG_ONE_LESS_READY
} og_readiness;

/* Zeroed, it keeps nothing. */
typedef struct {
    uint64_t origin, length;      /* in ticks */
    unsigned unit_bits, bin_bits; /* a unit is one tick, except in a very long run */
    og_indices *bins;
} og_idle_log;

og_idle_log og_idle_log_new(uint64_t origin, uint64_t length, size_t tasks);
/* Frees the log, and returns the idle time: the integral of the level, where it is above zero. */
uint64_t og_idle_log_finish(og_idle_log *log, int64_t first_level);

static OG_INLINE void og_log_change(const og_idle_log *log, uint64_t time, og_readiness change)
{
    if (!log->bins)
        return;
    const uint64_t units =
        OG_MIN(og_saturating_sub(time, log->origin), log->length) >> log->unit_bits;
    const uint64_t bin = units >> log->bin_bits;
    og_indices *changes = &log->bins[bin];
    /* The log is full when memory is at its peak, so the bins grow in small steps. */
    if (changes->count == changes->capacity) {
        changes->capacity += changes->capacity / 8 + 32;
        changes->items = og_resize(changes->items, changes->capacity, sizeof *changes->items);
    }
    changes->items[changes->count++] = (uint32_t)(units - (bin << log->bin_bits)) << 1 | change;
}
