/* Finds which steps of a sequence are one step in different rounds of a loop. Those share a place.
 */
#pragma once

#include "base/memory.h"

/* Keys and overhangs are as og_find_repeats takes them. */
typedef struct {
    const uint64_t *keys;
    const uint8_t *overhangs;
    uint32_t count;
} og_steps;

/* The way that the steps take through their places. */
typedef struct {
    uint32_t *place_of; /* by step */
    uint32_t step_count, place_count;
} og_route;

/* These number the places in the order of their first steps, and take linear time. */

/* Merges the rounds that are equal, in loops of any depth. `place_of` is NULL if there are none. */
og_route og_merge_equal_rounds(og_steps steps);
/* Merges some more: of rounds that differ in how often an inner loop runs, or in some of their
 * steps. False if there are no more. */
bool og_merge_like_rounds(og_route *route, og_steps steps);

/* The root of a place in a union-find forest, in which each has an earlier one or OG_NONE. Shortens
 * the path. */
uint32_t og_first_original(uint32_t *originals, uint32_t place);
