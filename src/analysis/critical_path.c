#include "analysis/critical_path.h"

/* Of several edges that arrive last, the one from the highest node counts. `from` is that plus
 * one. */
static void find_starts(const og_weights *weights, uint64_t *starts, uint32_t *from)
{
    const og_store *store = weights->store;
    for (size_t i = 0; i < store->order.count; i++) {
        const uint32_t node = og_get_index(&store->order, i);
        const uint64_t weight = og_weight_of(weights, node);
        const uint64_t start = starts[node];
        og_edges out = og_edges_from(store, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const uint64_t arrival = start + og_delay_of(weights, &edge, weight);
            if (arrival > starts[edge.to] ||
                (arrival == starts[edge.to] && node >= from[edge.to])) {
                starts[edge.to] = arrival;
                from[edge.to] = node + 1;
            }
        }
    }
}

static void mark_path(og_critical_paths *paths, const uint32_t *from, uint32_t node)
{
    for (; from[node] && !og_is_critical(paths, node); node = from[node] - 1)
        og_set_index(&paths->reached_from, node, from[node] - 1);
    if (!from[node])
        og_set_index(&paths->reached_from, node, node);
}

static bool is_sink(const og_store *store, uint32_t node)
{
    og_edges out = og_edges_from(store, node);
    og_edge edge;
    return !og_next_edge(&out, &edge);
}

/* Processes that edges connect have one path among them. */
static void mark_paths(og_critical_paths *paths, const og_store *store, const uint32_t *from)
{
    const og_process *processes = store->processes.items;
    const og_range roots = og_roots_of(store);
    bool *has_partner = og_alloc(store->processes.count, sizeof *has_partner);
    uint32_t *last_sinks = og_alloc_none(store->processes.count);
    for (uint32_t process = 0; process < store->processes.count; process++)
        has_partner[processes[process].partner] |= processes[process].partner != process;
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const uint32_t sink = og_end_of_root(store, root);
        const uint32_t first = processes[og_process_of(store, sink)].partner;
        if (!is_sink(store, sink))
            continue;
        if (!has_partner[first])
            mark_path(paths, from, sink);
        else if (last_sinks[first] == OG_NONE ||
                 og_get(&paths->start_ns, sink) > og_get(&paths->start_ns, last_sinks[first]))
            last_sinks[first] = sink;
    }
    for (uint32_t process = 0; process < store->processes.count; process++)
        if (last_sinks[process] != OG_NONE)
            mark_path(paths, from, last_sinks[process]);
    free(has_partner);
    free(last_sinks);
}

og_critical_paths og_find_critical_paths(const og_weights *weights)
{
    const og_store *store = weights->store;
    const uint32_t count = og_node_count(&store->forest);
    uint64_t *starts = og_alloc(count, sizeof *starts);
    uint32_t *from = og_alloc(count, sizeof *from);
    find_starts(weights, starts, from);
    og_critical_paths paths = {og_pack(starts, count), og_column_of_none(count)};
    mark_paths(&paths, store, from);
    free(from);
    return paths;
}

void og_critical_paths_free(og_critical_paths *paths)
{
    og_column_free(&paths->start_ns);
    og_column_free(&paths->reached_from);
}
