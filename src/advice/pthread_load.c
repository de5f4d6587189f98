#include "advice/pthread_load.h"

#include "analysis/critical_path.h"

OG_COMPARATOR(compare_changes, og_load_change, OG_ASCENDING(pool), OG_ASCENDING(ns))

/* The pthreads of another rank keep no core of this one busy. */
static uint32_t pool_of(const og_dag *dag, uint32_t node)
{
    return dag->shares_cores ? 0 : og_process_of(dag, node);
}

og_pthread_load og_find_pthread_load(const og_weights *weights)
{
    const og_dag *dag = weights->dag;
    og_pthread_load load = {.dag = dag};
    if (!dag->has_pthreads)
        return load;
    og_critical_paths paths = og_find_critical_paths(weights);
    load.start_ns = paths.start_ns;
    paths.start_ns = (og_column){0};
    og_critical_paths_free(&paths);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        if (!og_is_of_pthread(dag, node))
            continue;
        const uint64_t start = og_get(&load.start_ns, node);
        OG_PUSH(load.changes, (og_load_change){start, 0, 1, pool_of(dag, node)});
        OG_PUSH(load.changes,
                (og_load_change){start + og_weight_of(weights, node), 0, -1, pool_of(dag, node)});
    }
    OG_SORT(load.changes, compare_changes);
    for (size_t i = 1; i < load.changes.count; i++) {
        og_load_change *each = &load.changes.items[i];
        each->work_before_ns =
            each[-1].work_before_ns + (each->ns - each[-1].ns) * (uint64_t)each[-1].working;
        each->working += each[-1].working;
    }
    return load;
}

void og_pthread_load_free(og_pthread_load *load)
{
    og_column_free(&load->start_ns);
    free(load->changes.items);
}

static uint64_t work_before(const og_pthread_load *load, uint32_t node, uint64_t ns)
{
    const og_load_change *all = load->changes.items;
    const og_load_change end = {ns, .pool = pool_of(load->dag, node)};
    const size_t after =
        OG_BINARY_SEARCH(i, 0, load->changes.count, compare_changes(&all[i], &end) <= 0);
    if (!after)
        return 0;
    const og_load_change *last = &all[after - 1];
    return last->work_before_ns + (ns - last->ns) * (uint64_t)last->working;
}

bool og_has_company(const og_pthread_load *load, uint32_t node, uint64_t from_ns, uint64_t to_ns)
{
    if (!load->changes.count)
        return false;
    const uint64_t start = og_get(&load->start_ns, node);
    return work_before(load, node, start + to_ns) - work_before(load, node, start + from_ns) >
           (to_ns - from_ns) / 2;
}
