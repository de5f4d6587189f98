/* Hashes that are equal for parts of a view that differ only in ids, times and numbers in labels.
 */
#pragma once

#include "view/collapse/loop_nest.h"
#include "view/hierarchy.h"
#include "view/request.h"

/* A strand whose steps repeat. A step is a node, and all that hangs from the one before it. */
typedef struct {
    uint32_t strand;
    uint32_t nest;
} og_looping_strand;

typedef struct {
    uint64_t *hashes;             /* by strand: it and all below it, and where it is joined */
    OG_ARRAY(og_loop_nest) nests; /* one for each shape */
    OG_ARRAY(og_looping_strand) looping; /* the last strand first */
} og_shapes;

og_shapes og_shapes_of(const og_view *view, const og_hierarchy *tree, og_collapsing collapsing);
void og_shapes_free(og_shapes *shapes);
