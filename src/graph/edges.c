#include "graph/edges.h"

uint32_t *og_count_in_degrees(const og_dag *dag)
{
    uint32_t *in_degrees = og_alloc(og_node_count(&dag->forest), sizeof *in_degrees);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        og_edges out = og_edges_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);)
            in_degrees[edge.to]++;
    }
    return in_degrees;
}
