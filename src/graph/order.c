/* Puts the nodes into an order in which each comes after all that lead to it. */
#include "graph/builder.h"
#include "graph/edges.h"
#include "graph/wiring.h"

enum {
    NODES_BETWEEN_PAUSES = 512,
    /* So that the later analysers of a pipeline need not wait until the first is done. */
    MAX_NODES_IN_ROUND = 1 << 17
};

typedef struct {
    og_dag *dag;
    uint32_t *waiting; /* by node: the edges that have not reached it */
    og_indices ready, later;
} sorter;

static void reverse(uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const uint32_t swapped = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = swapped;
    }
}

/* Ranks hold each other back, so a pass would hop through all of them at every step. It stays in
 * the cache if each has to pause now and then. */
static OG_INLINE uint32_t take_node(sorter *self)
{
    og_dag *dag = self->dag;
    const uint32_t node = self->ready.items[--self->ready.count];
    const size_t first_new = self->ready.count;
    og_append_index(&dag->order, node);
    og_edges out = og_edges_from(dag, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (--self->waiting[edge.to])
            continue;
        if (dag->has_messages && edge.to % NODES_BETWEEN_PAUSES == 0)
            OG_PUSH(self->later, edge.to);
        else
            OG_PUSH(self->ready, edge.to);
    }
    reverse(self->ready.items + first_new, self->ready.count - first_new);
    return node;
}

static void take_what_is_ready(sorter *self, size_t max, og_indices *outlets)
{
    const og_dag *dag = self->dag;
    for (size_t taken = 0; taken < max && (self->ready.count || self->later.count); taken++) {
        for (const bool refills = !self->ready.count; refills && self->later.count;)
            OG_PUSH(self->ready, self->later.items[--self->later.count]);
        const uint32_t node = take_node(self);
        if (node >= dag->part.first_outlet && !og_is_inlet(dag, node))
            OG_PUSH(*outlets, node);
    }
}

static void end_round(og_dag *dag)
{
    og_part *part = &dag->part;
    OG_PUSH(part->rounds, (og_round){(uint32_t)dag->order.count, (uint32_t)part->sent.count,
                                     (uint32_t)part->received.count});
}

static int compare_nodes(const void *left, const void *right)
{
    return OG_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Both lists of a round come by peer, so that a sweep can carry values either way. */
static void sort_in_rounds(sorter *self)
{
    og_part *part = &self->dag->part;
    const size_t max = part->analysers ? MAX_NODES_IN_ROUND : SIZE_MAX;
    og_wiring wiring = og_wiring_of(self->dag);
    og_indices outlets = {0};
    for (bool goes_on = true; goes_on; end_round(self->dag)) {
        outlets.count = 0;
        take_what_is_ready(self, max, &outlets);
        OG_SORT(outlets, compare_nodes);
        OG_EACH (outlet, outlets) {
            og_append_index(&part->sent, *outlet);
            og_signal_wire(&wiring, *outlet);
        }
        goes_on = og_exchange_run(&wiring.exchange, self->ready.count || self->later.count);
        for (uint32_t inlet; og_next_signal(&wiring, &inlet);) {
            og_append_index(&part->received, inlet);
            self->waiting[inlet] = 0;
            OG_PUSH(self->later, inlet);
        }
    }
    free(outlets.items);
    og_wiring_free(&wiring);
}

/* Kahn's algorithm with a stack, which keeps later passes close to the order of the nodes in
 * memory. igraph would need a copy of ten times the DAG's size. */
bool og_sort_nodes(og_dag *dag)
{
    const uint32_t count = og_node_count(&dag->forest);
    sorter self = {dag, .waiting = og_count_in_degrees(dag)};
    og_column_free(&dag->order);
    og_column_free(&dag->part.sent);
    og_column_free(&dag->part.received);
    dag->part.rounds.count = 0;
    for (uint32_t node = 0; node < count; node++) {
        self.waiting[node] += og_is_inlet(dag, node);
        if (!self.waiting[node])
            OG_PUSH(self.later, node);
    }
    sort_in_rounds(&self);
    free(self.ready.items);
    free(self.later.items);
    free(self.waiting);
    return !og_any(dag->part.analysers, dag->order.count != count);
}

/* With no links, every edge that is not the tree's leads to a later node of a strand above. */
void og_list_depth_first(og_dag *dag)
{
    og_indices stack = {0};
    uint32_t node = og_node_count(&dag->forest);
    for (;;) {
        const og_range children = og_children_at(&dag->children, node);
        for (uint32_t place = children.end; place-- > children.first;)
            OG_PUSH(stack, og_child(&dag->children, place));
        if (!stack.count)
            break;
        node = stack.items[--stack.count];
        og_append_index(&dag->order, node);
        if (og_next_on_strand(&dag->forest, node) != OG_NONE)
            OG_PUSH(stack, node + 1);
    }
    free(stack.items);
    end_round(dag);
}
