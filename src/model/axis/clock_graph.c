#include "model/axis/clock_graph.h"

#include "base/igraph_calls.h"

#include <math.h>

/* A smaller change may be an error of rounding, and could go round a cycle for ever. */
#define LEAST_CHANGE_NS 0.25

OG_COMPARATOR(compare_edges, og_clock_edge, OG_ASCENDING(from), OG_ASCENDING(to))

const og_clock_edge *og_edge_back(const og_clock_graph *graph, const og_clock_edge *edge)
{
    const og_clock_edge wanted = {edge->to, .to = edge->from};
    return bsearch(&wanted, graph->edges.items, graph->edges.count, sizeof wanted, compare_edges);
}

/* A vertex for each label, and an edge for each edge between clocks of different labels. */
static igraph_t contract(const og_clock_graph *graph, const uint32_t *labels, uint32_t count)
{
    igraph_vector_int_t ends;
    og_check_igraph(igraph_vector_int_init(&ends, 0));
    OG_EACH (edge, graph->edges) {
        if (labels[edge->from] == labels[edge->to])
            continue;
        og_check_igraph(igraph_vector_int_push_back(&ends, labels[edge->from]));
        og_check_igraph(igraph_vector_int_push_back(&ends, labels[edge->to]));
    }
    igraph_t contracted;
    og_check_igraph(igraph_create(&contracted, &ends, count, IGRAPH_DIRECTED));
    igraph_vector_int_destroy(&ends);
    return contracted;
}

uint32_t *og_group_clocks(const og_clock_graph *graph, uint32_t *group_count)
{
    uint32_t *groups = og_alloc(graph->clock_count, sizeof *groups);
    for (uint32_t clock = 0; clock < graph->clock_count; clock++)
        groups[clock] = clock;
    og_enter_igraph();
    igraph_vector_int_t found;
    og_check_igraph(igraph_vector_int_init(&found, 0));
    igraph_t clocks = contract(graph, groups, graph->clock_count);
    igraph_integer_t count = 0;
    og_check_igraph(igraph_connected_components(&clocks, &found, NULL, &count, IGRAPH_STRONG));
    for (uint32_t clock = 0; clock < graph->clock_count; clock++)
        groups[clock] = (uint32_t)VECTOR(found)[clock];
    *group_count = (uint32_t)count;

    igraph_t components = contract(graph, groups, *group_count);
    og_check_igraph(igraph_topological_sorting(&components, &found, IGRAPH_OUT));
    uint32_t *positions = og_alloc(*group_count, sizeof *positions);
    for (uint32_t i = 0; i < *group_count; i++)
        positions[VECTOR(found)[i]] = i;
    for (uint32_t clock = 0; clock < graph->clock_count; clock++)
        groups[clock] = positions[groups[clock]];
    free(positions);
    igraph_destroy(&components);
    igraph_destroy(&clocks);
    igraph_vector_int_destroy(&found);
    og_leave_igraph();
    return groups;
}

/* Adds an edge that has the timings which were pushed since the last. */
static void close_edge(og_clock_graph *graph, uint32_t from, uint32_t to)
{
    const uint32_t first = graph->edges.count ? OG_LAST(graph->edges).timings.end : 0;
    OG_PUSH(graph->edges, (og_clock_edge){from, to, {first, (uint32_t)graph->timings.count}});
}

og_clock_graph og_within_groups(const og_clock_graph *graph, const uint32_t *groups)
{
    og_clock_graph copy = {.clock_count = graph->clock_count};
    OG_EACH (edge, graph->edges) {
        if (groups[edge->from] != groups[edge->to])
            continue;
        OG_EACH_TIMING (timing, graph, edge)
            OG_PUSH(copy.timings, *timing);
        close_edge(&copy, edge->from, edge->to);
    }
    return copy;
}

og_clock_graph og_mirror_clocks(const og_clock_graph *graph)
{
    og_clock_graph copy = {.clock_count = graph->clock_count};
    OG_EACH (edge, graph->edges) {
        for (uint32_t i = edge->timings.end; i-- > edge->timings.first;) {
            const og_timing *timing = &graph->timings.items[i];
            OG_PUSH(copy.timings, (og_timing){-timing->received, -timing->sent, timing->waited});
        }
        close_edge(&copy, edge->to, edge->from);
    }
    OG_SORT(copy.edges, compare_edges);
    return copy;
}

