/* Finds the stretches of a sequence that repeat, as the iterations of a loop do. */
#pragma once

#include "base/memory.h"

/* Every period up to this is tried. A longer one is found by a stretch of this length that recurs.
 */
enum {
    OG_SHORT_PERIOD = 16
};

/* `times` iterations of `period` items. */
typedef struct {
    uint32_t first, period, times;
} og_repeat;

typedef OG_ARRAY(og_repeat) og_repeats;

/* Appends the outermost ones of a sequence, in order, in linear time. An item's overhang is how
 * many items later an iteration may end at the earliest, and under OG_SHORT_PERIOD; `overhangs` may
 * be NULL. */
void og_find_repeats(const uint64_t *items, const uint8_t *overhangs, uint32_t count,
                     uint32_t max_period, og_repeats *found);
/* Whether so many items from `first` on have no overhang beyond their end. */
bool og_is_closed(const uint8_t *overhangs, uint32_t first, uint32_t length);

/* Goes along a sequence, in which all the iterations of each repeat take the places of the first.
 */
typedef struct {
    const og_repeat *repeat, *end; /* those that are not over */
    uint32_t item;
    uint32_t skipped; /* by the repeats that are */
} og_repeat_cursor;

/* For a sequence that has that range of `all`. */
static inline og_repeat_cursor og_first_item(const og_repeats *all, og_range own)
{
    if (own.first == own.end)
        return (og_repeat_cursor){0};
    return (og_repeat_cursor){all->items + own.first, all->items + own.end, 0, 0};
}

/* The repeat that the item is in, or NULL. */
static inline const og_repeat *og_repeat_at(const og_repeat_cursor *at)
{
    if (at->repeat == at->end || at->item < at->repeat->first)
        return NULL;
    return at->repeat;
}

static inline uint32_t og_rolled_index(const og_repeat_cursor *at)
{
    const og_repeat *repeat = og_repeat_at(at);
    if (!repeat)
        return at->item - at->skipped;
    return repeat->first + (at->item - repeat->first) % repeat->period - at->skipped;
}

static inline void og_advance(og_repeat_cursor *at)
{
    const og_repeat *repeat = og_repeat_at(at);
    at->item++;
    if (repeat && at->item == repeat->first + repeat->period * repeat->times) {
        at->skipped += repeat->period * (repeat->times - 1);
        at->repeat++;
    }
}
