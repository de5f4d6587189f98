/* The graph as a tree, which is what collapsing and layout work on.
 *
 * A strand is a chain of nodes: a task, with the points of the teams that it starts, or one
 * thread's stretch between two such points. Each hangs from a node of another, its origin. Apart
 * from dependences, every other edge leads from a strand's end to a strand above it. */
#pragma once

#include "graph/graph.h"

/* By node. */
typedef struct {
    uint32_t *next;     /* on the strand, or OG_NONE */
    uint32_t *head;     /* the strand's first node, which stands for the strand */
    uint32_t *position; /* on the strand */
    /* Of a head: the longest chain of dependences that leads to it from strands of its origin. */
    uint32_t *level;
    /* The heads that hang from node n, by level, are children[first_child[n]] up to
     * children[first_child[n + 1]]. The roots hang from one past the last node. */
    uint32_t *first_child, *children;
} og_strands;

og_strands og_strands_of(const og_graph *graph);
void og_strands_free(og_strands *strands);

/* The edge that a node hangs by. */
static inline bool og_is_tree_edge(const og_graph *graph, const og_edge *edge)
{
    return (edge->kind == OG_EDGE_SPAWN || edge->kind == OG_EDGE_CONTINUE) &&
           graph->nodes.items[edge->to].up == edge->from;
}
