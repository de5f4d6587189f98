#include "view/strands.h"

static uint32_t origin_of(const og_graph *graph, uint32_t head)
{
    return OG_MIN(graph->nodes.items[head].up, (uint32_t)graph->nodes.count);
}

/* Returns whether any level is above 0. */
static bool find_levels(const og_graph *graph, og_strands *strands)
{
    bool has_any = false;
    OG_EACH (edge, graph->edges)
        has_any = has_any || edge->kind == OG_EDGE_DEPEND;
    if (!has_any)
        return false;
    og_adjacency out = og_edges_by_source(graph);
    OG_EACH (n, graph->order) {
        const uint32_t before = strands->head[*n];
        for (uint32_t i = out.first[*n]; i < out.first[*n + 1]; i++) {
            const og_edge *edge = &graph->edges.items[out.edges[i]];
            const uint32_t after = strands->head[edge->to];
            if (edge->kind == OG_EDGE_DEPEND && after == edge->to &&
                origin_of(graph, before) == origin_of(graph, after))
                strands->level[after] = OG_MAX(strands->level[after], strands->level[before] + 1);
        }
    }
    og_adjacency_free(&out);
    return true;
}

/* A stable counting sort of `heads` by `keys`, which are at most `most`. Leaves in `first` where
 * each key's heads begin. */
static uint32_t *sort_heads(uint32_t *heads, size_t count, const uint32_t *keys, uint32_t max,
                            uint32_t *first)
{
    uint32_t *sorted = og_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        first[keys[heads[i]] + 2]++;
    for (size_t key = 2; key < max + (size_t)3; key++)
        first[key] += first[key - 1];
    for (size_t i = 0; i < count; i++)
        sorted[first[keys[heads[i]] + 1]++] = heads[i];
    free(heads);
    return sorted;
}

og_strands og_strands_of(const og_graph *graph)
{
    const uint32_t count = (uint32_t)graph->nodes.count;
    og_strands strands = {
        .next = og_alloc_none(count),
        .head = og_alloc(count, sizeof(uint32_t)),
        .position = og_alloc(count, sizeof(uint32_t)),
        .level = og_alloc(count, sizeof(uint32_t)),
        .first_child = og_alloc(count + (size_t)3, sizeof(uint32_t)),
    };
    uint32_t *heads = og_alloc(count, sizeof *heads);
    uint32_t *origins = og_alloc(count, sizeof *origins);
    size_t head_count = 0;
    for (uint32_t n = 0; n < count; n++) {
        const og_node *node = &graph->nodes.items[n];
        if (node->begins_strand) {
            heads[head_count++] = strands.head[n] = n;
            origins[n] = origin_of(graph, n);
        } else {
            strands.next[node->up] = n;
            strands.head[n] = strands.head[node->up];
            strands.position[n] = strands.position[node->up] + 1;
        }
    }
    if (find_levels(graph, &strands)) {
        uint32_t *first_of_level = og_alloc(count + (size_t)3, sizeof *first_of_level);
        heads = sort_heads(heads, head_count, strands.level, count, first_of_level);
        free(first_of_level);
    }
    strands.children = sort_heads(heads, head_count, origins, count, strands.first_child);
    free(origins);
    return strands;
}

void og_strands_free(og_strands *strands)
{
    free(strands->next);
    free(strands->head);
    free(strands->position);
    free(strands->level);
    free(strands->first_child);
    free(strands->children);
}
