/* Sorts the nodes topologically. */
#include "graph/builder.h"
#include "graph/edges.h"
#include "graph/shard/ghosts.h"

enum {
    NODES_BETWEEN_PAUSES = 512,
    /* So that the later shards of a pipeline need not wait until the first is done. */
    MAX_NODES_IN_SUPERSTEP = 1 << 17
};

typedef struct {
    og_dag *dag;
    uint32_t *waiting; /* by node: how many edges have yet to reach it */
    og_indices ready, later;
} sorter;

/* Ranks hold each other back, so a plain order would hop through all ranks at every time step. If
 * each rank has to pause now and then, a pass stays among few ranks, whose nodes fit the cache. */
static OG_INLINE uint32_t take_node(sorter *self)
{
    og_dag *dag = self->dag;
    const uint32_t node = self->ready.items[--self->ready.count];
    const size_t first_new = self->ready.count;
    og_append_index(&dag->order, node);
    og_read_ahead(dag, node, 1, self->waiting, sizeof *self->waiting);
    og_edges out = og_edges_from(dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (--self->waiting[edge.to])
            continue;
        if (dag->has_messages && edge.to % NODES_BETWEEN_PAUSES == 0)
            OG_PUSH(self->later, edge.to);
        else
            OG_PUSH(self->ready, edge.to);
    }
    OG_REVERSE(self->ready.items + first_new, self->ready.count - first_new);
    return node;
}

static void take_what_is_ready(sorter *self, size_t max, og_indices *out_ghosts)
{
    const og_dag *dag = self->dag;
    for (size_t taken = 0; taken < max && (self->ready.count || self->later.count); taken++) {
        for (const bool refills = !self->ready.count; refills && self->later.count;)
            OG_PUSH(self->ready, self->later.items[--self->later.count]);
        const uint32_t node = take_node(self);
        if (node >= dag->shard.first_ghost && !og_is_in_ghost(dag, node))
            OG_PUSH(*out_ghosts, node);
    }
}

static void end_superstep(og_dag *dag)
{
    og_shard *shard = &dag->shard;
    OG_PUSH(shard->supersteps,
            (og_superstep){(uint32_t)dag->order.count, (uint32_t)shard->sent.count,
                           (uint32_t)shard->received.count});
}

OG_COMPARATOR(compare_nodes, uint32_t, OG_COMPARE(*a, *b))

/* The ghosts of a superstep are listed by peer, so that a sweep can carry values either way. */
static void sort_in_supersteps(sorter *self)
{
    og_shard *shard = &self->dag->shard;
    const size_t max = og_is_shard(self->dag) ? MAX_NODES_IN_SUPERSTEP : SIZE_MAX;
    og_signals signals = og_signals_of(self->dag);
    og_indices out_ghosts = {0};
    for (bool goes_on = true; goes_on; end_superstep(self->dag)) {
        out_ghosts.count = 0;
        take_what_is_ready(self, max, &out_ghosts);
        OG_SORT(out_ghosts, compare_nodes);
        OG_EACH (out_ghost, out_ghosts) {
            og_append_index(&shard->sent, *out_ghost);
            og_signal_twin(&signals, *out_ghost);
        }
        goes_on = og_exchange_run(&signals.exchange, self->ready.count || self->later.count);
        for (uint32_t in_ghost; og_next_signal(&signals, &in_ghost);) {
            og_append_index(&shard->received, in_ghost);
            self->waiting[in_ghost] = 0;
            OG_PUSH(self->later, in_ghost);
        }
    }
    free(out_ghosts.items);
    og_signals_free(&signals);
}

/* Kahn's algorithm with a stack, which keeps later passes close to the order of the nodes in
 * memory. igraph would need a copy of ten times the DAG's size. */
bool og_sort_nodes(og_dag *dag)
{
    const uint32_t count = og_node_count(&dag->forest);
    sorter self = {dag, .waiting = og_count_in_degrees(dag)};
    og_column_free(&dag->order);
    og_column_free(&dag->shard.sent);
    og_column_free(&dag->shard.received);
    dag->shard.supersteps.count = 0;
    for (uint32_t node = 0; node < count; node++) {
        self.waiting[node] += og_is_in_ghost(dag, node);
        if (!self.waiting[node])
            OG_PUSH(self.later, node);
    }
    sort_in_supersteps(&self);
    OG_FREE(self.ready.items, self.later.items, self.waiting);
    return !og_run_any(dag, dag->order.count != count);
}

/* Without links, every edge outside the forest leads to a later node of an ancestor's strand. So
 * depth-first order is topological. */
void og_list_depth_first(og_dag *dag)
{
    og_indices stack = {0};
    uint32_t node = og_node_count(&dag->forest);
    for (;;) {
        const og_range children = og_children_at(&dag->children, node);
        for (uint32_t index = children.end; index-- > children.first;)
            OG_PUSH(stack, og_child(&dag->children, index));
        if (!stack.count)
            break;
        node = stack.items[--stack.count];
        og_append_index(&dag->order, node);
        if (og_next_on_strand(&dag->forest, node) != OG_NONE)
            OG_PUSH(stack, node + 1);
    }
    free(stack.items);
    end_superstep(dag);
}