og_clock_graph og_rescale_clocks(const og_clock_graph *graph, const double *rates)
{
    og_clock_graph copy = {.clock_count = graph->clock_count};
    OG_EACH (edge, graph->edges) {
        OG_EACH_TIMING (timing, graph, edge)
            OG_PUSH(copy.timings, (og_timing){timing->sent / rates[edge->from],
                                              timing->received / rates[edge->to], timing->waited});
        close_edge(&copy, edge->from, edge->to);
    }
    return copy;
}

void og_clock_graph_free(og_clock_graph *graph)
{
    OG_FREE(graph->edges.items, graph->timings.items);
}

/* The most that the receiver's clock can read when the sender's reads `x`. Two messages bound all
 * the time between them. One alone bounds any other time through the limit on the drift. */
static double bound_at(const og_clock_graph *graph, const og_clock_edge *edge, double x,
                       double max_rate)
{
    double bound = INFINITY;
    const og_timing *before = NULL;
    OG_EACH_TIMING (timing, graph, edge) {
        const double since = x - timing->sent;
        bound = OG_MIN(bound, timing->received + (since > 0 ? since * max_rate : since / max_rate));
        if (since < 0 && before && before->sent < x) {
            const double slope =
                (timing->received - before->received) / (timing->sent - before->sent);
            bound = OG_MIN(bound, timing->received + since * slope);
        }
        before = timing;
    }
    return bound;
}

/* Whether following the parents from some clock leads round a cycle. */
static bool has_cycle(const uint32_t *parents, uint32_t count)
{
    uint32_t *reached_from = og_alloc_none(count);
    bool is_found = false;
    for (uint32_t start = 0; start < count && !is_found; start++) {
        uint32_t at = start;
        for (; at != OG_NONE && reached_from[at] == OG_NONE; at = parents[at])
            reached_from[at] = start;
        is_found = at != OG_NONE && reached_from[at] == start;
    }
    free(reached_from);
    return is_found;
}

/* A ring of the clocks whose readings have changed. */
typedef struct {
    uint32_t *clocks;
    bool *has;
    size_t size, front, length;
} clock_queue;

static void enqueue(clock_queue *queue, uint32_t clock)
{
    if (!queue->has[clock])
        queue->clocks[(queue->front + queue->length++) % queue->size] = clock;
    queue->has[clock] = true;
}

static uint32_t dequeue(clock_queue *queue)
{
    const uint32_t clock = queue->clocks[queue->front++ % queue->size];
    queue->length--;
    queue->has[clock] = false;
    return clock;
}

/* Bellman-Ford with a queue. A contradiction shows early, as a cycle among the clocks that have
 * last lowered each other. */
bool og_lower_readings(const og_clock_graph *graph, og_clock_limits limits, double *readings)
{
    const uint32_t count = graph->clock_count;
    const og_clock_edge *edges = graph->edges.items;
    uint32_t *parents = og_alloc_none(count);
    clock_queue queue = {og_alloc(count, sizeof(uint32_t)), og_alloc(count, sizeof(bool)),
                         .size = count};
    for (uint32_t clock = 0; clock < count; clock++)
        if (isfinite(readings[clock]))
            enqueue(&queue, clock);
    bool is_contradicted = false;
    for (size_t turn = 1; queue.length && !is_contradicted; turn++) {
        const uint32_t from = dequeue(&queue);
        for (size_t i = OG_BINARY_SEARCH(at, 0, graph->edges.count, edges[at].from < from);
             i < graph->edges.count && edges[i].from == from; i++) {
            const double bound =
                bound_at(graph, &edges[i], readings[from], 1 + limits.max_drift) - limits.delay_ns;
            if (bound >= readings[edges[i].to] - LEAST_CHANGE_NS)
                continue;
            readings[edges[i].to] = bound;
            parents[edges[i].to] = from;
            enqueue(&queue, edges[i].to);
        }
        is_contradicted = (turn % count == 0 || !queue.length) && has_cycle(parents, count);
    }
    OG_FREE(parents, queue.clocks, queue.has);
    return !is_contradicted;
}
