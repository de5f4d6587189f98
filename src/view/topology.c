#include "view/topology.h"

#include "base/containers/bitset.h"
#include "base/containers/counting_sort.h"
#include "base/igraph_calls.h"
#include "base/threads.h"

enum {
    MAX_SHARES = 8,
    MAX_NODES_FOR_CLOSURE = 1024
};

/* Edges by their ends. Nearly every edge is the first out of its source or the first into its
 * target, so few need the hash table, which is slow when it is large. */
typedef struct {
    const og_dag *dag;
    og_edge_array edges;
    uint32_t *first_out, *first_in; /* by node */
    og_id_map others;
} edge_set;

static bool is_new_or_equal(const edge_set *set, uint32_t *index, const og_view_edge *edge)
{
    if (*index >= set->edges.count) {
        *index = (uint32_t)set->edges.count;
        return true;
    }
    return set->edges.items[*index].from == edge->from && set->edges.items[*index].to == edge->to;
}

/* The index of the edge with the same ends. For a new edge, that is the number of edges so far. */
static uint32_t find_edge(edge_set *set, const og_view_edge *edge)
{
    if (is_new_or_equal(set, &set->first_out[edge->from], edge))
        return set->first_out[edge->from];
    if (is_new_or_equal(set, &set->first_in[edge->to], edge))
        return set->first_in[edge->to];
    return og_id_map_intern(&set->others, (uint64_t)edge->from << 32 | edge->to,
                            (uint32_t)set->edges.count);
}

static void add_edge(edge_set *set, const og_view_edge *edge)
{
    const uint32_t index = find_edge(set, edge);
    if (index >= set->edges.count) {
        OG_PUSH(set->edges, *edge);
        return;
    }
    og_view_edge *merged = &set->edges.items[index];
    if (og_edge_kinds[edge->kind].strength > og_edge_kinds[merged->kind].strength)
        merged->kind = edge->kind;
    /* Only spawns have an offset other than 0. */
    merged->offset_ns = OG_MIN(merged->offset_ns, edge->offset_ns);
    if (!og_is_same_variable(set->dag, merged->variable, edge->variable))
        merged->variable = 0;
    merged->count += edge->count;
    merged->is_critical |= edge->is_critical;
}

/* Threads merge shares of the base's edges, and then all shares are merged into the first. */
typedef struct {
    const og_view *view;
    const og_edge_filter *filter;
    edge_set shares[MAX_SHARES];
    size_t share_count;
} merger;

static void merge_share(void *data, size_t share)
{
    merger *self = data;
    edge_set set = {self->view->dag, .first_out = og_alloc_none(og_view_size(self->view)),
                    .first_in = og_alloc_none(og_view_size(self->view))};
    const size_t slots = og_edge_slots(self->view);
    og_view_edges in = og_edges_between(self->view, slots * share / self->share_count,
                                        slots * (share + 1) / self->share_count);
    in.filter = self->filter;
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        add_edge(&set, &edge);
    self->shares[share] = set;
}

static og_edge_array merge_edges(const og_view *view, const og_edge_filter *filter)
{
    /* Each share needs tables as long as the view, so only a small view has several. */
    const bool is_shared =
        og_view_size(view) < OG_RANGE_LENGTH && og_edge_slots(view) > OG_RANGE_LENGTH;
    merger self = {view, filter, .share_count = is_shared ? MAX_SHARES : 1};
    og_parallel_for(self.share_count, MAX_SHARES, merge_share, &self);
    for (size_t i = 1; i < self.share_count; i++) {
        OG_EACH (edge, self.shares[i].edges)
            add_edge(&self.shares[0], edge);
        free(self.shares[i].edges.items);
    }
    for (size_t i = 0; i < self.share_count; i++) {
        OG_FREE(self.shares[i].first_out, self.shares[i].first_in);
        og_id_map_free(&self.shares[i].others);
    }
    return self.shares[0].edges;
}

/* The next three functions must be called between og_enter_igraph and og_leave_igraph. */

