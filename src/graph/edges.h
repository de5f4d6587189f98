/* The one way to read the DAG's edges. Only links are stored: the others follow from the forest.
 *
 *     og_edges out = og_edges_from(dag, node);
 *     for (og_edge edge; og_next_edge(&out, &edge);)
 */
#pragma once

#include "graph/whole_run.h"

typedef struct {
    uint32_t from, to;
    uint8_t kind;
    bool is_tree_edge; /* `to` hangs from `from` */
} og_edge;

/* An iterator over a node's edges. A copy resumes at the same edge. */
typedef struct {
    const og_dag *dag;
    og_edge onward; /* to the next node on the strand, or to the strand's exit */
    og_range children, links;
} og_edges;

/* An iterator over the node's links alone. */
static OG_INLINE og_edges og_links_from(const og_dag *dag, uint32_t node)
{
    og_edges out = {dag, {node, .to = OG_NONE}, {0, 0}, {0, 0}};
    if (dag->links.first.count)
        out.links = og_get_range(&dag->links.first, node);
    return out;
}

/* They come in this order: onward, to the children as they were created, and links. */
static OG_INLINE og_edges og_edges_from(const og_dag *dag, uint32_t node)
{
    const og_forest *forest = &dag->forest;
    const uint64_t flags = og_get(&forest->flags, node);
    og_edges out = {dag,
                    {node, og_next_on_strand(forest, node), OG_EDGE_CONTINUE, true},
                    og_children_at(&dag->children, node),
                    og_links_from(dag, node).links};
    if (out.onward.to == OG_NONE) {
        out.onward.to = og_get_index(&dag->exit, og_strand_of(forest, node));
        out.onward.is_tree_edge = false;
        if (og_node_kinds[flags % OG_KIND_LIMIT].ends_task)
            out.onward.kind = OG_EDGE_JOIN;
    } else if (flags & OG_IS_BYPASSED) {
        out.onward.to = OG_NONE;
    }
    return out;
}

/* Skips the onward edge, and returns its target, or OG_NONE. */
static OG_INLINE uint32_t og_take_onward(og_edges *out)
{
    const uint32_t target = out->onward.to;
    out->onward.to = OG_NONE;
    return target;
}

/* False after the last. */
static OG_INLINE bool og_next_edge(og_edges *out, og_edge *edge)
{
    const og_dag *dag = out->dag;
    const uint32_t from = out->onward.from;
    if (out->onward.to != OG_NONE) {
        *edge = out->onward;
        out->onward.to = OG_NONE;
        return true;
    }
    while (out->children.first < out->children.end) {
        const uint32_t head = og_child(&dag->children, out->children.first++);
        *edge = (og_edge){from, head, og_node_kinds[og_kind_of(&dag->forest, head)].entry, true};
        if (edge->kind != OG_NO_EDGE)
            return true;
    }
    if (out->links.first == out->links.end)
        return false;
    const uint32_t link = out->links.first++;
    *edge = (og_edge){from, og_get_index(&dag->links.target, link),
                      (uint8_t)og_get(&dag->links.kind, link), false};
    return true;
}

/* The variable of the link that og_next_edge has just given, or 0. */
static inline uint32_t og_variable_of_last(const og_edges *out)
{
    return (uint32_t)og_get_sparse(&out->dag->links.variable, out->links.first - 1);
}

/* A pass in topological order takes a few nodes from each MPI rank in turn, which the processor
 * does not recognise as reading in sequence. So the pass calls this for each node. `step` is 1, or
 * -1 for a pass against the order, and `by_node` is the pass's own array. */
static OG_INLINE void og_read_ahead(const og_dag *dag, uint32_t node, int step, const void *by_node,
                                    size_t size)
{
    const uint32_t ahead = node + 24 * step;
    if (node % 8 || !dag->has_messages || ahead >= og_node_count(&dag->forest))
        return;
    __builtin_prefetch((const char *)by_node + ahead * size);
    og_prefetch(&dag->forest.flags, ahead);
    og_prefetch(&dag->forest.work_ns, ahead);
    og_prefetch(&dag->children.first, ahead);
    og_prefetch(&dag->links.first, ahead);
    const uint32_t link = og_links_from(dag, node).links.first + 16 * step;
    og_prefetch(&dag->links.target, link);
    og_prefetch(&dag->links.kind, link);
}

/* By node. The caller frees them. */
uint32_t *og_count_in_degrees(const og_dag *dag);
