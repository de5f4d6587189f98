#include "graph/edges.h"
#include "graph/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#define COLUMNS_OF(dag)                                                                            \
    {                                                                                              \
        &(dag)->tasks.id, &(dag)->tasks.parent, &(dag)->tasks.process, &(dag)->tasks.site,         \
            &(dag)->tasks.flags, &(dag)->exit, &(dag)->offset_ns, &(dag)->children.first,          \
            &(dag)->children.heads, &(dag)->links.first, &(dag)->links.target, &(dag)->links.kind, \
            &(dag)->order, &(dag)->blocked_ns, &(dag)->links.variable, &(dag)->variables.address,  \
            &(dag)->variables.site, &(dag)->preempted_ns, &(dag)->function, &(dag)->is_abandoned,  \
            &(dag)->is_node_left_out, &(dag)->is_task_left_out, &(dag)->host_work_ns,              \
            &(dag)->shard.peers, &(dag)->shard.sent, &(dag)->shard.received,                       \
            &(dag)->mpi_waits.part, &(dag)->mpi_waits.process, &(dag)->mpi_waits.node,             \
            &(dag)->mpi_waits.ns, &(dag)->mpi_waits.offset_ns, &(dag)->preempted_in_mpi_ns,        \
            &(dag)->repeated_calls.node, &(dag)->repeated_calls.site, &(dag)->repeated_calls.ns,   \
            &(dag)->repeated_calls.starts, &(dag)->inner_calls.node, &(dag)->inner_calls.site      \
    }

size_t og_dag_bytes(const og_dag *dag)
{
    const og_column *const columns[] = COLUMNS_OF(dag);
    size_t bytes = og_forest_bytes(&dag->forest) + dag->scopes.capacity * sizeof(og_scope) +
                   dag->intervals.capacity * sizeof(og_interval) +
                   dag->loops.capacity * sizeof(og_loop_run) +
                   dag->holds.capacity * sizeof(og_hold);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        bytes += og_column_bytes(columns[i]);
    return bytes;
}

void og_dag_free(og_dag *dag)
{
    og_column *const columns[] = COLUMNS_OF(dag);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
    og_forest_free(&dag->forest);
    OG_FREE(dag->shard.supersteps.items, dag->shard.sites.items, dag->shard.first_sites.items,
            dag->intervals.items, dag->loops.items, dag->holds.items, dag->uncontended.items,
            dag->windows.items, dag->scopes.items, dag->processes.items, dag->threads.items,
            dag->stops.items, dag->verdict.cycle.items, dag->samples.list.items,
            dag->samples.named_frames, dag->samples.enclosures.items);
    og_call_tree_free(&dag->samples.tree);
    og_edits_free(&dag->edits);
    if (og_is_shard(dag))
        og_names_free(&dag->names);
    *dag = (og_dag){0};
}

static int compare_with_interval(const void *point, const void *interval)
{
    return OG_COMPARE(*(const uint32_t *)point, ((const og_interval *)interval)->start);
}

const og_interval *og_interval_at(const og_dag *dag, uint32_t point)
{
    if (!dag->intervals.count)
        return NULL;
    return bsearch(&point, dag->intervals.items, dag->intervals.count, sizeof(og_interval),
                   compare_with_interval);
}

og_range og_holds_of(const og_dag *dag, uint32_t node)
{
    const uint32_t first =
        OG_BINARY_SEARCH(i, 0, dag->holds.count, dag->holds.items[i].node < node);
    og_range found = {first, first};
    while (found.end < dag->holds.count && dag->holds.items[found.end].node == node)
        found.end++;
    return found;
}

const char *og_variable_name(const og_dag *dag, uint32_t variable, og_short_text *room)
{
    const uint32_t site = og_get_index(&dag->variables.site, variable - 1);
    if (site != OG_NONE)
        return og_string_at(&dag->names.strings, og_site_at(&dag->names, site).label);
    (void)snprintf(room->text, sizeof room->text, "0x%" PRIx64,
                   og_get(&dag->variables.address, variable - 1));
    return room->text;
}

