/* The edges of a view, wherever they are. */
#pragma once

#include "view/view.h"

/* Says whether a frame around its ends makes an edge of the base needless. */
typedef struct {
    bool (*is_implied)(const void *data, const og_view_edge *edge);
    const void *data;
} og_edge_filter;

enum {
    OG_MAX_STREAMED_VIEWS =
        8 /* selected, tree, collapsed and folded by depth, with room to spare */
};

typedef struct {
    const og_view *source;                       /* the nearest that is whole, or has its graph */
    const og_view *views[OG_MAX_STREAMED_VIEWS]; /* from there on, the last first */
    size_t view_count;
    size_t next, end; /* places */
    og_edges out;
    const og_edge_filter *filter; /* may be set, for a view that has no graph yet */
} og_view_edges;

/* Edges lie at places from 0 up to this, so that threads can share them out. */
size_t og_edge_slots(const og_view *view);
/* A view with no graph yet gives one edge for each of its base's, and so some more than once. */
og_view_edges og_edges_between(const og_view *view, size_t first_slot, size_t end_slot);
/* False after the last. */
bool og_next_view_edge(og_view_edges *in, og_view_edge *edge);

static inline og_view_edges og_all_edges(const og_view *view)
{
    return og_edges_between(view, 0, og_edge_slots(view));
}

/* `out` has just given the edge. */
static OG_INLINE og_view_edge og_edge_of_whole(const og_view *whole, const og_edge *edge,
                                               const og_edges *out)
{
    const og_dag *dag = whole->dag;
    og_view_edge result = {
        0, edge->from, edge->to,           1,
        0, edge->kind, edge->is_tree_edge, og_is_critical_edge(whole->paths, edge)};
    if (edge->kind == OG_EDGE_SPAWN)
        result.offset_ns = og_get(&dag->offset_ns, og_strand_of(&dag->forest, edge->to));
    else if (edge->kind == OG_EDGE_DEPEND)
        result.variable = og_variable_of_last(out);
    return result;
}
