/* The shape of a strand is a hash of the strand and of all that hangs from it. Two parts of a view
 * have one shape if they differ only in ids, times, and numbers in labels.
 *
 * A strand is a sequence of steps: a step is a node, with the strands that hang from the node
 * before it. Steps that repeat make a loop. */
#pragma once

#include "view/collapse/loop_nest.h"
#include "view/hierarchy.h"
#include "view/request.h"

typedef struct {
    uint64_t *hashes;       /* by strand; where the strand is joined is part of its shape */
    uint32_t *nest_numbers; /* by strand: its index in `nests` plus one, or 0 if it has no loops */
    OG_ARRAY(og_loop_nest) nests;
} og_shapes;

og_shapes og_shapes_of(const og_view *view, const og_hierarchy *tree, og_collapsing collapsing);
void og_shapes_free(og_shapes *shapes);

/* NULL if the strand has no loops. */
static inline const og_loop_nest *og_loop_nest_of(const og_shapes *shapes, uint32_t strand)
{
    if (!shapes->nests.count || !shapes->nest_numbers[strand])
        return NULL;
    return &shapes->nests.items[shapes->nest_numbers[strand] - 1];
}
