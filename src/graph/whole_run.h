/* Operations over the whole run, for code that is written as if it had the whole DAG.
 *
 * Under otter-graph-mpi, each process has one shard of the DAG. An analysis loops over its own
 * nodes, and passes each partial result through one of these functions. On one node they change
 * nothing. All shards get the same result, and must make the same calls in the same order, from
 * their main threads. So a branch around a call may test only what all shards know. */
#pragma once

#include "distributed/quantiles.h"
#include "graph/dag.h"

static inline bool og_is_shard(const og_dag *dag)
{
    return dag->shard.analysers;
}

/* How many threads may run jobs that call these functions. */
static inline size_t og_threads_for(const og_dag *dag, size_t wanted)
{
    return og_is_shard(dag) ? 1 : wanted;
}

/* Makes a node's number unique in the run. The ids ascend as the nodes of the whole DAG would. It
 * serves for anything else that each shard numbers from 0. */
static OG_INLINE uint64_t og_run_wide_id(const og_dag *dag, uint32_t node)
{
    return (uint64_t)og_own_number(dag->shard.analysers) << 32 | node;
}

/* The number behind a run-wide id, or OG_NONE if it is another shard's. */
static OG_INLINE uint32_t og_local_id(const og_dag *dag, uint64_t id)
{
    return id >> 32 == og_own_number(dag->shard.analysers) ? (uint32_t)id : OG_NONE;
}

/* Only the first shard writes output. */
static inline bool og_is_first_shard(const og_dag *dag)
{
    return !og_run_wide_id(dag, 0);
}

#define og_run_sum(dag, own) og_sum((dag)->shard.analysers, own)
#define og_run_max(dag, own) og_greatest((dag)->shard.analysers, own)
#define og_run_any(dag, own) og_any((dag)->shard.analysers, own)
/* The sum of the earlier shards' numbers. `total`, which may be NULL, gets the sum of all. */
#define og_run_sum_before(dag, own, total) og_sum_before((dag)->shard.analysers, own, total)
/* Replaces each number of an array by its OG_SUM or OG_GREATEST. */
#define og_run_reduce(dag, values, count, how) og_reduce((dag)->shard.analysers, values, count, how)
/* The same for the numbers that the arguments point to. */
#define OG_RUN_REDUCE(dag, how, ...) OG_REDUCE((dag)->shard.analysers, how, __VA_ARGS__)
/* Replaces an OG_ARRAY, whose items hold no pointers, by the items of all shards in their order. */
#define OG_RUN_GATHER(dag, array) OG_GATHER((dag)->shard.analysers, array)
/* Completes an array with a row for each process, in which each shard has filled in its own. */
#define OG_GATHER_BY_PROCESS(dag, rows)                                                            \
    og_complete_rows((dag)->shard.analysers, rows, (dag)->shard.processes, sizeof *(rows))
/* Takes over `own`, and returns the first text that is not NULL, for the caller to free. */
#define og_run_first_text(dag, own) og_first_text((dag)->shard.analysers, own)
/* See distributed/quantiles.h. */
#define og_run_quantiles(dag, samples, count)                                                      \
    og_find_quantiles((dag)->shard.analysers, samples, count)

/* Replaces each key by its greatest value. `is_own` says for each whether this is the first shard
 * to have that value. */
void og_run_max_each(const og_dag *dag, uint64_t *keys, bool *is_own, size_t count);
/* The same for one key. It also replaces `detail` by that of the shard with the greatest key. */
bool og_run_max_with(const og_dag *dag, uint64_t *key, void *detail, size_t size);

/* Adds the edits of all other shards, by site and by address. */
void og_run_merge_edits(const og_dag *dag, og_edits *edits);

/* Follows paths from node to node, through all shards. A cursor is a struct of `size` bytes,
 * without pointers, that begins with the run-wide id of a node. `visit` gets each cursor at a node
 * of this shard. It moves the cursor on and returns true, or returns false at the path's end. */
typedef struct {
    void *data;
    size_t size;
    bool (*visit)(void *data, void *cursor);
} og_path_visitor;

/* `cursors` are the starts of this shard's paths, and are overwritten. */
void og_follow_paths(const og_dag *dag, const og_path_visitor *visitor, void *cursors,
                     size_t count);

/* Lets each shard write text for its `count` items, such as nodes. The text of all goes to the
 * first shard's `out`, in the order of the shards. */
void og_write_for_items(og_writer *out, const og_dag *dag, uint32_t count,
                        void (*put)(og_writer *out, const void *data, og_range items),
                        const void *data);
