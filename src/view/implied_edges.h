/* The spawns and joins that dependences imply, which a picture does better without. */
#pragma once

#include "base/containers/bitset.h"
#include "view/edges.h"

/* Zeroed, it has none. */
typedef struct {
    const og_forest *forest;
    /* By strand: it follows a sibling, and it precedes one that has the same join. */
    og_bitset *needs_no_spawn, *needs_no_join;
} og_implied_edges;

og_implied_edges og_find_implied_edges(const og_view *view);
/* One on the critical path never is. */
bool og_is_implied(const og_implied_edges *implied, const og_view_edge *edge);
void og_implied_edges_free(og_implied_edges *implied);
