/* A greedy scheduler: no core is idle while a node is ready. It costs nothing to start a node, a
 * started node keeps its core, and the node that became ready last goes first. A lock goes to
 * whoever has waited longest. */
#pragma once

#include "analysis/simulation/packed_dag.h"

/* In place of a number of cores: each process has the threads that it had in the trace, and its
 * loops are divided as they were. */
enum {
    OG_TRACED_THREADS = 0
};

/* How long the run takes with that many cores: for each rank of MPI, and else for the whole run.
 * `peak`, which may be NULL, gets the most cores that are busy for more than a moment. */
uint64_t og_simulate(const og_dag *dag, const og_packed_dag *packed, uint64_t cores,
                     uint64_t *peak);
