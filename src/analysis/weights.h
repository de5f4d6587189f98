/* How long nodes take: as traced, or as if some were faster. */
#pragma once

#include "store/edges.h"

typedef struct {
    const og_store *store;
    og_column work_ns, longest_ns; /* by node */
    og_column offset_ns;           /* by strand */
    bool owns_columns;             /* and does not borrow the store's */
} og_weights;

og_weights og_traced_weights(const og_store *store);
/* Divides the work of a construct, a task or a process by `factor`. False if nothing has that name.
 */
OG_MUST_CHECK bool og_speed_up(og_weights *weights, const char *name, double factor);
void og_weights_free(og_weights *weights);

/* How long it takes with cores for all its threads. */
static OG_INLINE uint64_t og_weight_of(const og_weights *weights, uint32_t node)
{
    if (og_kind_of(&weights->store->forest, node) == OG_NODE_TEAM)
        return og_get(&weights->longest_ns, node);
    return og_get(&weights->work_ns, node);
}

/* How long after its source's start the edge reaches its target. `weight` is the source's. */
static OG_INLINE uint64_t og_delay_of(const og_weights *weights, const og_edge *edge,
                                      uint64_t weight)
{
    if (edge->kind == OG_EDGE_SPAWN)
        return og_get(&weights->offset_ns, og_strand_of(&weights->store->forest, edge->to));
    if (og_edge_kinds[edge->kind].leaves_at_start)
        return 0;
    return weight;
}
