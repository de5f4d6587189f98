#include "explore/lanes.h"

#include "analysis/stats.h"
#include "analysis/timeline/activity.h"
#include "explore/running_node.h"
#include "format/report/html.h"
#include "view/labels.h"

enum {
    BLOCK_TASKS = 128,
    MAX_SLICES = 1500
};

og_lanes og_lanes_of(const og_dag *dag, const og_timeline *timeline)
{
    og_lanes self = {dag, timeline,
                     og_alloc(og_task_count(dag) / BLOCK_TASKS + 1, sizeof *self.blocks),
                     .rows = og_thread_rows_of(dag)};
    uint32_t *tasks = og_alloc(og_task_count(dag), sizeof *tasks);
    for (uint32_t task = 0; task < og_task_count(dag); task++)
        tasks[og_get(&timeline->model_task, task)] = task;
    self.task_at_place = og_pack_indices(tasks, og_task_count(dag));
    for (uint32_t place = 0; place < og_task_count(dag); place++) {
        og_time_window *block = &self.blocks[place / BLOCK_TASKS];
        if (place % BLOCK_TASKS == 0)
            block->from_ns = UINT64_MAX;
        og_slice_reader in = og_slices_of(dag, timeline, place);
        for (og_slice slice; og_next_slice(&in, &slice);) {
            block->from_ns = OG_MIN(block->from_ns, slice.start_ns);
            block->to_ns = OG_MAX(block->to_ns, slice.end_ns);
        }
    }
    return self;
}

void og_lanes_free(og_lanes *lanes)
{
    og_column_free(&lanes->task_at_place);
    og_thread_rows_free(&lanes->rows);
    free(lanes->blocks);
}

typedef struct {
    og_slice slice;
    uint32_t task, row;
} placed_slice;

static void each_slice(const og_lanes *self, og_time_window window, og_range rows,
                       void (*take)(void *data, const placed_slice *each), void *data)
{
    for (uint32_t place = 0; place < og_task_count(self->dag); place++) {
        const og_time_window *block = &self->blocks[place / BLOCK_TASKS];
        if (block->from_ns >= window.to_ns || block->to_ns <= window.from_ns)
            continue;
        placed_slice each = {.task = og_get_index(&self->task_at_place, place)};
        if (og_get_sparse(&self->dag->is_task_left_out, each.task) &&
            og_type_of(self->dag, each.task) == OG_TASK_EXPLICIT)
            continue;
        og_slice_reader in = og_slices_of(self->dag, self->timeline, place);
        while (og_next_slice(&in, &each.slice)) {
            each.row = self->rows.of_thread[each.slice.thread];
            if (each.row >= rows.first && each.row < rows.end &&
                each.slice.start_ns < window.to_ns && each.slice.end_ns > window.from_ns)
                take(data, &each);
        }
    }
}

typedef struct {
    og_time_window window;
    og_range rows;
    uint32_t rows_per_lane;
    /* Counts of threads by bucket. These are difference arrays, so a long slice costs no more than
     * a short one. */
    double working[OG_MAX_LANES][OG_BUCKETS + 2], waiting[OG_MAX_LANES][OG_BUCKETS + 2];
    OG_ARRAY(placed_slice) slices; /* one more than the limit, if there are too many */
} chart;

static void add_change(const chart *self, double *series, uint64_t ns, double change)
{
    const uint64_t length = self->window.to_ns - self->window.from_ns;
    const uint64_t offset = OG_MIN(og_saturating_sub(ns, self->window.from_ns), length);
    const double at = og_ratio(offset, length) * OG_BUCKETS;
    const unsigned bucket = (unsigned)at;
    series[bucket] += change * (1 - (at - bucket));
    series[bucket + 1] += change * (at - bucket);
}

static void add_to_chart(void *data, const placed_slice *each)
{
    chart *self = data;
    const uint32_t lane = (each->row - self->rows.first) / self->rows_per_lane;
    double *series = each->slice.wait ? self->waiting[lane] : self->working[lane];
    add_change(self, series, each->slice.start_ns, 1);
    add_change(self, series, each->slice.end_ns, -1);
    if (self->slices.count <= MAX_SLICES)
        OG_PUSH(self->slices, *each);
}

