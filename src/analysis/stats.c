#include "analysis/tables.h"

static void count_nodes(og_stats *stats)
{
    const og_store *store = stats->store;
    uint64_t counts[OG_NODE_KIND_COUNT] = {0};
    uint64_t task_work = 0;
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++) {
        const og_node_kind kind = og_kind_of(&store->forest, node);
        const uint64_t work = og_get(&stats->weights->work_ns, node);
        og_process_stats *process = &stats->processes.items[og_process_of(store, node)];
        process->tasks += og_counts_task(store, node);
        process->work_ns += work;
        counts[kind]++;
        if (og_node_kinds[kind].is_borrowed)
            continue;
        /* The other nodes come in the order of their tasks. */
        for (; stats->task_work_ns.count < og_get(&store->forest.task, node); task_work = 0)
            og_append(&stats->task_work_ns, task_work);
        task_work += work;
    }
    for (; stats->task_work_ns.count < og_task_count(store); task_work = 0)
        og_append(&stats->task_work_ns, task_work);
    OG_EACH (process, stats->processes) {
        stats->tasks += process->tasks;
        stats->work_ns += process->work_ns;
    }
    stats->taskwaits = counts[OG_NODE_TASKWAIT];
    stats->taskgroups = counts[OG_NODE_TASKGROUP_END];
    stats->barriers = counts[OG_NODE_BARRIER];
    stats->regions = counts[OG_NODE_PARALLEL_END];
}

static void find_depths(og_stats *stats)
{
    const og_store *store = stats->store;
    for (uint32_t task = 0; task < og_task_count(store); task++) {
        const uint32_t parent = og_get_index(&store->tasks.parent, task);
        uint64_t depth = og_type_of(store, task) == OG_TASK_EXPLICIT;
        if (parent != OG_NONE)
            depth += og_get(&stats->task_depth, parent);
        og_append(&stats->task_depth, depth);
        stats->depth = OG_MAX(stats->depth, depth);
    }
}

static void list_path(og_stats *stats, uint32_t sink)
{
    og_column backwards = {0};
    og_append_index(&backwards, sink);
    for (uint32_t node = sink; og_get_index(&stats->paths->reached_from, node) != node;) {
        node = og_get_index(&stats->paths->reached_from, node);
        og_append_index(&backwards, node);
    }
    for (size_t i = backwards.count; i-- > 0;)
        og_append(&stats->path, og_get(&backwards, i));
    og_column_free(&backwards);
}

static void find_spans(og_stats *stats)
{
    const og_store *store = stats->store;
    const og_range roots = og_roots_of(store);
    uint32_t last_sink = OG_NONE;
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const uint32_t sink = og_end_of_root(store, root);
        const uint64_t span = og_get(&stats->paths->start_ns, sink);
        og_process_stats *process = &stats->processes.items[og_process_of(store, sink)];
        process->span_ns = OG_MAX(process->span_ns, span);
        if (og_is_critical(stats->paths, sink) && (last_sink == OG_NONE || span > stats->span_ns)) {
            last_sink = sink;
            stats->span_ns = span;
        }
    }
    stats->longest_process = og_process_of(store, last_sink);
    list_path(stats, last_sink);
}

og_stats og_count(const og_weights *weights)
{
    og_stats stats = {weights->store, weights, .tasks = 0};
    do
        OG_PUSH(stats.processes, (og_process_stats){0});
    while (stats.processes.count < stats.store->processes.count);
    count_nodes(&stats);
    find_depths(&stats);
    og_tabulate(&stats);
    return stats;
}

void og_add_spans(og_stats *stats, const og_critical_paths *paths)
{
    stats->paths = paths;
    find_spans(stats);
    og_tabulate_span(stats);
}

static void free_rows(og_rows *rows)
{
    OG_EACH (row, *rows)
        free(row->name);
    free(rows->items);
}

void og_stats_free(og_stats *stats)
{
    free_rows(&stats->constructs);
    free_rows(&stats->phases);
    free(stats->processes.items);
    free(stats->phase_rows);
    og_column_free(&stats->path);
    og_column_free(&stats->task_work_ns);
    og_column_free(&stats->task_depth);
    og_column_free(&stats->task_row);
    *stats = (og_stats){0};
}
