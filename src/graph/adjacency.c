/* The edges by their sources, and an order that is quick to find and to follow. */
#include "otter-graph/graph.h"

og_adjacency og_edges_by_source(const og_graph *graph)
{
    og_adjacency result = {og_alloc(graph->nodes.count + 2, sizeof(uint32_t)),
                           og_resize(NULL, graph->edges.count, sizeof(uint32_t)),
                           og_resize(NULL, graph->edges.count, sizeof(uint32_t))};
    OG_EACH (edge, graph->edges)
        result.first[edge->from + 2]++;
    for (size_t n = 2; n < graph->nodes.count + 2; n++)
        result.first[n] += result.first[n - 1];
    for (uint32_t e = 0; e < graph->edges.count; e++) {
        const uint32_t place = result.first[graph->edges.items[e].from + 1]++;
        result.edges[place] = e;
        result.targets[place] = graph->edges.items[e].to;
    }
    return result;
}

void og_adjacency_free(og_adjacency *adjacency)
{
    free(adjacency->first);
    free(adjacency->edges);
    free(adjacency->targets);
}

uint32_t *og_order_depth_first(const og_graph *graph, const og_adjacency *out)
{
    const uint32_t count = (uint32_t)graph->nodes.count;
    uint32_t *order = og_alloc(count, sizeof *order);
    uint32_t *waiting = og_alloc(count, sizeof *waiting);
    for (size_t i = 0; i < graph->edges.count; i++)
        waiting[out->targets[i]]++;
    /* The nodes that are ready lie at the far end of the order, as a stack. */
    uint32_t top = count;
    for (uint32_t n = count; n-- > 0;)
        if (!waiting[n])
            order[--top] = n;
    uint32_t done = 0;
    for (; top < count; done++) {
        const uint32_t n = order[done] = order[top++];
        for (uint32_t i = out->first[n + 1]; i-- > out->first[n];)
            if (--waiting[out->targets[i]] == 0)
                order[--top] = out->targets[i];
    }
    free(waiting);
    if (done == count)
        return order;
    free(order);
    return NULL;
}
