/* The spawns and joins that follow from dependences by transitivity. A picture is clearer without
 * them. */
#pragma once

#include "base/containers/bitset.h"
#include "view/edges.h"

/* Zeroed, it implies no edge. */
typedef struct {
    const og_forest *forest;
    /* By strand: whether it depends on a sibling; and whether a strand with the same join depends
     * on it. */
    og_bitset *needs_no_spawn, *needs_no_join;
} og_implied_edges;

og_implied_edges og_find_implied_edges(const og_view *view);
/* An edge on the critical path never counts as implied. */
bool og_is_implied(const og_implied_edges *implied, const og_view_edge *edge);
void og_implied_edges_free(og_implied_edges *implied);
