/* Questions that tests ask of a graph. */
#pragma once

#include "app/analysis.h"
#include "app/convert.h"
#include "view/edges.h"

/* A view, copied into arrays. */
typedef struct {
    og_view *view;
    OG_ARRAY(og_view_node) nodes;
    OG_ARRAY(og_view_edge) edges;
    og_indices order; /* topological; it lacks some nodes if there is a cycle */
} plain_graph;

typedef struct {
    og_run *run;
    og_sources sources;
    og_diagnosis *diagnosis;
    /* These only if the run has a graph. */
    og_critical_paths *paths;
    plain_graph graph;
} loaded;

/* Loads the one trace at `path`, as --recover would. */
loaded load(const char *path);
/* Loads all the traces at `path` as one run. */
loaded load_with(const char *path, og_load_request request);
void loaded_free(loaded *trace);
/* The names of the errors and warnings, between spaces. Valid until the next call. */
const char *codes_of(const loaded *trace);
/* The output in a format, for the caller to free. */
char *convert_to(const loaded *trace, const char *format, og_view_request request,
                 og_style_options look);

plain_graph view_of(const loaded *trace, og_view_request request);
void plain_graph_free(plain_graph *graph);

/* NULL if the graph has the shape that docs/graph.md promises; else what is wrong. */
const char *shape_fault(const plain_graph *graph);
/* Whether a path leads from node a to node b is at [a * nodes + b]. The caller frees it. */
bool *paths_of(const plain_graph *graph);
size_t count_nodes(const plain_graph *graph, og_node_kind kind);
size_t count_edges(const plain_graph *graph, og_edge_kind kind);
/* The work in all the nodes of the task with that id. */
uint64_t work_of(const plain_graph *graph, uint64_t id);

/* With no cores, there is no advice. */
og_analysis *analyse(const og_run *run, const uint64_t *cores, size_t core_count);
