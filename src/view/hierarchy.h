/* A view as a tree of strands, which is what collapsing, folding and layout work on. Apart from
 * links, every edge that is not the tree's leads from a strand's end to a strand above it. */
#pragma once

#include "view/view.h"

typedef struct {
    const og_forest *forest;
    /* By strand: the longest chain of links that leads to it from strands of its origin. */
    og_column levels;
    og_children children; /* by level */
    bool borrows_children;
} og_hierarchy;

og_hierarchy og_hierarchy_of(const og_view *view);
void og_hierarchy_free(og_hierarchy *tree);

/* The strand at a place among the children. */
static OG_INLINE uint32_t og_child_strand(const og_hierarchy *tree, uint32_t place)
{
    return og_strand_of(tree->forest, og_child(&tree->children, place));
}

static OG_INLINE uint32_t og_level_of(const og_hierarchy *tree, uint32_t strand)
{
    return og_get_index(&tree->levels, strand);
}

/* The children from the first of `range` on that have its level. */
static inline og_range og_first_level(const og_hierarchy *tree, og_range range)
{
    const uint32_t level = og_level_of(tree, og_child_strand(tree, range.first));
    uint32_t end = range.first + 1;
    while (end < range.end && og_level_of(tree, og_child_strand(tree, end)) == level)
        end++;
    return (og_range){range.first, end};
}
