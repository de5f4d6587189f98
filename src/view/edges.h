/* Reads the edges of a view, whether it stores them or they stream from the DAG.
 *
 *     og_view_edges in = og_all_edges(view);
 *     for (og_view_edge edge; og_next_view_edge(&in, &edge);)
 */
#pragma once

#include "view/view.h"

/* Says whether an edge of the base need not be drawn, because a loop's frame implies it. */
typedef struct {
    bool (*is_implied)(const void *data, const og_view_edge *edge);
    const void *data;
} og_edge_filter;

enum {
    /* An edge streams through at most four views (selected, tree, collapsed, folded by depth). */
    OG_MAX_STREAMED_VIEWS = 8,
    OG_EDGES_IN_BATCH = 64
};

typedef struct {
    /* The caller may set these two before the first edge is read. */
    const og_edge_filter *filter; /* only for a view that does not store its edges */
    unsigned skipped_kinds; /* a bit for each kind; only if the view is whole or stores its edges */

    const og_view *source; /* the nearest view in the chain that is whole, or stores its edges */
    const og_view *views[OG_MAX_STREAMED_VIEWS]; /* those made from the source, the last first */
    size_t view_count;
    size_t next_slot, end_slot;
    og_edges out; /* of the DAG's node in the slot before `next_slot` */
    og_view_edge batch[OG_EDGES_IN_BATCH];
    size_t taken, count; /* in the batch */
} og_view_edges;

/* Threads share out a view's edges by slot. A slot is a stored edge, or a node of the DAG with the
 * edges that leave it. Returns the number of slots. */
size_t og_edge_slots(const og_view *view);
/* A view that does not store its edges gives one for each of its base's, so some come twice. */
og_view_edges og_edges_between(const og_view *view, size_t first_slot, size_t end_slot);
/* For og_next_view_edge. False if no edge is left. */
bool og_read_edge_batch(og_view_edges *in);

static inline og_view_edges og_all_edges(const og_view *view)
{
    return og_edges_between(view, 0, og_edge_slots(view));
}

/* False after the last edge. */
static OG_INLINE bool og_next_view_edge(og_view_edges *in, og_view_edge *edge)
{
    if (in->taken == in->count && !og_read_edge_batch(in))
        return false;
    *edge = in->batch[in->taken++];
    return true;
}
