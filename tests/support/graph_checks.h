/* Questions that tests ask of a graph. */
#pragma once

#include "graph/graph.h"

typedef struct {
    og_graph graph;
    og_diagnosis diagnosis;
    bool has_graph;
} loaded;

/* Loads the one trace at `path`, as --recover would. */
loaded load(const char *path);
void loaded_free(loaded *trace);
/* The names of the errors and warnings, between spaces. Valid until the next call. */
const char *codes_of(const loaded *trace);

/* NULL if the graph has the shape that docs/graph.md promises; else what is wrong. */
const char *shape_fault(const og_graph *graph);
/* Whether a path leads from node a to node b is at [a * nodes + b]. The caller frees it. */
bool *paths_of(const og_graph *graph);
size_t count_nodes(const og_graph *graph, og_node_kind kind);
/* The work in all the nodes of the task with that id. */
uint64_t work_of(const og_graph *graph, uint64_t id);
