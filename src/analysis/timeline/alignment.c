#include "analysis/timeline/alignment.h"

/* Clocks that drift have no right answer, and would push each other on for ever. */
enum {
    MAX_PASSES = 8
};

static og_instant instant_of_node(const og_alignment *self, uint32_t node)
{
    return og_instant_of(self->dag, og_moment_of(self->timeline, node));
}

og_instant og_departure_of(const og_alignment *alignment, const og_edge *edge)
{
    const og_dag *dag = alignment->dag;
    if (!og_edge_kinds[edge->kind].leaves_at_start) {
        /* The call is the next node, whose moment is its end. */
        og_instant start = instant_of_node(alignment, edge->from + 1);
        start.ns -= OG_MIN(start.ns, og_get_sparse(&dag->blocked_ns, edge->from + 1));
        return start;
    }
    if (og_kind_of(&dag->forest, edge->from) != OG_NODE_JOIN_POINT)
        return instant_of_node(alignment, edge->from);
    const uint32_t number = og_id_map_get(&alignment->join_points, edge->from);
    if (number >= alignment->last_arrivals.count)
        return (og_instant){0, OG_NONE};
    return alignment->last_arrivals.items[number];
}

static void arrive(og_alignment *self, uint32_t join_point, og_instant instant)
{
    const uint32_t number = og_id_map_number(&self->join_points, join_point);
    if (number >= self->last_arrivals.count)
        OG_PUSH(self->last_arrivals, instant);
    og_instant *last = &self->last_arrivals.items[number];
    if (og_aligned_ns(self, instant) > og_aligned_ns(self, *last))
        *last = instant;
}

/* Returns whether it had to put off the start of the target's process. */
static bool follow(og_alignment *self, const og_edge *edge)
{
    const og_instant from = og_departure_of(self, edge);
    if (from.thread == OG_NONE)
        return false;
    if (og_kind_of(&self->dag->forest, edge->to) == OG_NODE_JOIN_POINT) {
        arrive(self, edge->to, from);
        return false;
    }
    const og_instant to = instant_of_node(self, edge->to);
    const uint32_t process = og_process_of(self->dag, edge->to);
    if (to.thread == OG_NONE || self->dag->threads.items[from.thread].process == process ||
        og_aligned_ns(self, to) > og_aligned_ns(self, from))
        return false;
    self->starts_ns[process] += og_aligned_ns(self, from) + 1 - og_aligned_ns(self, to);
    return true;
}

og_alignment og_align(const og_dag *dag, const og_timeline *timeline)
{
    og_alignment self = {dag, timeline,
                         .starts_ns = og_alloc(dag->processes.count, sizeof(uint64_t))};
    bool has_moved = dag->has_messages;
    for (int pass = 0; pass < MAX_PASSES && has_moved; pass++) {
        has_moved = false;
        for (size_t i = 0; i < dag->order.count; i++) {
            og_edges out = og_links_from(dag, og_get_index(&dag->order, i));
            for (og_edge edge; og_next_edge(&out, &edge);)
                if (og_edge_kinds[edge.kind].is_of_mpi && follow(&self, &edge))
                    has_moved = true;
        }
    }
    return self;
}

void og_alignment_free(og_alignment *alignment)
{
    free(alignment->starts_ns);
    og_id_map_free(&alignment->join_points);
    free(alignment->last_arrivals.items);
}
