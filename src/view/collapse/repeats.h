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
/* Whether `length` items from `first` on can be an iteration: no overhang reaches beyond them. */
bool og_is_closed(const uint8_t *overhangs, uint32_t first, uint32_t length);

/* Walks along a sequence, and gives each item its index in the rolled-up sequence, which has only
 * the first iteration of each repeat. */
typedef struct {
    const og_repeat *repeat, *end; /* the repeats that have not ended yet */
    uint32_t item;
    uint32_t skipped; /* the items in later iterations of the repeats that have ended */
} og_repeat_cursor;

/* A cursor at the start of a sequence, whose repeats are the range `own` of `all`. */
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
