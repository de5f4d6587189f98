/* Counts, work, span, and the tables. Like all analysis, it changes neither the DAG nor the
 * weights. */
#pragma once

#include "analysis/critical_path.h"

/* The tasks of one construct or one phase. Initial tasks and implicit tasks make one row each. */
typedef struct {
    char *name;
    uint32_t site; /* of one of its tasks, if it is a construct's */
    bool is_explicit, is_left_out;
    bool has_lengths;  /* the last four figures are set */
    bool is_on_device; /* its work is then no part of the run's */
    uint64_t count, work_ns;
    uint64_t span_ns; /* their share of the critical path */
    uint64_t min_ns, median_ns, p95_ns, max_ns;
} og_row;

typedef OG_ARRAY(og_row) og_rows;

/* The number of rows, without those that lie wholly outside the focus. They come last. */
static inline size_t og_count_rows(const og_rows *rows)
{
    size_t count = rows->count;
    while (count && rows->items[count - 1].is_left_out)
        count--;
    return count;
}

typedef struct {
    uint64_t tasks, work_ns, span_ns, device_ns;
} og_process_stats;

/* It borrows the weights and their critical paths. */
typedef struct {
    const og_dag *dag;
    const og_weights *weights;
    const og_critical_paths *paths;

    uint64_t tasks, taskwaits, taskgroups, barriers, regions, depth, pthreads;
    uint64_t work_ns, span_ns; /* the span is that of the longest process */
    uint64_t device_ns;
    uint32_t longest_process;
    uint64_t held_ns; /* the greatest total time for which one lock is held */
    uint32_t held_site;
    OG_ARRAY(og_uncontended) uncontended; /* by construct, the longest held first */
    uint64_t preempted_on_path_ns;
    OG_ARRAY(og_process_stats) processes;
    og_column path; /* the nodes of that process's critical path that are in this shard */
    size_t segment_count;
    uint64_t nodes_on_path; /* in the whole run */
    /* Only in a shard, parallel to `path`: each node's position on the whole path, and when the
     * path leaves the node. */
    og_column path_positions, path_ends;
    og_rows constructs, phases; /* the most work first */
    /* By task: its own work, its depth, and its row among the constructs. */
    og_column task_work_ns, task_depth, task_row;
    uint32_t implicit_row;
    uint32_t *phase_rows; /* by scope plus one */
} og_stats;

/* Stats are made in two steps, so that the first can run beside og_find_critical_paths. */
og_stats og_count(const og_weights *weights);
void og_add_spans(og_stats *stats, const og_critical_paths *paths);
void og_stats_free(og_stats *stats);

/* A part of og_count: fills the tables, and each task's row, from the rest of `stats`. */
void og_tabulate(og_stats *stats);
/* A part of og_add_spans: gives each row its share of the critical path. */
void og_tabulate_span(og_stats *stats);

/* The row among the constructs that a node's work counts for. */
static OG_INLINE uint32_t og_row_of(const og_stats *stats, const og_forest *forest, uint32_t node)
{
    if (og_kind_of(forest, node) == OG_NODE_TEAM)
        return stats->implicit_row;
    return og_get_index(&stats->task_row, og_get(&forest->task, node));
}

/* A node on the critical path, and how long the path stays in it. The sink has no segment. */
typedef struct {
    uint32_t node;
    uint64_t start_ns, length_ns;
} og_segment;

static OG_INLINE og_segment og_segment_at(const og_stats *stats, size_t index)
{
    const uint32_t node = og_get_index(&stats->path, index);
    const uint64_t start = og_get(&stats->paths->start_ns, node);
    const uint64_t end = stats->path_ends.count
                             ? og_get(&stats->path_ends, index)
                             : og_get(&stats->paths->start_ns, og_get(&stats->path, index + 1));
    return (og_segment){node, start, end - start};
}

/* The node that follows a segment; OG_NONE if it is another shard's. */
static OG_INLINE uint32_t og_next_on_path(const og_stats *stats, size_t index)
{
    const og_column *positions = &stats->path_positions;
    if (positions->count && (index + 1 == positions->count ||
                             og_get(positions, index + 1) != og_get(positions, index) + 1))
        return OG_NONE;
    return og_get_index(&stats->path, index + 1);
}

static inline double og_ratio(uint64_t a, uint64_t b)
{
    return b ? (double)a / (double)b : 0;
}

static inline double og_parallelism(const og_stats *stats)
{
    return og_ratio(stats->work_ns + stats->device_ns, OG_MAX(stats->span_ns, stats->held_ns));
}

/* Whether all threads wait throughout a recorded window, as they do in a job that hangs. */
static inline bool og_stands_still(const og_stats *stats)
{
    const og_dag *dag = stats->dag;
    return dag->axis.window.count && !dag->is_narrowed && !stats->work_ns;
}
