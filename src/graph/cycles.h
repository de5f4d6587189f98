/* Which nodes lie on a cycle together. */
#pragma once

#include "graph/dag.h"

enum {
    /* Analysers hand each other the edges that lie between cycles, up to so many. */
    OG_MAX_EDGES_AMONG_CYCLES = 1 << 21
};

/* By node: its strong component, or OG_NONE for some of those that are alone in theirs. The order
 * must hold all that no cycle leads to. NULL past the limit; else the caller frees it. */
uint32_t *og_find_cycles(const og_dag *dag);
