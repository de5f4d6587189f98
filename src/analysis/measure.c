/* Counts, work, span and the critical path. */
#include "analysis/timing.h"

static void count_nodes(og_stats *stats, const og_graph *graph)
{
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        og_process_stats *process = &stats->processes.items[og_task_of(graph, node)->process];
        const uint32_t tasks = og_summary_of(graph, n).tasks;
        stats->tasks += tasks;
        process->tasks += tasks;
        stats->work_ns += node->work_ns;
        process->work_ns += node->work_ns;
        stats->taskwaits += node->kind == OG_NODE_TASKWAIT;
        stats->taskgroups += node->kind == OG_NODE_TASKGROUP_END;
        stats->barriers += node->kind == OG_NODE_BARRIER;
        stats->regions += node->kind == OG_NODE_PARALLEL_END;
        if (node->kind != OG_NODE_TEAM)
            stats->task_work_ns[node->task] += node->work_ns;
    }
    OG_EACH (index, graph->tasks.order) {
        const og_task *task = &graph->tasks.tasks.items[*index];
        stats->task_depth[*index] =
            (task->parent == OG_NONE ? 0 : stats->task_depth[task->parent]) +
            (task->type == OG_TASK_EXPLICIT);
        stats->depth = OG_MAX(stats->depth, stats->task_depth[*index]);
    }
}

/* Returns the path's length, and appends its legs to `stats` if that is not NULL. */
static uint64_t follow_path(const og_graph *graph, const uint32_t *leaves_by, uint32_t node,
                            og_stats *stats)
{
    uint64_t time = 0;
    for (; leaves_by[node] != OG_NONE; node = graph->edges.items[leaves_by[node]].to) {
        const og_edge *edge = &graph->edges.items[leaves_by[node]];
        const uint64_t length =
            edge->kind == OG_EDGE_SPAWN ? edge->offset_ns : og_weight_of(&graph->nodes.items[node]);
        if (stats)
            OG_PUSH(stats->path, (og_leg){node, time, length});
        time += length;
    }
    return time;
}

static void find_spans(og_stats *stats, const og_graph *graph)
{
    uint32_t *leaves_by = og_alloc_none(graph->nodes.count);
    for (uint32_t e = 0; e < graph->edges.count; e++)
        if (graph->edges.items[e].is_critical)
            leaves_by[graph->edges.items[e].from] = e;
    uint32_t longest = 0;
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        if (graph->nodes.items[n].up != OG_NONE)
            continue;
        const uint64_t span = follow_path(graph, leaves_by, n, NULL);
        uint64_t *known =
            &stats->processes.items[og_task_of(graph, &graph->nodes.items[n])->process].span_ns;
        *known = OG_MAX(*known, span);
        longest = span > stats->span_ns ? n : longest;
        stats->span_ns = OG_MAX(stats->span_ns, span);
    }
    stats->longest_process = og_task_of(graph, &graph->nodes.items[longest])->process;
    follow_path(graph, leaves_by, longest, stats);
    free(leaves_by);
}

og_stats og_measure(og_graph *graph)
{
    const size_t tasks = graph->tasks.tasks.count;
    og_stats stats = {.task_work_ns = og_alloc(tasks, sizeof(uint64_t)),
                      .task_depth = og_alloc(tasks, sizeof(uint32_t)),
                      .task_row = og_alloc(tasks, sizeof(uint32_t))};
    do
        OG_PUSH(stats.processes, (og_process_stats){0});
    while (stats.processes.count < graph->tasks.initials.count);
    stats.timing = og_timing_of(graph);
    og_mark_critical_path_with(graph, stats.timing);
    count_nodes(&stats, graph);
    find_spans(&stats, graph);
    og_tabulate(&stats, graph);
    return stats;
}

void og_stats_free(og_stats *stats)
{
    OG_EACH (row, stats->constructs)
        free(row->name);
    OG_EACH (row, stats->phases)
        free(row->name);
    OG_EACH (gain, stats->gains)
        free(gain->name);
    OG_EACH (symptom, stats->symptoms)
        free(symptom->name);
    void *const arrays[] = {stats->processes.items,  stats->path.items,   stats->constructs.items,
                            stats->phases.items,     stats->task_work_ns, stats->task_depth,
                            stats->task_row,         stats->gains.items,  stats->symptoms.items,
                            stats->predictions.items};
    for (size_t i = 0; i < OG_COUNT(arrays); i++)
        free(arrays[i]);
    og_timing_free(stats->timing);
    *stats = (og_stats){0};
}
