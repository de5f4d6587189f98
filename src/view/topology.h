/* A view's edges in igraph, and the algorithms that run on them there. */
#pragma once

#include "view/edges.h"

typedef OG_ARRAY(og_view_edge) og_edge_array;

/* Gives a view its graph, unless it is whole or has one: an edge for each pair of nodes that the
 * base has edges between, but for those that would close a cycle. `filter` may be NULL. */
void og_connect(og_view *view, const og_edge_filter *filter);
/* The same with these edges, which it uses up. */
void og_set_graph(og_view *view, og_edge_array edges);
og_view_edge og_graph_edge(const og_view *view, size_t index);

/* Calls `take` for each edge, after all the edges into its source. For a graph with cycles it does
 * nothing. The view must be whole or have its graph. */
void og_each_edge_in_order(const og_view *view, void (*take)(void *data, const og_view_edge *edge),
                           void *data);
