/* The graph as text. */
#pragma once

#include "otter-graph/graph.h"
#include "otter-graph/writer.h"

void og_write_dot(og_writer *out, const og_graph *graph);
void og_write_graphml(og_writer *out, const og_graph *graph);
