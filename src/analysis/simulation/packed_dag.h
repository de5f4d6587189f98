/* The DAG and its weights as a simulation reads them: a few bytes for each node, with all that it
 * needs side by side. A simulation jumps about, and takes nearly twice as long on the DAG's
 * columns.
 *
 * A node is a row of varints:
 *
 *     with several pools of cores: its pool, which is its process plus one, or 0 for none
 *     twice its in-degree, plus one for a gang; if the in-degree is not 1, the number of a counter
 *     its weight; for a gang, also an og_gang_shape and its loops
 *     for each event before it ends: the offset plus one, and then either the target of a message
 *         or a spawn, or 0, an og_lock_step and its number; then 0
 *     each other successor, the onward one first; then 0
 *
 * A reference to a node says how many bytes back it lies.
 *
 * In a shard, each rank has a scheduler of its own, in which its pool is 1. A node is then reached
 * through a junction, unless its only edge comes from its own rank. A junction's row has
 * OG_POOL_OF_JUNCTIONS, an og_junction_head, a 0, the node, and a 0. Ghosts and the join points of
 * MPI are only junctions, with their successors in place of the node. */
#pragma once

#include "analysis/simulation/loop_shape.h"
#include "base/containers/varint.h"

enum {
    OG_POOL_WITHOUT_CORES = 0, /* for join points, and for what runs on devices */
    OG_POOL_OF_JUNCTIONS = 2,  /* only in a shard */
};

typedef struct {
    uint64_t number;
    uint64_t scheduler;               /* plus one; 0 if it lies between the ranks */
    uint64_t own_edges, remote_edges; /* that lead to it: from its scheduler, and from others */
    uint64_t out_ghost;               /* plus one, or 0 */
} og_junction_head;

typedef enum {
    OG_ACQUIRE,
    OG_ACQUIRE_WITHOUT_CORE,
    OG_ACQUIRE_SHARED,
    OG_RELEASE,
    OG_STALL, /* waits as long as it did in the trace, for a lock that is not known */
} og_lock_step;

/* A gang is a node that several threads work on: a team node, or a node whose work is spread. Its
 * weight is that of the first thread, and the others share the rest evenly. */
typedef struct {
    uint64_t threads, work_ns;
    uint64_t queue_ns; /* what waits for locks add to the first thread */
    uint64_t held_ns;  /* the longest that one lock is held */
    uint64_t loops;
    /* The threads that divide its loops in place of OG_TRACED_THREADS, and at most; or 0. */
    uint64_t default_threads, max_threads;
} og_gang_shape;

#define OG_NUMBERS_OF_GANG(shape)                                                                  \
    {                                                                                              \
        &(shape).threads, &(shape).work_ns, &(shape).queue_ns, &(shape).held_ns, &(shape).loops,   \
            &(shape).default_threads, &(shape).max_threads                                         \
    }
/* These follow whether the loop is dynamic. */
#define OG_NUMBERS_OF_LOOP(loop)                                                                   \
    {                                                                                              \
        &(loop).longest_ns, &(loop).work_ns, &(loop).iterations, &(loop).chunk, &(loop).chunk_ns   \
    }

typedef struct {
    og_bytes bytes;
    OG_ARRAY(size_t) sources; /* the nodes without predecessors, last first */
    bool names_pools;
    bool has_one_pool; /* for all processes */
    size_t counters;
    bool divides_loops, assumes_loops; /* whether such loops have a notable share of the work */
    uint64_t max_pool_work_ns;
    uint64_t default_threads; /* the most that a small team is supposed to get, or 0 */

    /* Only in a shard. The counters are then the junctions. */
    size_t *in_ghosts;         /* their junctions */
    uint32_t *lock_counts;     /* by scheduler, each of which numbers its own locks */
    uint64_t max_remote_waits; /* the most junctions with remote edges in any rank */
} og_packed_dag;

/* With `has_core_for_each`, no pthread and no process ever waits for a core. */
og_packed_dag og_pack_dag(const og_weights *weights, bool has_core_for_each);
void og_packed_dag_free(og_packed_dag *packed);

/* Processes that share their cores share a scheduler. */
static inline uint32_t og_count_schedulers(const og_dag *dag, const og_packed_dag *packed)
{
    return packed->has_one_pool ? 1 : dag->shard.processes.end - dag->shard.processes.first;
}

static OG_INLINE bool og_is_end_of_list(const uint8_t *at)
{
    return *at == 0;
}

static OG_INLINE const uint8_t *og_take_successor(const uint8_t **at)
{
    const uint8_t *from = *at;
    return from - og_take_varint(at);
}

static OG_INLINE void og_prefetch_successor(const uint8_t *at)
{
    __builtin_prefetch(og_take_successor(&at));
}
