#include "analysis/intervals.h"
#include "analysis/path.h"

/* The meeting of a pthread barrier counts as a barrier. */
static OG_INLINE og_node_kind counted_kind(const og_dag *dag, uint32_t node, og_node_kind kind)
{
    if (kind != OG_NODE_JOIN_POINT || !dag->has_wakes)
        return kind;
    og_edges out = og_links_from(dag, node);
    og_edge edge;
    return og_next_edge(&out, &edge) && edge.kind == OG_EDGE_WAKE ? OG_NODE_BARRIER : kind;
}

static void count_nodes(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    uint64_t counts[OG_NODE_KIND_COUNT] = {0};
    uint64_t task_work = 0;
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        const og_node_kind kind = og_kind_of(&dag->forest, node);
        const uint64_t work = og_time_of(stats->weights, node);
        og_process_stats *process = &stats->processes.items[og_process_of(dag, node)];
        process->tasks += og_counts_task(dag, node);
        if (kind == OG_NODE_DEVICE)
            process->device_ns += work;
        else
            process->work_ns += work;
        counts[counted_kind(dag, node, kind)] += !og_get_sparse(&dag->is_node_left_out, node);
        if (og_node_kinds[kind].is_borrowed)
            continue;
        /* All other nodes come in the order of their tasks. */
        for (; stats->task_work_ns.count < og_get(&dag->forest.task, node); task_work = 0)
            og_append(&stats->task_work_ns, task_work);
        task_work += work;
    }
    for (; stats->task_work_ns.count < og_task_count(dag); task_work = 0)
        og_append(&stats->task_work_ns, task_work);
    og_run_reduce(dag, counts, OG_NODE_KIND_COUNT, OG_SUM);
    OG_GATHER_BY_PROCESS(dag, stats->processes.items);
    OG_EACH (process, stats->processes) {
        stats->tasks += process->tasks;
        stats->work_ns += process->work_ns;
        stats->device_ns += process->device_ns;
    }
    stats->taskwaits = counts[OG_NODE_TASKWAIT];
    stats->taskgroups = counts[OG_NODE_TASKGROUP_END];
    stats->barriers = counts[OG_NODE_BARRIER];
    stats->regions = counts[OG_NODE_PARALLEL_END];
}

static void find_depths(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    for (uint32_t task = 0; task < og_task_count(dag); task++) {
        const uint32_t parent = og_get_index(&dag->tasks.parent, task);
        uint64_t depth = og_type_of(dag, task) == OG_TASK_EXPLICIT;
        if (parent != OG_NONE)
            depth += og_get(&stats->task_depth, parent);
        og_append(&stats->task_depth, depth);
        if (og_get_sparse(&dag->is_task_left_out, task))
            continue;
        stats->depth = OG_MAX(stats->depth, depth);
        stats->pthreads += og_type_of(dag, task) == OG_TASK_THREAD;
    }
    OG_RUN_REDUCE(dag, OG_SUM, &stats->pthreads);
    OG_RUN_REDUCE(dag, OG_GREATEST, &stats->depth);
}

static void find_longest_hold(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    uint64_t *held = og_alloc(dag->lock_count, sizeof *held);
    OG_EACH (hold, dag->holds) {
        if (hold->lock == OG_NONE || hold->is_shared ||
            og_is_relaxed(stats->weights, hold->site, OG_NEEDS_NO_LOCK))
            continue;
        held[hold->lock] += og_scaled(hold->length_ns, og_factor_of(stats->weights, hold->node));
        if (held[hold->lock] > stats->held_ns) {
            stats->held_ns = held[hold->lock];
            stats->held_site = hold->site;
        }
    }
    free(held);
    og_run_max_with(dag, &stats->held_ns, &stats->held_site, sizeof stats->held_site);
}

OG_COMPARATOR(compare_uncontended, og_uncontended, OG_DESCENDING(held_ns), OG_DESCENDING(count),
              OG_ASCENDING(site))

static void sum_uncontended(og_stats *stats)
{
    og_id_map rows = {0};
    OG_EACH (each, stats->dag->uncontended) {
        const uint32_t row =
            og_id_map_number(&rows, og_construct_key(&stats->dag->names, each->site));
        if (row >= stats->uncontended.count)
            OG_PUSH(stats->uncontended, (og_uncontended){.site = each->site});
        stats->uncontended.items[row].count += each->count;
        stats->uncontended.items[row].held_ns += each->held_ns;
    }
    OG_SORT(stats->uncontended, compare_uncontended);
    og_id_map_free(&rows);
}

