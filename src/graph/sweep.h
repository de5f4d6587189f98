/* A pass over the nodes in their order, or against it, through the parts of all analysers. */
#pragma once

#include "graph/dag.h"

enum {
    OG_MAX_WIRE_BYTES = 32
};

typedef struct {
    void *data;
    /* Takes the nodes at these places in the order. May be NULL. */
    void (*pass)(void *data, og_range places);
    /* What a wire carries, from one of its ends to the other. */
    size_t size;
    void (*load)(void *data, uint32_t end, void *value);
    void (*unload)(void *data, uint32_t end, const void *value);
} og_sweep;

/* Each outlet is loaded after it is passed, and each inlet unloaded before. */
void og_sweep_forwards(const og_dag *dag, const og_sweep *sweep);
/* The reverse. `pass` must take its places from the last. */
void og_sweep_backwards(const og_dag *dag, const og_sweep *sweep);
/* Both for a pass whose data begins with an array of times, by node, which the wires carry. */
og_sweep og_sweep_of_times(void *data, void (*pass)(void *data, og_range places));

static inline uint32_t og_peer_of(const og_dag *dag, uint32_t end)
{
    return og_get_index(&dag->part.peers, end - dag->part.first_outlet);
}
