/* The ways to make a view from another. Each leaves its base as it is, and keeps it alive. */
#pragma once

#include "view/hierarchy.h"
#include "view/request.h"
#include "view/topology.h"

typedef enum {
    OG_MERGE_REPEATS,     /* the members are the same thing done again */
    OG_MERGE_INTO_GROUPS, /* they are parts of one thing, which becomes a group */
    OG_MERGE_BY_TASK,     /* they are the nodes of one task */
} og_merge_kind;

/* Supernodes are numbered in the order of their first members. Starts zeroed, but for its
 * merge_kind. */
typedef struct {
    og_merge_kind merge_kind;
    og_column supernode_of; /* by node; OG_NONE to leave it out */
    uint32_t count;
    /* For each supernode that begins a strand, the one that it hangs from. If this is empty, that
     * is the supernode of its first member's origin. */
    og_column origins;
    og_column
        first_members; /* by supernode, where they are numbered in another order; else empty */
    bool may_have_cycles;
    bool keeps_dependences; /* among the supernodes of tasks, in place of the spawns */
    const og_edge_filter *filter;
} og_partition;

/* Puts the next node into a supernode, which is made if it is OG_NONE. */
static OG_INLINE void og_add_to_supernode(og_partition *partition, uint32_t *supernode)
{
    if (*supernode == OG_NONE) {
        *supernode = partition->count++;
        og_append(&partition->first_members, partition->supernode_of.count);
    }
    og_append_index(&partition->supernode_of, *supernode);
}

/* These two use up the partition. The second is for supernodes that fold, and says what each holds.
 */
og_view *og_contract(og_view *base, og_partition *partition);
og_view *og_contract_into_groups(og_view *base, const og_hierarchy *tree, og_partition *partition);
/* Gives the node a summary of its own, if it has none. Earlier results are outdated. */
og_summary *og_edit_summary(og_view *view, uint32_t node);

og_view *og_collapse(og_view *base, og_collapsing collapsing);
/* Without `counts_roots`, depth 1 is below the tasks at the top. */
og_view *og_fold_at_depth(og_view *base, uint64_t depth, bool counts_roots);
/* Folds a view of many single nodes into a few groups of one size. */
og_view *og_split_evenly(og_view *base);
og_view *og_creation_tree(og_view *base);
/* The tree, where there are no tasks to show. */
og_view *og_dependence_graph(og_view *base);
og_view *og_construct_graph(og_view *base, uint64_t max_nodes);
