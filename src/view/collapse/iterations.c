#include "view/collapse/iterations.h"

#include "base/containers/id_map.h"
#include "view/collapse/repeats.h"

/* By step: the earlier step that it repeats, or OG_NONE. NULL if no step repeats another. */
static uint32_t *find_originals(og_steps steps)
{
    og_repeats found = {0};
    og_find_repeats(steps.keys, steps.overhangs, steps.count, UINT32_MAX, &found);
    if (!found.count) {
        free(found.items);
        return NULL;
    }
    uint32_t *originals = og_alloc_none(steps.count);
    /* An iteration has at most half the steps of its loop, so all levels together take linear time.
     */
    while (found.count) {
        const og_repeat outer = found.items[--found.count];
        for (uint32_t i = outer.period; i < outer.period * outer.times; i++)
            originals[outer.first + i] = outer.first + i - outer.period;
        const size_t first_inner = found.count;
        og_find_repeats(steps.keys + outer.first, steps.overhangs + outer.first, outer.period,
                        UINT32_MAX, &found);
        for (size_t i = first_inner; i < found.count; i++)
            found.items[i].first += outer.first;
    }
    free(found.items);
    return originals;
}

/* Overwrites each step's original with the number of its statement, and returns how many statements
 * there are. */
static uint32_t number_statements(uint32_t *originals, uint32_t count)
{
    uint32_t statements = 0;
    for (uint32_t i = 0; i < count; i++)
        originals[i] = originals[i] == OG_NONE ? statements++ : originals[originals[i]];
    return statements;
}

og_control_flow og_merge_equal_iterations(og_steps steps)
{
    og_control_flow flow = {find_originals(steps), steps.count, 0};
    if (flow.statement_of)
        flow.statement_count = number_statements(flow.statement_of, steps.count);
    return flow;
}

/* Merges each statement into its original, and frees `originals`. Returns whether any were
 * merged. */
static bool merge_statements(og_control_flow *flow, uint32_t *originals)
{
    const uint32_t before = flow->statement_count;
    flow->statement_count = number_statements(originals, before);
    for (uint32_t i = 0; i < flow->step_count; i++)
        flow->statement_of[i] = originals[flow->statement_of[i]];
    free(originals);
    return flow->statement_count < before;
}

/* Finds repeats in the sequence of statements. That sequence has each inner loop only once, so
 * iterations match even if their inner loops ran different numbers of times. */
static bool merge_repeating_statements(og_control_flow *flow, og_steps steps)
{
    uint64_t *keys = og_alloc(flow->statement_count, sizeof *keys);
    uint8_t *overhangs = og_alloc(flow->statement_count, sizeof *overhangs);
    for (uint32_t i = 0; i < steps.count; i++) {
        keys[flow->statement_of[i]] = steps.keys[i];
        overhangs[flow->statement_of[i]] = steps.overhangs[i];
    }
    uint32_t *originals = find_originals((og_steps){keys, overhangs, flow->statement_count});
    OG_FREE(keys, overhangs);
    return originals && merge_statements(flow, originals);
}

uint32_t og_first_original(uint32_t *originals, uint32_t statement)
{
    while (originals[statement] != OG_NONE) {
        if (originals[originals[statement]] != OG_NONE)
            originals[statement] = originals[originals[statement]];
        statement = originals[statement];
    }
    return statement;
}

/* Merges equal steps that follow the same statement or, going backwards, that lead to the same one.
 * This is a Stallings folding. An iteration that differs from the others then shares all its other
 * steps with them. Nothing merges unless some loop is known already. */
static bool merge_equal_neighbours(og_control_flow *flow, og_steps steps, bool goes_backwards)
{
    uint32_t *originals = og_alloc_none(flow->statement_count);
    og_id_map neighbours = {0}; /* from a statement and a key, to the neighbour with that key */
    uint32_t from = OG_NONE;
    for (uint32_t i = 0; i < steps.count; i++) {
        const uint32_t step = goes_backwards ? steps.count - 1 - i : i;
        const uint32_t own = og_first_original(originals, flow->statement_of[step]);
        const uint32_t known = og_first_original(
            originals, og_id_map_intern(&neighbours, og_hash(from, steps.keys[step]), own));
        if (own != known)
            originals[OG_MAX(own, known)] = OG_MIN(own, known);
        /* The next step is a neighbour of `own` anyway, and may match a neighbour of `known`
         * too. */
        from = known;
    }
    og_id_map_free(&neighbours);
    return merge_statements(flow, originals);
}

bool og_merge_similar_iterations(og_control_flow *flow, og_steps steps)
{
    return merge_equal_neighbours(flow, steps, false) ||
           merge_equal_neighbours(flow, steps, true) || merge_repeating_statements(flow, steps);
}
