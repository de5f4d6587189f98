/* Smaller graphs made from the whole one. Each keeps the sums of tasks and work of what it shows,
 * and all but the view of constructs are DAGs. A view borrows the tasks and names of its graph. */
#pragma once

#include "graph/graph.h"

typedef enum {
    OG_VIEW_GRAPH,
    OG_VIEW_TREE,
    OG_VIEW_CONSTRUCTS
} og_view_kind;

typedef enum {
    OG_COLLAPSE_NOTHING,
    OG_COLLAPSE_SIBLINGS,
    OG_COLLAPSE_ALL,
    OG_COLLAPSE_LOOSELY, /* also what differs only in its numbers of siblings */
} og_collapsing;

typedef struct {
    bool has_task, has_process;
    uint64_t task, process;
    const char *phase; /* or NULL */
} og_selection;

/* Zeroed, it asks for the whole graph. */
typedef struct {
    og_selection selection;
    og_view_kind kind;
    og_collapsing collapsing;
    uint64_t depth, max_nodes; /* 0 for no limit */

} og_view_request;

/* Returns NULL or, if the selection names nothing, a message for the caller to free. The view may
 * share its nodes with the graph; free it first. */
OG_MUST_CHECK char *og_make_view(og_graph *view, const og_graph *graph,
                                 const og_view_request *request);

/* Marks the tasks that the selection's task and process allow, and the nodes that all of it does.
 * Returns as og_make_view. */
OG_MUST_CHECK char *og_choose(const og_graph *graph, const og_selection *selection, bool *has_task,
                              bool *has_node);

/* The room that a picture has, in nodes. */
typedef struct {
    uint32_t rows, columns;
} og_extent;

typedef struct {
    uint64_t max_nodes;
    /* Whether the critical path is folded last. That makes a graph deep and narrow. */
    bool spares_critical_path;
    /* Zeroed for no limit. With one, folding takes quadratic time. */
    og_extent max_room;
} og_budget;

/* Folds the lightest parts into groups, until the rest is within the budget. */
og_graph og_fold(const og_graph *graph, og_budget budget);
