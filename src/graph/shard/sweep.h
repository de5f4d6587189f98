/* A pass over the nodes in their order, or against it, through the parts of all analysers. */
#pragma once

#include "graph/whole_run.h"

enum {
    OG_MAX_GHOST_BYTES = 32
};

typedef struct {
    void *data;
    /* Takes the nodes at these positions in the order. May be NULL. */
    void (*pass)(void *data, og_range positions);
    /* What a wire carries, from one of its ends to the other. */
    size_t size;
    void (*load)(void *data, uint32_t end, void *value);
    void (*unload)(void *data, uint32_t end, const void *value);
} og_sweep;

/* Each out_ghost is loaded after it is passed, and each in_ghost unloaded before. */
void og_sweep_forwards(const og_dag *dag, const og_sweep *sweep);
/* The reverse. `pass` must take its positions from the last. */
void og_sweep_backwards(const og_dag *dag, const og_sweep *sweep);
/* Both for a pass whose data begins with an array of times, by node, which the wires carry. */
og_sweep og_sweep_of_times(void *data, void (*pass)(void *data, og_range positions));

static inline uint32_t og_peer_of(const og_dag *dag, uint32_t end)
{
    return og_get_index(&dag->shard.peers, end - dag->shard.first_ghost);
}
