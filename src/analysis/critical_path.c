#include "analysis/timing.h"

#include <string.h>

og_timing *og_timing_of(const og_graph *graph)
{
    og_timing *timing = og_alloc(1, sizeof *timing);
    *timing = (og_timing){graph, og_edges_by_source(graph),
                          .weights = og_alloc(graph->nodes.count, sizeof(uint64_t)),
                          .is_team = og_alloc(graph->nodes.count, sizeof(bool)),
                          .delays = og_alloc(graph->edges.count, sizeof(uint64_t))};
    for (size_t n = 0; n < graph->nodes.count; n++) {
        timing->weights[n] = og_weight_of(&graph->nodes.items[n]);
        timing->is_team[n] = graph->nodes.items[n].kind == OG_NODE_TEAM;
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        const og_edge *edge = &graph->edges.items[timing->out.edges[i]];
        timing->delays[i] =
            edge->kind == OG_EDGE_SPAWN ? edge->offset_ns : timing->weights[edge->from];
    }
    return timing;
}

void og_timing_free(og_timing *timing)
{
    if (!timing)
        return;
    og_adjacency_free(&timing->out);
    free(timing->weights);
    free(timing->is_team);
    free(timing->delays);
    free(timing);
}

uint64_t og_find_starts(const og_timing *timing, const uint32_t *parts, uint32_t free_part,
                        uint64_t *starts)
{
    const uint32_t *first = timing->out.first;
    uint64_t span = 0;
    memset(starts, 0, timing->graph->nodes.count * sizeof *starts);
    OG_EACH (n, timing->graph->order) {
        const bool is_free = parts && parts[*n] == free_part;
        for (uint32_t i = first[*n]; i < first[*n + 1]; i++) {
            uint64_t *start = &starts[timing->out.targets[i]];
            *start = OG_MAX(*start, starts[*n] + (is_free ? 0 : timing->delays[i]));
        }
        /* A path ends at the end of an initial task, which does no work. */
        span = OG_MAX(span, starts[*n]);
    }
    return span;
}

void og_mark_critical_path_with(og_graph *graph, const og_timing *timing)
{
    uint64_t *starts = og_alloc(graph->nodes.count, sizeof *starts);
    uint32_t *reached_by = og_alloc_none(graph->nodes.count);
    og_find_starts(timing, NULL, 0, starts);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        graph->nodes.items[n].is_critical = false;
        for (uint32_t i = timing->out.first[n]; i < timing->out.first[n + 1]; i++) {
            graph->edges.items[timing->out.edges[i]].is_critical = false;
            if (starts[n] + timing->delays[i] == starts[timing->out.targets[i]])
                reached_by[timing->out.targets[i]] = timing->out.edges[i];
        }
    }
    for (uint32_t sink = 0; sink < graph->nodes.count; sink++) {
        if (timing->out.first[sink] != timing->out.first[sink + 1])
            continue;
        graph->nodes.items[sink].is_critical = true;
        for (uint32_t n = sink; reached_by[n] != OG_NONE;) {
            og_edge *edge = &graph->edges.items[reached_by[n]];
            n = edge->from;
            edge->is_critical = graph->nodes.items[n].is_critical = true;
        }
    }
    free(starts);
    free(reached_by);
}

void og_mark_critical_path(og_graph *graph)
{
    og_timing *timing = og_timing_of(graph);
    og_mark_critical_path_with(graph, timing);
    og_timing_free(timing);
}