/* Nothing tells how long a doacross loop's iterations hold each other up. Where its threads wait
 * more than they work, it is taken to be one chain. */
static void add_turns(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    uint64_t chained = 0;
    uint32_t process = OG_NONE;
    OG_EACH (interval, dag->intervals) {
        if (interval->team_node == OG_NONE)
            continue;
        /* The chains of two processes run side by side. */
        if (og_process_of(dag, interval->team_node) != process)
            chained = 0;
        process = og_process_of(dag, interval->team_node);
        uint64_t stalled = 0;
        uint32_t site = OG_NONE;
        for (og_range holds = og_holds_of(dag, interval->team_node); holds.first < holds.end;
             holds.first++) {
            const og_hold *hold = &dag->holds.items[holds.first];
            if (hold->lock == OG_NONE &&
                !og_is_relaxed(stats->weights, hold->site, OG_NEEDS_NO_LOCK)) {
                stalled += hold->wait_ns;
                site = hold->site;
            }
        }
        const uint64_t work = og_get(&dag->forest.work_ns, interval->team_node);
        if (stalled > work)
            chained += og_scaled(OG_MIN(work, interval->longest_with_locks_ns),
                                 og_factor_of(stats->weights, interval->team_node));
        if (chained > stats->held_ns) {
            stats->held_ns = chained;
            stats->held_site = site;
        }
    }
    og_run_max_with(dag, &stats->held_ns, &stats->held_site, sizeof stats->held_site);
}

static void add_preemption_on_path(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    for (size_t i = 0; i < stats->segment_count && dag->preempted_ns.count; i++) {
        const og_segment segment = og_segment_at(stats, i);
        double share = og_ratio(og_get_sparse(&dag->preempted_ns, segment.node),
                                og_get(&dag->forest.work_ns, segment.node));
        if (share > 0 && og_kind_of(&dag->forest, segment.node) == OG_NODE_TEAM)
            share = 1 - og_ratio(og_interval_around(dag, segment.node)->longest_on_core_ns,
                                 og_get(&dag->forest.longest_ns, segment.node));
        stats->preempted_on_path_ns += og_scaled(segment.length_ns, share);
    }
    OG_RUN_REDUCE(dag, OG_SUM, &stats->preempted_on_path_ns);
}

static void find_spans(og_stats *stats)
{
    const og_dag *dag = stats->dag;
    const og_range roots = og_roots_of(dag);
    uint32_t last_sink = OG_NONE;
    for (uint32_t root = roots.first; root < roots.end; root++) {
        const uint32_t sink = og_end_of_root(dag, root);
        const uint64_t span = og_get(&stats->paths->start_ns, sink);
        og_process_stats *process = &stats->processes.items[og_process_of(dag, sink)];
        process->span_ns = OG_MAX(process->span_ns, span + og_weight_of(stats->weights, sink));
        if (og_is_critical(stats->paths, sink) && (last_sink == OG_NONE || span > stats->span_ns)) {
            last_sink = sink;
            stats->span_ns = span;
        }
    }
    OG_GATHER_BY_PROCESS(dag, stats->processes.items);
    uint64_t end = 0; /* the span plus one, if this shard has a sink */
    if (last_sink != OG_NONE) {
        end = stats->span_ns + 1;
        stats->longest_process = og_process_of(dag, last_sink);
    }
    if (!og_run_max_with(dag, &end, &stats->longest_process, sizeof stats->longest_process))
        last_sink = OG_NONE;
    stats->span_ns = end - 1;
    og_list_path(stats, last_sink);
}

og_stats og_count(const og_weights *weights)
{
    og_stats stats = {weights->dag, weights, .tasks = 0};
    do
        OG_PUSH(stats.processes, (og_process_stats){0});
    while (stats.processes.count < stats.dag->processes.count);
    count_nodes(&stats);
    find_depths(&stats);
    find_longest_hold(&stats);
    add_turns(&stats);
    sum_uncontended(&stats);
    og_tabulate(&stats);
    return stats;
}

void og_add_spans(og_stats *stats, const og_critical_paths *paths)
{
    stats->paths = paths;
    find_spans(stats);
    add_preemption_on_path(stats);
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
    OG_FREE(stats->processes.items, stats->phase_rows, stats->uncontended.items);
    og_column_free(&stats->path);
    og_column_free(&stats->path_positions);
    og_column_free(&stats->path_ends);
    og_column_free(&stats->task_work_ns);
    og_column_free(&stats->task_depth);
    og_column_free(&stats->task_row);
    *stats = (og_stats){0};
}
