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

og_critical_paths og_find_critical_paths(const og_weights *weights)
{
    const og_store *store = weights->store;
    const uint32_t count = og_node_count(&store->forest);
    uint64_t *starts = og_alloc(count, sizeof *starts);
    uint32_t *from = og_alloc(count, sizeof *from);
    find_starts(weights, starts, from);
    og_critical_paths paths = {og_pack(starts, count), og_column_of_none(count)};
    const og_range roots = og_roots_of(store);
    for (uint32_t root = roots.first; root < roots.end; root++) {
        og_edges out = og_edges_from(store, og_end_of_root(store, root));
        og_edge edge;
        if (!og_next_edge(&out, &edge))
            mark_path(&paths, from, og_end_of_root(store, root));
    }
    free(from);
    return paths;
}

void og_critical_paths_free(og_critical_paths *paths)
{
    og_column_free(&paths->start_ns);
    og_column_free(&paths->reached_from);
}
