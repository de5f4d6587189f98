#include "graph/cycles.h"

#include "base/containers/bitset.h"
#include "base/containers/counting_sort.h"
#include "base/igraph_calls.h"
#include "graph/edges.h"
#include "graph/shard/ghosts.h"

/* Trims away the nodes that cannot lie on a cycle, so that igraph gets only the rest. */
typedef struct {
    const og_dag *dag;
    og_bitset *is_cleared;
    uint32_t *open_edges; /* by node: its edges to nodes that are not cleared */
    og_counting_sort by_target;
    uint32_t *sources;
    og_indices ready;
} trimmer;

/* No edge leads from an unsorted node to a sorted one. */
static void list_edges_of_unsorted(trimmer *self)
{
    const og_dag *dag = self->dag;
    for (int is_placing = 0; is_placing < 2; is_placing++) {
        if (is_placing)
            self->sources = og_alloc(og_start_placing(&self->by_target), sizeof *self->sources);
        for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
            og_edges out = og_edges_from(dag, node);
            for (og_edge edge;
                 !og_bitset_has(self->is_cleared, node) && og_next_edge(&out, &edge);) {
                self->open_edges[node] += is_placing;
                if (is_placing)
                    self->sources[og_place_key(&self->by_target, edge.to)] = node;
                else
                    og_count_key(&self->by_target, edge.to);
            }
        }
    }
}

static void clear_what_is_ready(trimmer *self, og_signals *signals)
{
    while (self->ready.count) {
        const uint32_t node = self->ready.items[--self->ready.count];
        og_bitset_add(self->is_cleared, node);
        if (og_is_in_ghost(self->dag, node))
            og_signal_twin(signals, node);
        for (uint32_t i = self->by_target.first[node]; i < self->by_target.first[node + 1]; i++)
            if (!--self->open_edges[self->sources[i]])
                OG_PUSH(self->ready, self->sources[i]);
    }
}

/* Clears the nodes that no cycle leads to, and those that lead to no cycle. */
static og_bitset *clear_nodes(const og_dag *dag)
{
    const uint32_t count = og_node_count(&dag->forest);
    trimmer self = {dag, og_bitset_new(count), og_alloc(count, sizeof(uint32_t)),
                    .by_target = og_counting_sort_new(count)};
    for (size_t i = 0; i < dag->order.count; i++)
        og_bitset_add(self.is_cleared, og_get(&dag->order, i));
    list_edges_of_unsorted(&self);
    for (uint32_t node = 0; node < count; node++)
        if (!og_bitset_has(self.is_cleared, node) && !self.open_edges[node] &&
            (node < dag->shard.first_ghost || og_is_in_ghost(dag, node)))
            OG_PUSH(self.ready, node);
    og_signals signals = og_signals_of(dag);
    for (clear_what_is_ready(&self, &signals); og_exchange_run(&signals.exchange, false);
         clear_what_is_ready(&self, &signals))
        for (uint32_t out_ghost; og_next_signal(&signals, &out_ghost);)
            OG_PUSH(self.ready, out_ghost);
    og_signals_free(&signals);
    OG_FREE(self.open_edges, self.by_target.first, self.sources, self.ready.items);
    return self.is_cleared;
}

/* Numbers the suspects of all shards, which are the nodes that are not cleared. OG_NONE for other
 * nodes. */
static uint32_t *number_suspects(const og_dag *dag, uint64_t *total)
{
    const uint32_t count = og_node_count(&dag->forest);
    og_bitset *is_cleared = clear_nodes(dag);
    uint64_t suspects = 0;
    for (uint32_t node = 0; node < count; node++)
        suspects += !og_bitset_has(is_cleared, node);
    uint64_t next = og_run_sum_before(dag, suspects, total);
    uint32_t *numbers = og_alloc_none(count);
    for (uint32_t node = 0; node < count; node++)
        if (!og_bitset_has(is_cleared, node))
            numbers[node] = (uint32_t)next++;
    free(is_cleared);
    return numbers;
}

/* The edges among the suspects, as pairs of their numbers. Two twin ghosts count as an edge too. */
static og_indices list_edges(const og_dag *dag, const uint32_t *numbers)
{
    const uint32_t count = og_node_count(&dag->forest);
    const uint32_t first_end = dag->shard.first_ghost;
    uint64_t *other_ends = og_alloc(count - first_end, sizeof *other_ends);
    for (uint32_t end = first_end; end < count; end++)
        other_ends[end - first_end] = numbers[end];
    og_swap_with_twins(dag, other_ends);
    og_indices ends = {0};
    for (uint32_t node = 0; node < count; node++) {
        if (numbers[node] == OG_NONE)
            continue;
        if (og_is_in_ghost(dag, node)) {
            OG_PUSH(ends, (uint32_t)other_ends[node - first_end]);
            OG_PUSH(ends, numbers[node]);
        }
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            if (numbers[edge.to] != OG_NONE) {
                OG_PUSH(ends, numbers[node]);
                OG_PUSH(ends, numbers[edge.to]);
            }
        }
    }
    free(other_ends);
    return ends;
}

/* Replaces each of the `count` numbers by its component. */
static void find_components(const og_indices *ends, uint64_t vertices, uint32_t *numbers,
                            uint32_t count)
{
    og_enter_igraph();
    igraph_vector_int_t vector;
    og_check_igraph(igraph_vector_int_init(&vector, (igraph_integer_t)ends->count));
    for (size_t i = 0; i < ends->count; i++)
        VECTOR(vector)[i] = ends->items[i];
    igraph_t graph;
    og_check_igraph(igraph_create(&graph, &vector, (igraph_integer_t)vertices, IGRAPH_DIRECTED));
    og_check_igraph(igraph_connected_components(&graph, &vector, NULL, NULL, IGRAPH_STRONG));
    igraph_destroy(&graph);
    for (uint32_t node = 0; node < count; node++)
        if (numbers[node] != OG_NONE)
            numbers[node] = (uint32_t)VECTOR(vector)[numbers[node]];
    igraph_vector_int_destroy(&vector);
    og_leave_igraph();
}

uint32_t *og_find_cycles(const og_dag *dag)
{
    uint64_t suspects = 0;
    uint32_t *numbers = number_suspects(dag, &suspects);
    og_indices ends = list_edges(dag, numbers);
    if (og_is_shard(dag) && og_run_sum(dag, ends.count / 2) > OG_MAX_EDGES_AMONG_CYCLES) {
        free(numbers);
        numbers = NULL;
    } else {
        OG_RUN_GATHER(dag, ends);
        find_components(&ends, suspects, numbers, og_node_count(&dag->forest));
    }
    free(ends.items);
    return numbers;
}