/* If `components` is not NULL, links within one strongly connected component are left out. */
static void create_graph(igraph_t *graph, const og_view *view,
                         const igraph_vector_int_t *components)
{
    igraph_vector_int_t ends;
    og_check_igraph(igraph_vector_int_init(&ends, 0));
    og_check_igraph(igraph_vector_int_reserve(&ends, 2 * (igraph_integer_t)view->edges.count));
    OG_EACH (edge, view->edges) {
        if (components && og_edge_kinds[edge->kind].is_link &&
            VECTOR(*components)[edge->from] == VECTOR(*components)[edge->to])
            continue;
        og_check_igraph(igraph_vector_int_push_back(&ends, edge->from));
        og_check_igraph(igraph_vector_int_push_back(&ends, edge->to));
    }
    og_check_igraph(igraph_create(graph, &ends, og_view_size(view), IGRAPH_DIRECTED));
    igraph_vector_int_destroy(&ends);
}

/* Each node's index in a topological order, for the caller to free; NULL if there is a cycle.
 * `components` is as for create_graph. */
static uint32_t *sort_nodes(const og_view *view, const igraph_vector_int_t *components)
{
    igraph_t graph;
    create_graph(&graph, view, components);
    igraph_vector_int_t order;
    og_check_igraph(igraph_vector_int_init(&order, 0));
    const igraph_error_t status = igraph_topological_sorting(&graph, &order, IGRAPH_OUT);
    uint32_t *indices = NULL;
    if (status != IGRAPH_EINVAL) {
        og_check_igraph(status);
        indices = og_alloc(og_view_size(view), sizeof *indices);
        for (uint32_t i = 0; i < og_view_size(view); i++)
            indices[VECTOR(order)[i]] = i;
    }
    igraph_vector_int_destroy(&order);
    igraph_destroy(&graph);
    return indices;
}

/* `indices` is from sort_nodes. Without a topological order, the node numbers stand in: every edge
 * of the tree leads to a higher one. */
static uint32_t index_in_order(const uint32_t *indices, uint32_t node)
{
    return indices ? indices[node] : node;
}

/* Merging nodes can close cycles, since links between their members may lead both ways. Drops the
 * edges on a cycle that run against the topological order of the other edges. */
static void drop_cycles(og_view *view, const igraph_t *graph)
{
    igraph_vector_int_t components;
    og_check_igraph(igraph_vector_int_init(&components, 0));
    og_check_igraph(igraph_connected_components(graph, &components, NULL, NULL, IGRAPH_STRONG));
    uint32_t *indices = sort_nodes(view, &components);
    size_t kept = 0;
    OG_EACH (edge, view->edges) {
        const bool is_on_cycle = VECTOR(components)[edge->from] == VECTOR(components)[edge->to];
        if (is_on_cycle && index_in_order(indices, edge->from) > index_in_order(indices, edge->to))
            view->dropped_edges += edge->count;
        else
            view->edges.items[kept++] = *edge;
    }
    view->edges.count = kept;
    free(indices);
    igraph_vector_int_destroy(&components);
}

typedef struct {
    uint64_t priority;
    uint32_t index;
} ranked_edge;

OG_COMPARATOR(compare_ranked, ranked_edge, OG_DESCENDING(priority), OG_ASCENDING(index))

/* `reach` has a row of bits for each node: those that it leads to, and itself. False, with no
 * change, if the edge would close a cycle. */
static bool add_to_closure(og_bitset *const *reach, uint32_t nodes, const og_view_edge *edge)
{
    if (og_bitset_has(reach[edge->to], edge->from))
        return false;
    for (uint32_t node = 0; node < nodes; node++)
        if (og_bitset_has(reach[node], edge->from) && !og_bitset_has(reach[node], edge->to))
            for (uint32_t word = 0; word <= nodes / 64; word++)
                reach[node][word].word |= reach[edge->to][word].word;
    return true;
}

/* Threads that signal each other, and processes that start their like, put most of their edges on
 * cycles. A small view keeps all that it can: the tree, then spawns and joins, and then those that
 * stand for most. */
