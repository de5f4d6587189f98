#include "analysis/critical_path.h"

#include "graph/shard/sweep.h"

typedef struct {
    const og_weights *weights;
    uint64_t *starts;
    uint32_t *from; /* by node: the node that it is reached from, plus one */
    og_critical_paths paths;
} finder;

typedef struct {
    uint64_t start, source;
} remote_arrival;

static uint64_t id_of_source(const finder *self, uint32_t node)
{
    return og_real_node(&self->paths, self->weights->dag, node);
}

/* Of several edges that arrive last, the one from the highest node counts. */
static void find_starts(void *data, og_range positions)
{
    const finder *self = data;
    const og_weights *weights = self->weights;
    const og_dag *dag = weights->dag;
    uint64_t *starts = self->starts;
    uint32_t *from = self->from;
    for (size_t i = positions.first; i < positions.end; i++) {
        const uint32_t node = og_get_index(&dag->order, i);
        og_read_ahead(dag, node, 1, starts, sizeof *starts);
        __builtin_prefetch(from + node + 24);
        const uint64_t weight = og_weight_of(weights, node);
        const uint64_t start = starts[node];
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint64_t arrival = start + og_delay_of(weights, &edge, weight);
            if (arrival > starts[edge.to] || !from[edge.to] ||
                (arrival == starts[edge.to] &&
                 id_of_source(self, node) > id_of_source(self, from[edge.to] - 1))) {
                starts[edge.to] = arrival;
                from[edge.to] = node + 1;
            }
        }
    }
}

static void load_arrival(void *data, uint32_t out_ghost, void *value)
{
    const finder *self = data;
    *(remote_arrival *)value = (remote_arrival){
        self->starts[out_ghost], og_run_wide_id(self->weights->dag, self->from[out_ghost] - 1)};
}

static void unload_arrival(void *data, uint32_t in_ghost, const void *value)
{
    const finder *self = data;
    const remote_arrival *arrival = value;
    self->starts[in_ghost] = arrival->start;
    self->paths.remote_sources[in_ghost - self->weights->dag->shard.first_in_ghost] =
        arrival->source;
}

/* Marks a node as critical, and goes on to the one before it. Paths that have met need not go on.
 */
static bool mark_node(void *data, void *cursor)
{
    finder *self = data;
    uint64_t *id = cursor;
    const uint32_t node = (uint32_t)*id;
    if (og_is_critical(&self->paths, node))
        return false;
    const uint32_t before = self->from[node] ? self->from[node] - 1 : node;
    og_set_index(&self->paths.reached_from, node, before);
    *id = id_of_source(self, before);
    return true;
}

static bool is_sink(const og_dag *dag, uint32_t node)
{
    og_edges out = og_edges_from(dag, node);
    og_edge edge;
    return !og_next_edge(&out, &edge);
}

/* Processes that edges connect have one path among them, to the sink that is reached last. */
static void mark_paths(finder *self)
{
    const og_dag *dag = self->weights->dag;
    const og_critical_paths *paths = &self->paths;
    const og_process *processes = dag->processes.items;
    const size_t count = dag->processes.count;
    const og_range roots = og_roots_of(dag);
    OG_ARRAY(uint64_t) chosen = {0};
    bool *has_partner = og_alloc(count, sizeof *has_partner);
    uint32_t *last_sinks = og_alloc_none(count);
    /* By first partner: that sink's start, plus one. */
    uint64_t *ends = og_alloc(count, sizeof *ends);
    for (uint32_t process = 0; process < count; process++)
        has_partner[processes[process].partner] |= processes[process].partner != process;
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const uint32_t sink = og_end_of_root(dag, root);
        const uint32_t first = processes[og_process_of(dag, sink)].partner;
        if (!is_sink(dag, sink))
            continue;
        if (!has_partner[first]) {
            OG_PUSH(chosen, og_run_wide_id(dag, sink));
        } else if (og_get(&paths->start_ns, sink) >= ends[first]) {
            last_sinks[first] = sink;
            ends[first] = og_get(&paths->start_ns, sink) + 1;
        }
    }
    bool *is_own = og_alloc(count, sizeof *is_own);
    og_run_max_each(dag, ends, is_own, count);
    for (uint32_t process = 0; process < count; process++)
        if (ends[process] && is_own[process])
            OG_PUSH(chosen, og_run_wide_id(dag, last_sinks[process]));
    og_follow_paths(dag, &(og_path_visitor){self, sizeof(uint64_t), mark_node}, chosen.items,
                    chosen.count);
    OG_FREE(chosen.items, is_own, ends, has_partner, last_sinks);
}

og_critical_paths og_find_critical_paths(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    const uint32_t count = og_node_count(&dag->forest);
    finder self = {weights, og_alloc(count, sizeof(uint64_t)), og_alloc(count, sizeof(uint32_t)),
                   .paths.remote_sources =
                       og_alloc(count - dag->shard.first_in_ghost, sizeof(uint64_t))};
    og_sweep_forwards(
        dag, &(og_sweep){&self, find_starts, sizeof(remote_arrival), load_arrival, unload_arrival});
    self.paths.start_ns = og_pack(self.starts, count);
    self.paths.reached_from = og_column_of_none(count);
    mark_paths(&self);
    free(self.from);
    return self.paths;
}

void og_critical_paths_free(og_critical_paths *paths)
{
    og_column_free(&paths->start_ns);
    og_column_free(&paths->reached_from);
    free(paths->remote_sources);
}
