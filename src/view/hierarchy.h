/* A view as a tree of strands, which collapsing, folding and layout work on. Every edge is an edge
 * of this tree, a link, or a join from a strand's end to a strand above it. */
#pragma once

#include "view/view.h"

typedef struct {
    const og_forest *forest;
    /* By strand: its level, which is the length of the longest chain of dependences that leads to
     * it through its siblings. */
    og_column levels;
    og_children children; /* sorted by level */
    bool borrows_children;
} og_hierarchy;

og_hierarchy og_hierarchy_of(const og_view *view);
void og_hierarchy_free(og_hierarchy *tree);

/* The strand at an index among the children. */
static OG_INLINE uint32_t og_child_strand(const og_hierarchy *tree, uint32_t index)
{
    return og_strand_of(tree->forest, og_child(&tree->children, index));
}

static OG_INLINE uint32_t og_level_of(const og_hierarchy *tree, uint32_t strand)
{
    return og_get_index(&tree->levels, strand);
}

/* The leading children of `range` that have the same level. */
static inline og_range og_first_level(const og_hierarchy *tree, og_range range)
{
    const uint32_t level = og_level_of(tree, og_child_strand(tree, range.first));
    uint32_t end = range.first + 1;
    while (end < range.end && og_level_of(tree, og_child_strand(tree, end)) == level)
        end++;
    return (og_range){range.first, end};
}
