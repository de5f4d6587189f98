/* The earliest start of each node, given unlimited cores, and the critical paths.
 *
 * Each sink has a critical path. Processes that edges connect share one, to their last sink. */
#pragma once

#include "analysis/weights.h"

typedef struct {
    og_column start_ns; /* by node */
    /* By node: its predecessor on a critical path; itself at a path's source; else OG_NONE. */
    og_column reached_from;
    uint64_t *remote_sources; /* by in-ghost, from the first; see og_real_node */
} og_critical_paths;

og_critical_paths og_find_critical_paths(const og_weights *weights);
void og_critical_paths_free(og_critical_paths *paths);

/* The run-wide id of a node or, for an in-ghost, of the remote node that reaches it last. */
static OG_INLINE uint64_t og_real_node(const og_critical_paths *paths, const og_dag *dag,
                                       uint32_t node)
{
    if (og_is_in_ghost(dag, node))
        return paths->remote_sources[node - dag->shard.first_in_ghost];
    return og_run_wide_id(dag, node);
}

static OG_INLINE bool og_is_critical(const og_critical_paths *paths, uint32_t node)
{
    return og_get_index(&paths->reached_from, node) != OG_NONE;
}

static OG_INLINE bool og_is_critical_edge(const og_critical_paths *paths, const og_edge *edge)
{
    return og_get_index(&paths->reached_from, edge->to) == edge->from;
}

/* The last node of a root strand. `root` is from the range og_roots_of. Every sink is such a
 * node. */
static inline uint32_t og_end_of_root(const og_dag *dag, uint32_t root)
{
    const uint32_t head = og_child(&dag->children, root);
    return og_end_of(&dag->forest, og_strand_of(&dag->forest, head)) - 1;
}

static inline og_range og_roots_of(const og_dag *dag)
{
    return og_children_at(&dag->children, og_node_count(&dag->forest));
}
