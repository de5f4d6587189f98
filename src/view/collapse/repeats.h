/* Finds tandem repeats: stretches of a sequence that follow each other unchanged, as the iterations
 * of a loop do. */
#pragma once

#include "base/memory.h"

/* Every period up to this is tried. A longer period is found where a window of this many items
 * recurs. */
enum {
    OG_SHORT_PERIOD = 16
};

/* `times` iterations of `period` items. */
typedef struct {
    uint32_t first, period, times;
} og_repeat;

typedef OG_ARRAY(og_repeat) og_repeats;

/* Appends the outermost repeats of a sequence to `found`, in order. Takes linear time.
 *
 * An item's overhang is the number of later items that must be in the same iteration, such as the
 * steps up to the wait that joins a task. It is less than OG_SHORT_PERIOD. `overhangs` may be
 * NULL. */
void og_find_repeats(const uint64_t *items, const uint8_t *overhangs, uint32_t count,
                     uint32_t max_period, og_repeats *found);

/* The items in all iterations but the first. */
static inline uint32_t og_items_saved(og_repeat repeat)
{
    return (repeat.times - 1) * repeat.period;
}

static inline uint32_t og_end_of_repeat(og_repeat repeat)
{
    return repeat.first + repeat.times * repeat.period;
}
