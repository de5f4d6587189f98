/* Dependences between the insides of two merged nodes may lead both ways. */
#include "view/partition.h"

typedef struct {
    og_graph *graph;
    uint32_t *waiting;      /* for edges of any kind */
    uint32_t *waiting_firm; /* for edges other than dependences */
    uint32_t *rank;
    og_indices almost_ready;
    size_t next_almost_ready;
    uint32_t lowest_unplaced;
} sorter;

static void place(sorter *self, uint32_t node)
{
    if (self->rank[node] != OG_NONE)
        return;
    self->rank[node] = (uint32_t)self->graph->order.count;
    OG_PUSH(self->graph->order, node);
}

static void release(sorter *self, const og_edge *edge)
{
    if (edge->kind != OG_EDGE_DEPEND && --self->waiting_firm[edge->to] == 0)
        OG_PUSH(self->almost_ready, edge->to);
    if (--self->waiting[edge->to] == 0)
        place(self, edge->to);
}

static void place_despite_cycle(sorter *self)
{
    const size_t placed = self->graph->order.count;
    while (self->graph->order.count == placed && self->next_almost_ready < self->almost_ready.count)
        place(self, self->almost_ready.items[self->next_almost_ready++]);
    while (self->graph->order.count == placed)
        place(self, self->lowest_unplaced++);
}

void og_sort_dropping_cycles(og_graph *graph)
{
    if (og_graph_sort(graph))
        return;
    const size_t count = graph->nodes.count;
    sorter self = {graph, og_alloc(count, sizeof(uint32_t)), og_alloc(count, sizeof(uint32_t)),
                   .rank = og_alloc_none(count)};
    OG_EACH (edge, graph->edges) {
        self.waiting[edge->to]++;
        self.waiting_firm[edge->to] += edge->kind != OG_EDGE_DEPEND;
    }
    for (uint32_t n = 0; n < count; n++) {
        if (!self.waiting[n])
            place(&self, n);
        else if (!self.waiting_firm[n])
            OG_PUSH(self.almost_ready, n);
    }
    og_adjacency out = og_edges_by_source(graph);
    for (size_t done = 0; done < count; done++) {
        if (done == graph->order.count)
            place_despite_cycle(&self);
        const uint32_t node = graph->order.items[done];
        for (uint32_t i = out.first[node]; i < out.first[node + 1]; i++)
            release(&self, &graph->edges.items[out.edges[i]]);
    }
    size_t kept = 0;
    OG_EACH (edge, graph->edges) {
        if (self.rank[edge->from] < self.rank[edge->to])
            graph->edges.items[kept++] = *edge;
        else
            graph->dropped_edges += edge->more + 1;
    }
    graph->edges.count = kept;
    og_adjacency_free(&out);
    free(self.waiting);
    free(self.waiting_firm);
    free(self.rank);
    free(self.almost_ready.items);
}
