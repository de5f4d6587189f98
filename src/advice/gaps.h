/* Gaps are the pieces of a node's work between the creations of its children.
 *
 *     og_gaps in = og_gaps_of(weights, node);
 *     for (og_gap gap; og_next_gap(&in, &gap);)
 */
#pragma once

#include "analysis/weights.h"

typedef struct {
    uint64_t ns;
    uint32_t before, after; /* the first nodes of the children around it, or OG_NONE */
} og_gap;

typedef struct {
    const og_weights *weights;
    uint32_t node, last_child;
    og_range children;
    uint64_t offset_ns, new_offset_ns;
    bool is_done;
} og_gaps;

static OG_INLINE og_gaps og_gaps_of(const og_weights *weights, uint32_t node)
{
    return (og_gaps){weights, node, OG_NONE, og_children_at(&weights->dag->children, node),
                     .is_done = false};
}

/* An upper bound, since a few children may be no tasks. */
static OG_INLINE uint32_t og_children_left(const og_gaps *in)
{
    return in->children.end - in->children.first;
}

/* False after the last gap, which ends the node. */
static OG_INLINE bool og_next_gap(og_gaps *in, og_gap *gap)
{
    const og_dag *dag = in->weights->dag;
    if (in->is_done)
        return false;
    uint32_t child = OG_NONE;
    while (child == OG_NONE && og_children_left(in)) {
        child = og_child(&dag->children, in->children.first++);
        if (!og_node_kinds[og_kind_of(&dag->forest, child)].begins_task)
            child = OG_NONE;
    }
    in->is_done = child == OG_NONE;
    uint64_t end = og_weight_of(in->weights, in->node);
    if (!in->is_done)
        end = OG_MIN(end, og_get(&in->weights->offset_ns, og_strand_of(&dag->forest, child)));
    *gap = (og_gap){og_saturating_sub(end, in->offset_ns), in->last_child, child};
    in->offset_ns += gap->ns;
    in->last_child = child;
    return true;
}

/* Sets the length of the gap that has just been read, which must not grow. Once one gap of a node
 * is changed, all its later gaps must be set too. */
static OG_INLINE void og_set_gap(og_weights *weights, og_gaps *in, uint64_t ns)
{
    const og_forest *forest = &weights->dag->forest;
    in->new_offset_ns += ns;
    const uint64_t saved = in->offset_ns - in->new_offset_ns;
    if (!saved)
        return;
    if (!in->is_done) {
        og_set(&weights->offset_ns, og_strand_of(forest, in->last_child), in->new_offset_ns);
        return;
    }
    og_set(&weights->work_ns, in->node,
           og_saturating_sub(og_get(&weights->work_ns, in->node), saved));
    if (og_kind_of(forest, in->node) == OG_NODE_TEAM)
        og_set(&weights->longest_ns, in->node, in->new_offset_ns);
}
