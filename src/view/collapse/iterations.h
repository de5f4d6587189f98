/* Finds which steps of a sequence are one step in different iterations of a loop. Those share a
 * statement.
 */
#pragma once

#include "base/memory.h"

/* Keys and overhangs are as og_find_repeats takes them. */
typedef struct {
    const uint64_t *keys;
    const uint8_t *overhangs;
    uint32_t count;
} og_steps;

/* The way that the steps take through their statements. */
typedef struct {
    uint32_t *statement_of; /* by step */
    uint32_t step_count, statement_count;
} og_control_flow;

/* These number the statements in the order of their first steps, and take linear time. */

/* Merges the iterations that are equal, in loops of any depth. `statement_of` is NULL if there are
 * none. */
og_control_flow og_merge_equal_iterations(og_steps steps);
/* Merges some more: of iterations that differ in how often an inner loop runs, or in some of their
 * steps. False if there are no more. */
bool og_merge_similar_iterations(og_control_flow *flow, og_steps steps);

/* The root of a statement in a union-find forest, in which each has an earlier one or OG_NONE.
 * Shortens the path. */
uint32_t og_first_original(uint32_t *originals, uint32_t statement);
