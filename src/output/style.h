/* How nodes and edges look, in every format that draws them. */
#pragma once

#include "otter-graph/graph.h"
#include "otter-graph/writer.h"

typedef struct {
    const char *shape; /* Graphviz's name */
    const char *fill, *border;
    bool is_rounded;
} og_node_style;

typedef struct {
    const char *colour;
    const char *line;  /* Graphviz's name */
    const char *arrow; /* likewise */
    const char *key;   /* the line as text, for a legend */
} og_edge_style;

og_node_style og_style_of(const og_graph *graph, const og_node *node);
extern const og_edge_style og_edge_styles[OG_EDGE_KIND_COUNT];

/* A few short lines of plain text. */
void og_put_label(og_writer *out, const og_graph *graph, const og_node *node);
