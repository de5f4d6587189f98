#include "analysis/timeline/activity.h"

#include "analysis/timeline/slices.h"
#include "base/containers/bitset.h"
#include "graph/edges.h"

typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    og_activity *activity;
    double buckets_per_ns;
    og_thread_rows rows;
    uint8_t *lanes; /* by row */
} sampler;

/* The series holds differences, so that a long stretch costs no more than a short one. */
static OG_INLINE void add_change(const sampler *self, double *series, uint64_t ns, double change)
{
    const double at = (double)ns * self->buckets_per_ns;
    if (at >= OG_BUCKETS)
        return;
    const unsigned bucket = (unsigned)at;
    series[bucket] += change * (1 - (at - bucket));
    if (bucket + 1 < OG_BUCKETS)
        series[bucket + 1] += change * (at - bucket);
}

static OG_INLINE void add_stretch(const sampler *self, double *series, uint64_t start_ns,
                                  uint64_t end_ns, double height)
{
    add_change(self, series, start_ns, height);
    add_change(self, series, end_ns, -height);
}

static void sum_up(double *series)
{
    for (size_t i = 1; i < OG_BUCKETS; i++)
        series[i] += series[i - 1];
}

static void add_slices(const sampler *self, uint32_t model_task)
{
    og_activity *activity = self->activity;
    og_slice_reader in = og_slices_of(self->dag, self->timeline, model_task);
    for (og_slice slice; og_next_slice(&in, &slice);) {
        if (self->rows.of_thread[slice.thread] == OG_NONE)
            continue;
        const uint32_t lane = self->lanes[self->rows.of_thread[slice.thread]];
        const double share = 1.0 / activity->row_counts[lane];
        if (slice.wait) {
            add_stretch(self, activity->waiting[lane], slice.start_ns, slice.end_ns, share);
        } else {
            add_stretch(self, activity->working[lane], slice.start_ns, slice.end_ns, share);
            if (!self->dag->threads.items[slice.thread].is_stream)
                add_stretch(self, activity->running, slice.start_ns, slice.end_ns, 1);
        }
    }
}

/* By task of the model: when the last of what the task depends on has ended. */
static og_column find_releases(const sampler *self)
{
    const og_dag *dag = self->dag;
    og_column releases = og_column_of(og_task_count(dag), 0);
    og_endings endings = og_endings_of(dag, self->timeline);
    for (uint32_t node = 0; node + 1 < dag->links.first.count; node++) {
        const og_node_kind kind = og_kind_of(&dag->forest, node);
        og_edges out = og_links_from(dag, node);
        if (out.links.first == out.links.end ||
            !(og_node_kinds[kind].ends_task || kind == OG_NODE_DEPENDENCE_SET))
            continue;
        const uint64_t end = og_ending_at(&endings, node).time;
        for (og_edge edge; og_next_edge(&out, &edge);) {
            if (!og_node_kinds[og_kind_of(&dag->forest, edge.to)].begins_task)
                continue;
            const uint32_t model_task = og_model_task_of(dag, self->timeline, edge.to);
            og_set(&releases, model_task, OG_MAX(og_get(&releases, model_task), end));
        }
    }
    og_endings_free(&endings);
    return releases;
}

/* A task is ready from when it exists and all that it depends on has ended. */
static void add_ready_children(const sampler *self, uint32_t model_task, const og_column *releases)
{
    og_action_reader in = og_actions_at(self->timeline, model_task);
    for (og_action action; og_next_action(&in, &action);) {
        if (action.kind != OG_ACTION_CREATE)
            continue;
        const og_moment ready = {OG_MAX(action.time, og_get(releases, action.other)),
                                 action.thread};
        const og_moment start = og_start_of(self->timeline, (uint32_t)action.other);
        if (start.time > ready.time && !self->dag->threads.items[start.thread].is_stream)
            add_stretch(self, self->activity->ready, og_ns_into_run(self->dag, ready),
                        og_ns_into_run(self->dag, start), 1);
    }
}

/* Threads share no lane with streams. Returns the lane of each row. */
static uint8_t *share_out_lanes(og_activity *activity, const og_dag *dag,
                                const og_thread_rows *rows)
{
    uint8_t *lanes = og_alloc(rows->list.count, sizeof *lanes);
    size_t thread_rows = 0;
    OG_EACH (row, rows->list)
        thread_rows += !dag->threads.items[row->thread].is_stream;
    const size_t usable = OG_MAX_LANES - (thread_rows && thread_rows < rows->list.count);
    activity->rows_per_lane = OG_MAX((rows->list.count + usable - 1) / usable, (size_t)1);
    for (size_t row = 0; row < rows->list.count; row++) {
        if ((row < thread_rows ? row : row - thread_rows) % activity->rows_per_lane == 0)
            activity->first_rows[activity->lanes++] = rows->list.items[row];
        lanes[row] = (uint8_t)(activity->lanes - 1);
        activity->row_counts[lanes[row]]++;
    }
    return lanes;
}

og_activity *og_activity_of(const og_dag *dag, const og_timeline *timeline)
{
    og_activity *activity = og_alloc(1, sizeof *activity);
    sampler self = {dag, timeline, activity,
                    OG_BUCKETS / (double)OG_MAX(dag->usage.elapsed_ns, (uint64_t)1),
                    .rows = og_thread_rows_of(dag)};
    self.lanes = share_out_lanes(activity, dag, &self.rows);
    og_column releases = find_releases(&self);
    og_bitset *is_left_out = og_bitset_new(og_task_count(dag));
    for (uint32_t task = 0; task < dag->is_task_left_out.count; task++)
        if (og_get(&dag->is_task_left_out, task) && og_type_of(dag, task) == OG_TASK_EXPLICIT)
            og_bitset_add(is_left_out, og_get(&timeline->model_task, task));
    for (uint32_t model_task = 0; model_task < og_task_count(dag); model_task++) {
        if (og_bitset_has(is_left_out, model_task))
            continue;
        add_slices(&self, model_task);
        add_ready_children(&self, model_task, &releases);
    }
    og_column_free(&releases);
    free(is_left_out);
    free(self.lanes);
    og_thread_rows_free(&self.rows);
    sum_up(activity->running);
    sum_up(activity->ready);
    for (size_t lane = 0; lane < activity->lanes; lane++) {
        sum_up(activity->working[lane]);
        sum_up(activity->waiting[lane]);
    }
    return activity;
}
