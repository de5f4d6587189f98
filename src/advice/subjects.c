#include "advice/subjects.h"

#include "analysis/intervals.h"
#include "graph/mpi_waits.h"

typedef struct {
    uint32_t node;
    uint64_t ns;
} best_node;

/* Of equals, the first stays. */
static void consider(best_node *best, const og_dag *dag, uint32_t node, uint64_t ns)
{
    if ((best->node == OG_NONE || ns > best->ns) && !og_get_sparse(&dag->is_node_left_out, node))
        *best = (best_node){node, ns};
}

uint32_t og_node_of_call(const og_search *search, uint32_t process, uint32_t site,
                         og_call_side side)
{
    const og_dag *dag = search->dag;
    const og_forest *forest = &dag->forest;
    const uint32_t key = og_construct_of(search, site);
    best_node best = {OG_NONE, 0};
    const og_range nodes = og_nodes_of_process(dag, process);
    for (uint32_t node = nodes.first; node < nodes.end; node++)
        if (og_construct_at(search, dag, node) == key && !og_begins_strand(forest, node) &&
            og_node_kinds[og_kind_of(forest, node)].is_of_mpi)
            consider(&best, dag, node, og_get(&forest->work_ns, node - (side == OG_WORK_BEFORE)));
    if (best.node != OG_NONE)
        return best.node;
    const og_inner_calls *calls = &dag->inner_calls;
    for (size_t i = 0; i < calls->node.count; i++) {
        const uint32_t node = og_get_index(&calls->node, i);
        if (node >= nodes.first && node < nodes.end &&
            og_construct_of(search, og_site_in_run(dag, process, og_get_index(&calls->site, i))) ==
                key)
            consider(&best, dag, node, og_get(&forest->work_ns, node));
    }
    return best.node;
}

uint32_t og_node_of_wait(const og_dag *dag, uint64_t id)
{
    const uint32_t index = og_local_id(dag, id);
    return index == OG_NONE ? OG_NONE : og_mpi_wait_at(dag, index).node;
}

uint32_t og_node_of_region(const og_search *search, uint32_t site)
{
    const og_dag *dag = search->dag;
    best_node best = {OG_NONE, 0};
    OG_EACH (interval, dag->intervals)
        if (og_construct_at(search, dag, interval->region) == og_construct_of(search, site))
            consider(&best, dag, interval->region, interval->elapsed_ns);
    return best.node;
}

uint32_t og_node_of_interval(const og_search *search, uint32_t site)
{
    const og_dag *dag = search->dag;
    const uint32_t key = og_construct_of(search, site);
    best_node best = {OG_NONE, 0};
    OG_EACH (interval, dag->intervals) {
        const uint32_t end = interval->start + 1;
        if (og_construct_at(search, dag, end) == key && interval->first_loop == OG_NONE)
            consider(&best, dag, end, interval->elapsed_ns);
        OG_EACH_LOOP (loop, dag, interval)
            if (og_construct_of(search, loop->site) == key)
                consider(&best, dag, interval->team_node == OG_NONE ? end : interval->team_node,
                         interval->elapsed_ns);
    }
    return best.node;
}

uint32_t og_node_of_short_task(const og_search *search, uint32_t site, uint64_t max_ns)
{
    const og_dag *dag = search->dag;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const uint32_t task = og_get_index(&dag->forest.task, node);
        if (og_counts_task(dag, node) && !og_get_sparse(&dag->is_node_left_out, node) &&
            og_construct_of(search, og_get_index(&dag->tasks.site, task)) ==
                og_construct_of(search, site) &&
            og_get(&search->stats->task_work_ns, task) <= max_ns)
            return node;
    }
    return OG_NONE;
}

uint32_t og_node_with_most(const og_dag *dag, const og_column *column, uint32_t process)
{
    best_node best = {OG_NONE, 0};
    const og_range nodes =
        process == OG_NONE ? (og_range){0, OG_NONE} : og_nodes_of_process(dag, process);
    for (uint32_t node = nodes.first; node < OG_MIN(nodes.end, column->count); node++) {
        const uint64_t ns = og_get(column, node);
        if (ns > best.ns)
            best = (best_node){node, ns};
    }
    return best.node;
}
