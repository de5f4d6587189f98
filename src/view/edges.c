#include "view/edges.h"

static const og_view *source_of(const og_view *view)
{
    while (view->base && !view->stores_edges)
        view = view->base;
    return view;
}

size_t og_edge_slots(const og_view *view)
{
    const og_view *source = source_of(view);
    if (source->stores_edges)
        return source->edges.count;
    return og_view_size(source);
}

og_view_edges og_edges_between(const og_view *view, size_t first_slot, size_t end_slot)
{
    og_view_edges in = {source_of(view), .next = first_slot, .end = end_slot,
                        .out = {view->dag, .onward.to = OG_NONE}};
    for (; view != in.source; view = view->base)
        in.views[in.view_count++] = view;
    return in;
}

/* A thread may have several strands, but its task is created once. */
static OG_INLINE bool map_to_spawn(const og_view *view, og_view_edge *edge, uint32_t from,
                                   uint32_t to)
{
    if (!edge->is_tree_edge || from == to || !og_begins_strand(view->base->forest, edge->to))
        return false;
    edge->kind = OG_EDGE_SPAWN;
    edge->count = og_get_index(&view->rule.first_members, to) == edge->to;
    return true;
}

/* What an edge of the base becomes. False if it is left out. */
static OG_INLINE bool map_edge(const og_view *view, og_view_edge *edge)
{
    uint32_t from = og_get_index(&view->node_of, edge->from);
    const uint32_t to = og_get_index(&view->node_of, edge->to);
    if (from == OG_NONE || to == OG_NONE)
        return false;
    if (view->rule.keeps_only_spawns && !map_to_spawn(view, edge, from, to))
        return false;
    /* A wait for dependences is a part of its task, which does not depend on its own children. */
    if (view->rule.keeps_only_dependences &&
        (edge->kind != OG_EDGE_DEPEND || !og_begins_strand(view->base->forest, edge->to)))
        return false;
    if (!view->rule.may_have_cycles) {
        if (from == to)
            return false;
        /* A later iteration of a loop starts from the iteration before; drawn, it starts as the
         * first. */
        if (edge->is_tree_edge)
            from = og_up_of(view->forest, to);
        if (from == OG_NONE)
            return false;
    }
    edge->from = from;
    edge->to = to;
    if (edge->offset_ns)
        edge->offset_ns = OG_MIN(edge->offset_ns, og_get(&view->forest->work_ns, from));
    return true;
}

static OG_INLINE uint32_t node_in_view(const og_view_edges *in, uint32_t node)
{
    for (size_t left = in->view_count; left && node != OG_NONE; left--)
        node = og_get_index(&in->views[left - 1]->node_of, node);
    return node;
}

/* Most edges of a large graph are left out, which this finds before more is read of them. */
static OG_INLINE bool is_plainly_left_out(const og_view_edges *in, const og_edge *edge)
{
    if (!in->view_count)
        return false;
    if (in->views[in->view_count - 1]->rule.keeps_only_spawns && !edge->is_tree_edge)
        return true;
    return !in->views[0]->rule.may_have_cycles &&
           node_in_view(in, edge->from) == node_in_view(in, edge->to);
}

static OG_INLINE bool next_of_source(og_view_edges *in, og_view_edge *edge)
{
    if (in->source->stores_edges) {
        if (in->next == in->end)
            return false;
        *edge = in->source->edges.items[in->next++];
        return true;
    }
    og_edge stored;
    do {
        while (!og_next_edge(&in->out, &stored)) {
            if (in->next == in->end)
                return false;
            in->out = og_edges_from(in->source->dag, (uint32_t)in->next++);
        }
    } while (is_plainly_left_out(in, &stored));
    *edge = og_edge_of_whole(in->source, &stored, &in->out);
    return true;
}

bool og_next_view_edge(og_view_edges *in, og_view_edge *edge)
{
    while (next_of_source(in, edge)) {
        size_t left = in->view_count;
        for (; left; left--) {
            if (left == 1 && in->filter && in->filter->is_implied(in->filter->data, edge))
                break;
            if (!map_edge(in->views[left - 1], edge))
                break;
        }
        if (!left)
            return true;
    }
    return false;
}
