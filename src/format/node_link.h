/* The nodes and edges of a graph as JSON. */
#pragma once

#include "format/json.h"
#include "graph/graph.h"

/* The members "nodes" and "links". */
void og_put_nodes_and_links(og_json *json, const og_graph *graph);