bool og_is_same_variable(const og_dag *dag, uint32_t a, uint32_t b)
{
    if (a == b || !a || !b)
        return a == b;
    const og_variable_table *table = &dag->variables;
    og_short_text unused;
    if (og_get_index(&table->site, a - 1) == OG_NONE ||
        og_get_index(&table->site, b - 1) == OG_NONE)
        return og_get(&table->address, a - 1) == og_get(&table->address, b - 1);
    return strcmp(og_variable_name(dag, a, &unused), og_variable_name(dag, b, &unused)) == 0;
}

og_range og_subtree_of(const og_dag *dag, uint32_t task)
{
    uint32_t end = task + 1;
    for (; end < og_task_count(dag); end++) {
        const uint32_t parent = og_get_index(&dag->tasks.parent, end);
        if (parent == OG_NONE || parent < task)
            break;
    }
    return (og_range){task, end};
}

static void add_phase_name(og_indices *names, og_id_map *known, uint32_t name)
{
    if (name != OG_NONE && og_id_map_add(known, name))
        OG_PUSH(*names, name);
}

og_indices og_list_phase_names(const og_dag *dag)
{
    og_indices own = {0};
    og_id_map known = {0};
    OG_EACH (scope, dag->scopes)
        add_phase_name(&own, &known, scope->phase);
    og_id_map_free(&known);
    OG_RUN_GATHER(dag, own);
    og_indices all = {0};
    OG_EACH (name, own)
        add_phase_name(&all, &known, *name);
    og_id_map_free(&known);
    free(own.items);
    return all;
}

const char *og_phase_name(const og_names *names, const og_scopes *scopes, uint32_t scope)
{
    if (scope == OG_NONE || scopes->items[scope].phase == OG_NONE)
        return NULL;
    return og_string_at(&names->strings, scopes->items[scope].phase);
}

bool og_has_dependences(const og_dag *dag)
{
    for (size_t link = 0; link < dag->links.target.count; link++)
        if (og_get(&dag->links.kind, link) == OG_EDGE_DEPEND)
            return true;
    return false;
}

void og_timeline_free(og_timeline *timeline)
{
    if (timeline->model)
        og_spill_evict(&timeline->model->spill);
    og_column_free(&timeline->model_task);
    og_column_free(&timeline->moment_time);
    og_column_free(&timeline->moment_thread);
    timeline->model = NULL;
}

uint32_t *og_count_in_degrees(const og_dag *dag)
{
    uint32_t *in_degrees = og_alloc(og_node_count(&dag->forest), sizeof *in_degrees);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        og_edges out = og_edges_from(dag, node);
        out.links = (og_range){0, 0};
        for (og_edge edge; og_next_edge(&out, &edge);)
            in_degrees[edge.to]++;
    }
    for (size_t link = 0; link < dag->links.target.count; link++)
        in_degrees[og_get_index(&dag->links.target, link)]++;
    return in_degrees;
}

og_range og_nodes_of_process(const og_dag *dag, uint32_t process)
{
    const size_t end = dag->shard.first_ghost;
    const size_t first = OG_BINARY_SEARCH(at, 0, end, og_process_of(dag, (uint32_t)at) < process);
    return (og_range){
        (uint32_t)first,
        (uint32_t)OG_BINARY_SEARCH(at, first, end, og_process_of(dag, (uint32_t)at) == process)};
}

const char *og_program_of(const og_dag *dag, uint32_t process)
{
    const uint32_t site = dag->processes.items[process].command;
    if (site == OG_NONE)
        return NULL;
    return og_string_at(&dag->names.strings, og_site_at(&dag->names, site).label);
}

const char *og_command_of(const og_dag *dag, uint32_t process)
{
    const bool tells = dag->processes.items[process].is_plain || dag->has_child_processes;
    return tells ? og_program_of(dag, process) : NULL;
}

uint64_t og_cores_of_run(const og_dag *dag)
{
    uint64_t cores = 0;
    OG_EACH (process, dag->processes)
        cores = dag->shares_cores ? OG_MAX(cores, process->cores) : cores + process->cores;
    return cores ? cores : dag->usage.threads;
}

bool og_is_plain(const og_dag *dag)
{
    OG_EACH (process, dag->processes)
        if (!process->is_plain)
            return false;
    return true;
}
