/* A rank is often late only because it has waited itself. This follows such a chain of waits back
 * to the rank where it began. */
#pragma once

#include "graph/mpi_waits.h"

typedef struct {
    og_call origin; /* the call that came late although its rank had not waited */
    uint32_t links; /* the waits in between; 0 if there is no chain, and so no origin */
} og_chain;

/* `waits` are run-wide ids of indices for og_mpi_wait_at. All shards give the same, and get a chain
 * for each, to free. */
og_chain *og_follow_chains(const og_dag *dag, const uint64_t *waits, size_t count);
