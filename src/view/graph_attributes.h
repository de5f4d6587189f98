/* Attributes as igraph's own: strings for text and ids, booleans for flags, and doubles for the
 * rest. One that is left out is "", false or NaN. Those that set must be inside igraph's lock. */
#pragma once

#include "view/attributes.h"

void og_set_node_attributes(igraph_t *graph, uint32_t node, const og_node_values *described);
/* False if a number is too large for a double to have held it exactly. */
OG_MUST_CHECK bool og_get_node_attributes(og_node_values *into, const og_view *view, uint32_t node);

/* `edges` has one for each of the graph's. */
void og_set_edge_attributes(igraph_t *graph, const og_dag *dag, const og_view_edge *edges);
/* But for its ends. */
og_view_edge og_get_edge_attributes(const igraph_t *graph, const og_dag *dag, size_t index);
