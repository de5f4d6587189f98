/* What the graph says about a program's speed. */
#pragma once

#include "otter-graph/graph.h"

/* Marks the nodes and edges of each initial task's longest path. */
void og_mark_critical_path(og_graph *graph);
