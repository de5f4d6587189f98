#include "analysis/timeline/departures.h"

static og_instant instant_of_node(const og_departures *self, uint32_t node)
{
    return og_instant_of(self->dag, og_moment_of(self->timeline, node));
}

static bool starts_process(const og_dag *dag, const og_edge *edge)
{
    return edge->kind == OG_EDGE_SPAWN &&
           og_process_of(dag, edge->from) != og_process_of(dag, edge->to);
}

/* A process that replaces another by exec starts as that one ends. */
bool og_leaves_at_end(const og_dag *dag, const og_edge *edge)
{
    if (starts_process(dag, edge))
        return og_kind_of(&dag->forest, edge->from) != OG_NODE_PROCESS_SPAWN;
    return edge->kind != OG_EDGE_SPAWN && !og_edge_kinds[edge->kind].is_between_peers;
}

og_instant og_departure_of(const og_departures *departures, const og_edge *edge)
{
    const og_dag *dag = departures->dag;
    if (starts_process(dag, edge))
        return instant_of_node(departures, edge->from);
    if (edge->kind == OG_EDGE_SPAWN)
        return og_instant_of(
            dag, departures->creations[og_model_task_of(dag, departures->timeline, edge->to)]);
    if (!og_edge_kinds[edge->kind].leaves_at_start) {
        /* The call is the next node, whose moment is its end. */
        og_instant start = instant_of_node(departures, edge->from + 1);
        start.ns -= OG_MIN(start.ns, og_get_sparse(&dag->blocked_ns, edge->from + 1));
        return start;
    }
    if (og_kind_of(&dag->forest, edge->from) != OG_NODE_JOIN_POINT)
        return instant_of_node(departures, edge->from);
    const uint32_t number = og_id_map_get(&departures->join_points, edge->from);
    if (number >= departures->last_arrivals.count)
        return (og_instant){0, OG_NONE};
    return departures->last_arrivals.items[number];
}

static void arrive(og_departures *self, const og_edge *edge)
{
    const og_instant instant = og_departure_of(self, edge);
    if (instant.thread == OG_NONE)
        return;
    const uint32_t number = og_id_map_number(&self->join_points, edge->to);
    if (number >= self->last_arrivals.count)
        OG_PUSH(self->last_arrivals, instant);
    if (instant.ns > self->last_arrivals.items[number].ns)
        self->last_arrivals.items[number] = instant;
}

static og_moment *find_creations(const og_timeline *timeline)
{
    og_moment *creations = og_alloc(timeline->model->tasks.count, sizeof *creations);
    for (size_t task = 0; task < timeline->model->tasks.count; task++)
        creations[task].thread = OG_NONE;
    for (uint32_t task = 0; task < timeline->model->tasks.count; task++) {
        og_action_reader in = og_actions_at(timeline, task);
        for (og_action action; og_next_action(&in, &action);)
            if (action.kind == OG_ACTION_CREATE)
                creations[action.other] = (og_moment){action.time, action.thread};
    }
    return creations;
}

/* In topological order, since the join points of a scan form a chain. */
og_departures og_departures_of(const og_dag *dag, const og_timeline *timeline)
{
    og_departures self = {dag, timeline, og_endings_of(dag, timeline),
                          .creations = find_creations(timeline)};
    for (size_t i = 0; i < dag->order.count && (dag->has_messages || dag->has_wakes); i++) {
        og_edges out = og_links_from(dag, og_get_index(&dag->order, i));
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (og_kind_of(&dag->forest, edge.to) == OG_NODE_JOIN_POINT)
                arrive(&self, &edge);
    }
    return self;
}

void og_departures_free(og_departures *departures)
{
    og_endings_free(&departures->endings);
    og_id_map_free(&departures->join_points);
    OG_FREE(departures->creations, departures->last_arrivals.items);
}
