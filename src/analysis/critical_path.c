#include "otter-graph/analysis.h"

static uint64_t weight_of(const og_node *node)
{
    return node->kind == OG_NODE_TEAM ? node->longest_ns : node->work_ns;
}

void og_mark_critical_path(og_graph *graph)
{
    og_adjacency out = og_edges_by_source(graph);
    uint64_t *start = og_alloc(graph->nodes.count, sizeof *start);
    uint32_t *reached_by = og_alloc_none(graph->nodes.count);
    OG_EACH (n, graph->order) {
        for (uint32_t i = out.first[*n]; i < out.first[*n + 1]; i++) {
            const og_edge *edge = &graph->edges.items[out.edges[i]];
            const uint64_t time =
                start[*n] + (edge->kind == OG_EDGE_SPAWN ? edge->offset_ns
                                                         : weight_of(&graph->nodes.items[*n]));
            if (reached_by[edge->to] == OG_NONE || time > start[edge->to]) {
                start[edge->to] = time;
                reached_by[edge->to] = out.edges[i];
            }
        }
    }
    for (uint32_t sink = 0; sink < graph->nodes.count; sink++) {
        if (out.first[sink] != out.first[sink + 1])
            continue;
        graph->nodes.items[sink].is_critical = true;
        for (uint32_t n = sink; reached_by[n] != OG_NONE;) {
            og_edge *edge = &graph->edges.items[reached_by[n]];
            n = edge->from;
            edge->is_critical = graph->nodes.items[n].is_critical = true;
        }
    }
    free(start);
    free(reached_by);
    og_adjacency_free(&out);
}