static void put_percentages(og_json *json, const char *key, const double *changes, uint32_t threads)
{
    double sum = 0;
    og_json_open(json, key, '[');
    for (size_t i = 0; i < OG_BUCKETS; i++) {
        sum += changes[i];
        og_json_number(json, NULL, (uint64_t)(OG_MAX(sum, 0) / threads * 200 + 1) / 2);
    }
    og_json_close(json, ']');
}

static void put_lane(og_json *json, const og_lanes *lanes, const chart *drawn, uint32_t first)
{
    const uint32_t lane = (first - drawn->rows.first) / drawn->rows_per_lane;
    const uint32_t count = OG_MIN(drawn->rows_per_lane, drawn->rows.end - first);
    og_json_open(json, NULL, '{');
    og_put_lane_name(json, lanes->dag, lanes->rows.list.items[first], count);
    og_json_number(json, "first_row", first);
    og_json_number(json, "rows", count);
    put_percentages(json, "working", drawn->working[lane], count);
    put_percentages(json, "waiting", drawn->waiting[lane], count);
    og_json_close(json, '}');
}

static void put_slice(og_json *json, const og_dag *dag, const placed_slice *each)
{
    const og_task task = og_task_at(dag, each->task);
    og_writer name = {0};
    if (og_task_types[task.type].has_construct && task.site != OG_NONE)
        og_put_construct_name(&name, &dag->names, task.site);
    else if (task.type != OG_TASK_EXPLICIT)
        og_put(&name, og_task_types[task.type].name);
    og_json_open(json, NULL, '{');
    og_json_number(json, "row", each->row);
    og_json_number(json, "start_ns", each->slice.start_ns);
    og_json_number(json, "end_ns", each->slice.end_ns);
    og_json_id(json, "task", task.id);
    og_json_text(json, "name", og_writer_text(&name));
    if (task.type == OG_TASK_INITIAL && og_command_of(dag, task.process)) {
        og_json_text(json, "command", og_command_of(dag, task.process));
        og_json_number(json, "process", task.process);
    }
    if (each->slice.wait) {
        name.count = 0;
        og_put_wait_name(&name, &dag->names, &each->slice);
        og_json_text(json, "wait", og_writer_text(&name));
    }
    og_json_close(json, '}');
    og_writer_finish(&name);
}

void og_put_lanes(og_json *json, const og_lanes *lanes, og_time_window window, og_range rows)
{
    chart *drawn = og_alloc(1, sizeof *drawn);
    drawn->window = window;
    drawn->rows = rows;
    drawn->rows_per_lane = (rows.end - rows.first + OG_MAX_LANES - 1) / OG_MAX_LANES;
    each_slice(lanes, window, rows, add_to_chart, drawn);
    og_json_open(json, "lanes", '[');
    for (uint32_t first = rows.first; first < rows.end; first += drawn->rows_per_lane)
        put_lane(json, lanes, drawn, first);
    og_json_close(json, ']');
    if (drawn->rows_per_lane == 1 && drawn->slices.count <= MAX_SLICES) {
        og_json_open(json, "slices", '[');
        OG_EACH (each, drawn->slices)
            put_slice(json, lanes->dag, each);
        og_json_close(json, ']');
    }
    OG_FREE(drawn->slices.items, drawn);
}

typedef struct {
    uint64_t ns;
    uint64_t distance; /* UINT64_MAX until there is a slice */
    placed_slice nearest;
} aim;

static uint64_t nearest_time_in(const og_slice *slice, uint64_t ns)
{
    return OG_MAX(slice->start_ns, OG_MIN(ns, slice->end_ns - 1));
}

static void keep_if_nearer(void *data, const placed_slice *each)
{
    aim *self = data;
    const uint64_t ns = nearest_time_in(&each->slice, self->ns);
    const uint64_t distance = og_saturating_sub(ns, self->ns) + og_saturating_sub(self->ns, ns);
    if (distance < self->distance)
        *self = (aim){self->ns, distance, *each};
}

uint32_t og_node_in_lane(const og_lanes *lanes, uint32_t row, og_time_window window)
{
    aim found = {window.from_ns + (window.to_ns - window.from_ns) / 2, .distance = UINT64_MAX};
    each_slice(lanes, window, (og_range){row, row + 1}, keep_if_nearer, &found);
    if (found.distance == UINT64_MAX)
        return OG_NONE;
    return og_running_node(lanes->dag, lanes->timeline, found.nearest.task, &found.nearest.slice,
                           nearest_time_in(&found.nearest.slice, found.ns));
}
