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
    return source->stores_edges ? source->edges.count : og_view_size(source);
}

og_view_edges og_edges_between(const og_view *view, size_t first_slot, size_t end_slot)
{
    og_view_edges in = {.source = source_of(view),
                        .next_slot = first_slot,
                        .end_slot = end_slot,
                        .out = {view->dag, .onward = {OG_NONE, .to = OG_NONE}}};
    for (; view != in.source; view = view->base)
        in.views[in.view_count++] = view;
    return in;
}

/* In the creation tree, the edge into a strand or a process becomes a spawn. A thread may have
 * several strands, but only the first edge counts, since its task is created once. */
static OG_INLINE bool map_to_spawn(const og_view *view, og_view_edge *edge, uint32_t from,
                                   uint32_t to)
{
    if ((!edge->is_tree_edge && edge->kind != OG_EDGE_SPAWN) || from == to ||
        !og_begins_strand(view->base->forest, edge->to))
        return false;
    edge->kind = OG_EDGE_SPAWN;
    edge->count = og_get_index(&view->rule.first_members, to) == edge->to;
    return true;
}

/* Turns an edge of the base into an edge of `view`. False if the view leaves it out. */
static OG_INLINE bool map_edge(const og_view *view, og_view_edge *edge)
{
    uint32_t from = og_get_index(&view->node_of, edge->from);
    const uint32_t to = og_get_index(&view->node_of, edge->to);
    if (from == OG_NONE || to == OG_NONE)
        return false;
    if (view->rule.keeps_only_spawns && !map_to_spawn(view, edge, from, to))
        return false;
    /* A dependence that leads into the middle of a task is a wait for its children. The task itself
     * does not depend on them. */
    if (view->rule.keeps_only_dependences &&
        (edge->kind != OG_EDGE_DEPEND || !og_begins_strand(view->base->forest, edge->to)))
        return false;
    if (!view->rule.may_have_cycles) {
        if (from == to)
            return false;
        /* The first node of a later iteration follows the iteration before. In the view, it follows
         * whatever precedes the loop. */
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

/* Adds an edge of the source to the batch, unless a view on the way leaves it out. */
static OG_INLINE void add_to_batch(og_view_edges *in, og_view_edge edge)
{
    for (size_t left = in->view_count; left; left--)
        if ((left == 1 && in->filter && in->filter->is_implied(in->filter->data, &edge)) ||
            !map_edge(in->views[left - 1], &edge))
            return;
    in->batch[in->count++] = edge;
}

/* An edge of the DAG as the whole view has it. `edge` must be the last that `out` has given. */
static OG_INLINE og_view_edge edge_of_whole(const og_view *whole, const og_edge *edge,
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

static bool skips_all_but_links(const og_view_edges *in)
{
    for (unsigned kind = 0; kind < OG_EDGE_KIND_COUNT; kind++)
        if (!(in->skipped_kinds >> kind & 1) && !og_edge_kinds[kind].is_link)
            return false;
    return true;
}

/* Most edges of a large graph are left out. This finds them before their attributes are read. */
static void read_from_dag(og_view_edges *in)
{
    const og_view *whole = in->source;
    const bool drops_loops = in->view_count && !in->views[0]->rule.may_have_cycles;
    const bool keeps_only_tree =
        in->view_count && in->views[in->view_count - 1]->rule.keeps_only_spawns;
    const bool wants_only_links = skips_all_but_links(in);
    og_edges out = in->out;
    uint32_t from = node_in_view(in, out.onward.from);
    while (in->count < OG_EDGES_IN_BATCH) {
        og_edge edge;
        if (og_next_edge(&out, &edge)) {
            if (!(in->skipped_kinds >> edge.kind & 1) &&
                (edge.is_tree_edge || edge.kind == OG_EDGE_SPAWN || !keeps_only_tree) &&
                !(drops_loops && node_in_view(in, edge.to) == from))
                add_to_batch(in, edge_of_whole(whole, &edge, &out));
        } else if (in->next_slot < in->end_slot) {
            const uint32_t node = (uint32_t)in->next_slot++;
            from = node_in_view(in, node);
            out = wants_only_links ? og_links_from(whole->dag, node)
                                   : og_edges_from(whole->dag, node);
        } else {
            break;
        }
    }
    in->out = out;
}

bool og_read_edge_batch(og_view_edges *in)
{
    in->taken = in->count = 0;
    if (!in->source->stores_edges)
        read_from_dag(in);
    while (in->next_slot < in->end_slot && in->count < OG_EDGES_IN_BATCH) {
        const og_view_edge *edge = &in->source->edges.items[in->next_slot++];
        if (!(in->skipped_kinds >> edge->kind & 1))
            add_to_batch(in, *edge);
    }
    return in->count;
}
