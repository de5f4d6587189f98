#include "analysis/path.h"

#include "analysis/intervals.h"
#include "base/containers/heap.h"
#include "distributed/exchange.h"

enum {
    PLACES_IN_BATCH = 1 << 14
};

/* Where the path goes on, on the way back from its sink. */
typedef struct {
    uint64_t later_nodes, end_ns;
    uint32_t node, unused;
} handover;

/* Returns the count of all nodes on the path if it gets to the source, and else 0. */
static uint64_t follow_back(og_stats *stats, handover at, og_exchange *exchange)
{
    const og_dag *dag = stats->dag;
    const og_critical_paths *paths = stats->paths;
    for (;;) {
        og_append_index(&stats->path, at.node);
        if (dag->part.analysers) {
            og_append(&stats->path_places, at.later_nodes);
            og_append(&stats->path_ends, at.end_ns);
        }
        const uint32_t node = at.node;
        at = (handover){at.later_nodes + 1, og_get(&paths->start_ns, node),
                        .node = og_get_index(&paths->reached_from, node)};
        if (at.node == node)
            return at.later_nodes;
        if (og_is_inlet(dag, at.node)) {
            const uint64_t source = paths->beyond_inlets[at.node - dag->part.first_inlet];
            at.node = (uint32_t)source;
            og_exchange_put(exchange, (uint32_t)(source >> 32), &at, sizeof at);
            return 0;
        }
    }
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
    const og_analysers *analysers = stats->dag->part.analysers;
    og_exchange exchange = og_exchange_new(analysers);
    if (sink != OG_NONE)
        stats->nodes_on_path =
            follow_back(stats, (handover){0, stats->span_ns, .node = sink}, &exchange);
    while (og_exchange_run(&exchange, false))
        for (handover at; og_exchange_next(&exchange, &at, sizeof at);)
            stats->nodes_on_path = follow_back(stats, at, &exchange);
    og_exchange_free(&exchange);
    OG_REDUCE(analysers, OG_GREATEST, &stats->nodes_on_path);
    stats->segment_count = stats->path.count - (sink != OG_NONE);
    reverse(&stats->path);
    reverse(&stats->path_ends);
    reverse(&stats->path_places);
    for (size_t i = 0; i < stats->path_places.count; i++)
        og_set(&stats->path_places, i, stats->nodes_on_path - 1 - og_get(&stats->path_places, i));
}

static uint64_t place_of(const og_stats *stats, size_t index)
{
    return stats->path_places.count ? og_get(&stats->path_places, index) : index;
}

static og_path_step describe(const og_stats *stats, size_t index, const og_segment *segment)
{
    const og_dag *dag = stats->dag;
    const og_node node = og_node_at(&dag->forest, segment->node);
    og_path_step step = {place_of(stats, index),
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

static int compare_places(const void *left, const void *right)
{
    return OG_COMPARE(((const og_path_step *)left)->place, ((const og_path_step *)right)->place);
}

static void read_batch(og_path_reader *self)
{
    const og_stats *stats = self->stats;
    self->taken = self->batch.count = 0;
    self->next_place += PLACES_IN_BATCH;
    for (; self->next_segment < og_segment_count(stats) &&
           place_of(stats, self->next_segment) < self->next_place;
         self->next_segment++) {
        const og_segment segment = og_segment_at(stats, self->next_segment);
        if (segment.length_ns >= self->min_ns)
            OG_PUSH(self->batch, describe(stats, self->next_segment, &segment));
    }
    if (stats->dag->part.analysers) {
        OG_GATHER(stats->dag->part.analysers, self->batch);
        OG_SORT(self->batch, compare_places);
    }
}

const og_path_step *og_next_path_step(og_path_reader *reader)
{
    while (reader->taken == reader->batch.count) {
        if (reader->next_place >= reader->stats->nodes_on_path)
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
    for (size_t i = 0; i < og_segment_count(stats); i++)
        keep_longest(&own, og_segment_at(stats, i).length_ns, n);
    OG_GATHER(stats->dag->part.analysers, own);
    og_heap longest = {0};
    OG_EACH (each, own)
        keep_longest(&longest, each->key, n);
    const uint64_t length = longest.items && longest.count == n ? longest.items[0].key : 0;
    free(own.items);
    free(longest.items);
    return length;
}