static void drop_fewest_edges(og_view *view)
{
    const uint32_t nodes = og_view_size(view);
    og_bitset *reach[MAX_NODES_FOR_CLOSURE];
    for (uint32_t node = 0; node < nodes; node++) {
        reach[node] = og_bitset_new(nodes);
        og_bitset_add(reach[node], node);
    }
    OG_ARRAY(ranked_edge) ranked = {0};
    OG_EACH (edge, view->edges) {
        const uint64_t class = og_up_of(view->forest, edge->to) == edge->from
                                   ? UINT8_MAX
                                   : og_edge_kinds[edge->kind].strength;
        OG_PUSH(ranked, (ranked_edge){class << 32 | edge->count, (uint32_t)ranked.count});
    }
    OG_SORT(ranked, compare_ranked);
    bool *is_kept = og_alloc(ranked.count, sizeof *is_kept);
    OG_EACH (each, ranked)
        is_kept[each->index] = add_to_closure(reach, nodes, &view->edges.items[each->index]);
    size_t kept = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        if (is_kept[i])
            view->edges.items[kept++] = view->edges.items[i];
        else
            view->dropped_edges += view->edges.items[i].count;
    }
    view->edges.count = kept;
    for (uint32_t node = 0; node < nodes; node++)
        free(reach[node]);
    OG_FREE(ranked.items, is_kept);
}

void og_set_edges(og_view *view, og_edge_array edges)
{
    view->edges = edges;
    view->stores_edges = true;
    if (!view->rule.may_have_cycles) {
        og_enter_igraph();
        igraph_t graph;
        create_graph(&graph, view, NULL);
        igraph_bool_t is_dag = true;
        og_check_igraph(igraph_is_dag(&graph, &is_dag));
        if (!is_dag && (view->dag->has_wakes || view->dag->has_child_processes) &&
            og_view_size(view) <= MAX_NODES_FOR_CLOSURE)
            drop_fewest_edges(view);
        else if (!is_dag)
            drop_cycles(view, &graph);
        igraph_destroy(&graph);
        og_leave_igraph();
    }
    OG_EACH (edge, view->edges) {
        edge->count = OG_MAX(edge->count, 1U);
        edge->is_tree_edge = (edge->kind == OG_EDGE_SPAWN || edge->kind == OG_EDGE_CONTINUE) &&
                             og_up_of(view->forest, edge->to) == edge->from;
    }
}

void og_store_filtered_edges(og_view *view, const og_edge_filter *filter)
{
    if (view->base && !view->stores_edges)
        og_set_edges(view, merge_edges(view, filter));
}

void og_store_edges(og_view *view)
{
    og_store_filtered_edges(view, NULL);
}

static void follow_order_of_dag(const og_view *view, void (*take)(void *data, const og_edge *edge),
                                void *data)
{
    const og_view_chain chain = og_view_chain_of(view);
    for (size_t i = 0; i < view->dag->order.count; i++) {
        const uint32_t member = og_get_index(&view->dag->order, i);
        const uint32_t from = og_node_in_view(&chain, member);
        if (from == OG_NONE)
            continue;
        og_edges out = og_edges_from(view->dag, member);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            edge.from = from;
            edge.to = og_node_in_view(&chain, edge.to);
            if (edge.to != OG_NONE)
                take(data, &edge);
        }
    }
    free(chain.items);
}

void og_each_edge_in_order(const og_view *view, void (*take)(void *data, const og_edge *edge),
                           void *data)
{
    if (view->is_subgraph && !view->stores_edges) {
        follow_order_of_dag(view, take, data);
        return;
    }
    og_enter_igraph();
    uint32_t *indices = view->rule.may_have_cycles ? NULL : sort_nodes(view, NULL);
    og_leave_igraph();
    const og_counting_sort by_source = og_counting_sort_new(og_view_size(view));
    OG_EACH (edge, view->edges)
        og_count_key(&by_source, index_in_order(indices, edge->from));
    og_edge *sorted = og_alloc(og_start_placing(&by_source), sizeof *sorted);
    OG_EACH (edge, view->edges)
        sorted[og_place_key(&by_source, index_in_order(indices, edge->from))] =
            (og_edge){edge->from, edge->to, edge->kind, edge->is_tree_edge};
    for (const og_edge *edge = sorted; edge < sorted + view->edges.count; edge++)
        if (indices || edge->from < edge->to)
            take(data, edge);
    OG_FREE(sorted, by_source.first, indices);
}
