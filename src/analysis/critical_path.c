#include "analysis/critical_path.h"

#include "distributed/exchange.h"
#include "graph/sweep.h"

typedef struct {
    const og_weights *weights;
    uint64_t *starts;
    uint32_t *from; /* by node: the one that it is reached from, plus one */
    uint64_t *beyond_inlets;
} finder;

typedef struct {
    uint64_t start, source;
} arrival_by_wire;

static uint64_t name_of_source(const finder *self, uint32_t node)
{
    const og_dag *dag = self->weights->dag;
    if (og_is_inlet(dag, node))
        return self->beyond_inlets[node - dag->part.first_inlet];
    return og_name_of_node(dag, node);
}

/* Of several edges that arrive last, the one from the highest node counts. */
static void find_starts(void *data, og_range places)
{
    const finder *self = data;
    const og_weights *weights = self->weights;
    const og_dag *dag = weights->dag;
    uint64_t *starts = self->starts;
    uint32_t *from = self->from;
    for (size_t i = places.first; i < places.end; i++) {
        const uint32_t node = og_get_index(&dag->order, i);
        const uint64_t weight = og_weight_of(weights, node);
        const uint64_t start = starts[node];
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint64_t arrival = start + og_delay_of(weights, &edge, weight);
            if (arrival > starts[edge.to] || !from[edge.to] ||
                (arrival == starts[edge.to] &&
                 name_of_source(self, node) > name_of_source(self, from[edge.to] - 1))) {
                starts[edge.to] = arrival;
                from[edge.to] = node + 1;
            }
        }
    }
}

static void load_arrival(void *data, uint32_t outlet, void *value)
{
    const finder *self = data;
    *(arrival_by_wire *)value = (arrival_by_wire){
        self->starts[outlet], og_name_of_node(self->weights->dag, self->from[outlet] - 1)};
}

static void unload_arrival(void *data, uint32_t inlet, const void *value)
{
    const finder *self = data;
    const arrival_by_wire *arrival = value;
    self->starts[inlet] = arrival->start;
    self->beyond_inlets[inlet - self->weights->dag->part.first_inlet] = arrival->source;
}

/* As far as it is this analyser's, and is not marked already. */
static void mark_path(og_critical_paths *paths, const finder *self, uint32_t node,
                      og_exchange *exchange)
{
    const og_dag *dag = self->weights->dag;
    for (; !og_is_critical(paths, node); node = self->from[node] - 1) {
        if (og_is_inlet(dag, node)) {
            const uint64_t source = name_of_source(self, node);
            og_exchange_put(exchange, (uint32_t)(source >> 32), &(uint32_t){(uint32_t)source},
                            sizeof(uint32_t));
            return;
        }
        if (!self->from[node]) {
            og_set_index(&paths->reached_from, node, node);
            return;
        }
        og_set_index(&paths->reached_from, node, self->from[node] - 1);
    }
}

static bool is_sink(const og_dag *dag, uint32_t node)
{
    og_edges out = og_edges_from(dag, node);
    og_edge edge;
    return !og_next_edge(&out, &edge);
}

/* Processes that edges connect have one path among them, to the first of their last sinks. The
 * caller frees the list. */
static og_indices choose_sinks(const og_critical_paths *paths, const og_dag *dag)
{
    const og_process *processes = dag->processes.items;
    const size_t count = dag->processes.count;
    const og_range roots = og_roots_of(dag);
    og_indices chosen = {0};
    bool *has_partner = og_alloc(count, sizeof *has_partner);
    uint32_t *last_sinks = og_alloc_none(count);
    uint64_t *ends = og_alloc(count, sizeof *ends); /* their starts, plus one */
    for (uint32_t process = 0; process < count; process++)
        has_partner[processes[process].partner] |= processes[process].partner != process;
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const uint32_t sink = og_end_of_root(dag, root);
        const uint32_t first = processes[og_process_of(dag, sink)].partner;
        if (!is_sink(dag, sink))
            continue;
        if (!has_partner[first]) {
            OG_PUSH(chosen, sink);
        } else if (og_get(&paths->start_ns, sink) >= ends[first]) {
            last_sinks[first] = sink;
            ends[first] = og_get(&paths->start_ns, sink) + 1;
        }
    }
    uint32_t *winners = og_alloc(count, sizeof *winners);
    og_find_winners(dag->part.analysers, ends, winners, count);
    for (uint32_t process = 0; process < count; process++)
        if (ends[process] && winners[process] == og_own_number(dag->part.analysers))
            OG_PUSH(chosen, last_sinks[process]);
    free(winners);
    free(ends);
    free(has_partner);
    free(last_sinks);
    return chosen;
}

static void mark_paths(og_critical_paths *paths, const finder *self)
{
    const og_dag *dag = self->weights->dag;
    og_exchange exchange = og_exchange_new(dag->part.analysers);
    const og_indices sinks = choose_sinks(paths, dag);
    OG_EACH (sink, sinks)
        mark_path(paths, self, *sink, &exchange);
    while (og_exchange_run(&exchange, false))
        for (uint32_t node; og_exchange_next(&exchange, &node, sizeof node);)
            mark_path(paths, self, node, &exchange);
    free(sinks.items);
    og_exchange_free(&exchange);
}

og_critical_paths og_find_critical_paths(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    const uint32_t count = og_node_count(&dag->forest);
    finder self = {weights, og_alloc(count, sizeof(uint64_t)), og_alloc(count, sizeof(uint32_t)),
                   og_alloc(count - dag->part.first_inlet, sizeof(uint64_t))};
    og_sweep_forwards(dag, &(og_sweep){&self, find_starts, sizeof(arrival_by_wire), load_arrival,
                                       unload_arrival});
    og_critical_paths paths = {og_pack(self.starts, count), og_column_of_none(count),
                               self.beyond_inlets};
    mark_paths(&paths, &self);
    free(self.from);
    return paths;
}

void og_critical_paths_free(og_critical_paths *paths)
{
    og_column_free(&paths->start_ns);
    og_column_free(&paths->reached_from);
    free(paths->beyond_inlets);
}
