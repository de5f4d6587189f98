/* The shape of a graph, as hashes that depend on no id, time, name or thread.
 *
 * Threads that create no task and send nothing are left out. So is every barrier that has no tasks
 * on one of its sides, since compilers differ in those. */
#pragma once

#include "base/containers/bitset.h"
#include "graph/dag.h"

typedef struct {
    const og_dag *dag;
    uint64_t *hashes;     /* by strand: its shape, with that of its descendants */
    og_bitset *has_tasks; /* by strand: it is a task, or has tasks below it */
    /* By node: its index among the nodes of its strand that are not left out, or OG_NONE. */
    og_column position;
    uint32_t *messages; /* by node: a hash of its MPI edges; NULL if the DAG has none */
} og_fingerprint;

typedef struct {
    uint64_t hash; /* with the distance to its join */
    uint32_t head;
} og_hashed_child;

typedef OG_ARRAY(og_hashed_child) og_hashed_children;

og_fingerprint og_fingerprint_of(const og_dag *dag);
void og_fingerprint_free(og_fingerprint *fingerprint);

/* Lists the children of `node`, and of the left-out nodes after it. Returns the next node that is
 * not left out, or OG_NONE. One past the last node stands for the whole graph. */
uint32_t og_gather_children(const og_fingerprint *fingerprint, uint32_t node,
                            og_hashed_children *found);
/* Equal for nodes that mean the same; 0 for OG_NONE. */
uint64_t og_fingerprint_kind(const og_fingerprint *fingerprint, uint32_t node);
