/* Works out the edges of a view, and keeps it acyclic. igraph does the sorting, and finds the
 * cycles. */
#pragma once

#include "view/edges.h"

/* Makes a view store its edges: one for each pair of nodes that the base has edges between, except
 * those that would close a cycle. Does nothing if the view is whole, or stores them already. A
 * view must have been through this before it is written. */
void og_store_edges(og_view *view);
/* The same, without the edges of the base that `filter` finds implied. */
void og_store_filtered_edges(og_view *view, const og_edge_filter *filter);
/* Stores the given edges, and takes over the array. */
void og_set_edges(og_view *view, og_edge_array edges);

/* Calls `take` for each edge, in the topological order of the sources. In a view that may have
 * cycles, only the edges to higher node numbers count. The view must be a subgraph or store its
 * edges. */
void og_each_edge_in_order(const og_view *view, void (*take)(void *data, const og_edge *edge),
                           void *data);
