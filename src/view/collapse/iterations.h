/* Recovers a program's statements from the steps that it ran. Two steps have the same statement if
 * they are the same step in different iterations of a loop. For example, the steps A B C B C D run
 * the statements 0 1 2 1 2 3. */
#pragma once

#include "base/memory.h"

/* Keys and overhangs are as og_find_repeats takes them. */
typedef struct {
    const uint64_t *keys;
    const uint8_t *overhangs;
    uint32_t count;
} og_steps;

/* Which statement each step runs. */
typedef struct {
    uint32_t *statement_of; /* by step */
    uint32_t step_count, statement_count;
} og_control_flow;

/* Both functions number the statements in the order of their first steps, and take linear time. */

/* Merges the iterations that are equal, in loops of any depth. `statement_of` is NULL if there are
 * none. */
og_control_flow og_merge_equal_iterations(og_steps steps);
/* Also merges iterations that differ in how often an inner loop runs, or in some of their steps.
 * Call it until it returns false, which means that nothing more was merged. */
bool og_merge_similar_iterations(og_control_flow *flow, og_steps steps);

/* The find of a union-find forest, with path halving. `originals` has each statement's parent, or
 * OG_NONE. */
uint32_t og_first_original(uint32_t *originals, uint32_t statement);

/* Renumbers the statements, and returns the new statement of each step, for the caller to free. The
 * statements of a loop get consecutive numbers. A statement that only some iterations run stands
 * between its neighbours, however late it first runs. */
uint32_t *og_order_statements(const og_control_flow *flow);
