#include "analysis/path.h"

#include "analysis/intervals.h"
#include "base/containers/heap.h"

enum {
    NODES_IN_BATCH = 1 << 14
};

/* A node on the way back from the path's sink. */
typedef struct {
    uint64_t node;
    uint64_t later_nodes, end_ns;
} path_cursor;

static bool list_node(void *data, void *cursor)
{
    og_stats *stats = data;
    path_cursor *at = cursor;
    const uint32_t node = (uint32_t)at->node;
    const uint32_t before = og_get_index(&stats->paths->reached_from, node);
    og_append_index(&stats->path, node);
    if (og_is_shard(stats->dag)) {
        og_append(&stats->path_positions, at->later_nodes);
        og_append(&stats->path_ends, at->end_ns);
    }
    stats->nodes_on_path = at->later_nodes + 1;
    *at = (path_cursor){og_real_node(stats->paths, stats->dag, before), stats->nodes_on_path,
                        og_get(&stats->paths->start_ns, node)};
    return before != node;
}

static void reverse(og_column *column)
{
    og_column reversed = {0};
    for (size_t i = column->count; i-- > 0;)
        og_append(&reversed, og_get(column, i));
    og_column_free(column);
    *column = reversed;
}

void og_list_path(og_stats *stats, uint32_t sink)
{
    og_follow_paths(stats->dag, &(og_path_visitor){stats, sizeof(path_cursor), list_node},
                    &(path_cursor){og_run_wide_id(stats->dag, sink), 0, stats->span_ns},
                    sink != OG_NONE);
    OG_RUN_REDUCE(stats->dag, OG_GREATEST, &stats->nodes_on_path);
    stats->segment_count = stats->path.count - (sink != OG_NONE);
    reverse(&stats->path);
    reverse(&stats->path_ends);
    reverse(&stats->path_positions);
    for (size_t i = 0; i < stats->path_positions.count; i++)
        og_set(&stats->path_positions, i,
               stats->nodes_on_path - 1 - og_get(&stats->path_positions, i));
}

static uint64_t position_of(const og_stats *stats, size_t index)
{
    return stats->path_positions.count ? og_get(&stats->path_positions, index) : index;
}

static og_path_step describe(const og_stats *stats, size_t index, const og_segment *segment)
{
    const og_dag *dag = stats->dag;
    const og_node node = og_node_at(&dag->forest, segment->node);
    og_path_step step = {position_of(stats, index),
                         segment->start_ns,
                         segment->length_ns,
                         node,
                         og_task_at(dag, node.task),
                         og_row_of(stats, &dag->forest, segment->node),
                         OG_NONE};
    if (node.kind == OG_NODE_TEAM)
        step.region_site = og_site_of_region_at(dag, og_interval_around(dag, segment->node));
    return step;
}

OG_COMPARATOR(compare_positions, og_path_step, OG_ASCENDING(position))

static void read_batch(og_path_reader *self)
{
    const og_stats *stats = self->stats;
    self->taken = self->batch.count = 0;
    self->next_position += NODES_IN_BATCH;
    for (; self->next_segment < stats->segment_count &&
           position_of(stats, self->next_segment) < self->next_position;
         self->next_segment++) {
        const og_segment segment = og_segment_at(stats, self->next_segment);
        if (segment.length_ns >= self->min_ns)
            OG_PUSH(self->batch, describe(stats, self->next_segment, &segment));
    }
    OG_RUN_GATHER(stats->dag, self->batch);
    if (og_is_shard(stats->dag))
        OG_SORT(self->batch, compare_positions);
}

const og_path_step *og_next_path_step(og_path_reader *reader)
{
    while (reader->taken == reader->batch.count) {
        if (reader->next_position >= reader->stats->nodes_on_path)
            return NULL;
        read_batch(reader);
    }
    return &reader->batch.items[reader->taken++];
}

void og_path_reader_free(og_path_reader *reader)
{
    free(reader->batch.items);
}

static void keep_longest(og_heap *longest, uint64_t length, size_t n)
{
    if (longest->count < n)
        og_heap_push(longest, (og_heap_entry){.key = length});
    else if (longest->items && length > longest->items[0].key)
        og_heap_replace_first(longest, (og_heap_entry){.key = length});
}

uint64_t og_length_of_nth_longest(const og_stats *stats, size_t n)
{
    og_heap own = {0};
    for (size_t i = 0; i < stats->segment_count; i++)
        keep_longest(&own, og_segment_at(stats, i).length_ns, n);
    OG_RUN_GATHER(stats->dag, own);
    og_heap longest = {0};
    OG_EACH (each, own)
        keep_longest(&longest, each->key, n);
    const uint64_t length = longest.items && longest.count == n ? longest.items[0].key : 0;
    free(own.items);
    free(longest.items);
    return length;
}
