/* A sweep: a pass over all nodes of the run in topological order, or against it.
 *
 * Where an edge leads to another shard, the sweep carries a value from the ghost at one end to its
 * twin. On one node, it calls `pass` once. */
#pragma once

#include "graph/whole_run.h"

enum {
    OG_MAX_GHOST_BYTES = 32
};

typedef struct {
    void *data;
    /* Handles the nodes at these positions in `dag->order`. May be NULL. */
    void (*pass)(void *data, og_range positions);
    /* The value that is carried: its size, how to read it at a ghost, and how to write it at the
     * twin. */
    size_t size;
    void (*load)(void *data, uint32_t ghost, void *value);
    void (*unload)(void *data, uint32_t ghost, const void *value);
} og_sweep;

/* Each out-ghost is loaded after the pass has handled it, and each in-ghost unloaded before. */
void og_sweep_forwards(const og_dag *dag, const og_sweep *sweep);
/* The reverse. `pass` must go through its positions from the last. */
void og_sweep_backwards(const og_dag *dag, const og_sweep *sweep);
/* A sweep that carries one time for each node. `data` must begin with a pointer to the array of
 * those times. */
og_sweep og_sweep_of_times(void *data, void (*pass)(void *data, og_range positions));

static inline uint32_t og_peer_of(const og_dag *dag, uint32_t ghost)
{
    return og_get_index(&dag->shard.peers, ghost - dag->shard.first_ghost);
}
