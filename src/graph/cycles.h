/* Which nodes lie on a cycle together. */
#pragma once

#include "graph/dag.h"

enum {
    /* Shards send each other the edges that may lie on cycles, up to this many. */
    OG_MAX_EDGES_AMONG_CYCLES = 1 << 21
};

/* By node: its strongly connected component; a node on no cycle may have OG_NONE. `dag->order` must
 * hold all nodes that no cycle leads to. Returns NULL past the limit above, and else an array for
 * the caller to free. */
uint32_t *og_find_cycles(const og_dag *dag);
