/* The ways to make a view from another, its base. Each partitions the base's nodes into supernodes,
 * and contracts every supernode to one node. The base is not changed, and the new view keeps a
 * reference to it. */
#pragma once

#include "view/hierarchy.h"
#include "view/request.h"
#include "view/topology.h"

typedef enum {
    OG_MERGE_REPEATS,     /* the members repeat one thing, as iterations do */
    OG_MERGE_INTO_GROUPS, /* the members are folded into a node of the kind "group" */
    OG_MERGE_BY_TASK,     /* the members are the nodes of one task */
} og_merge_kind;

/* Starts zeroed, except for `merge_kind`. */
typedef struct {
    og_merge_kind merge_kind;
    og_column supernode_of; /* by node of the base; OG_NONE leaves the node out */
    uint32_t count;
    /* By strand of the new view: the supernode that it hangs from. If this is empty, a strand hangs
     * from the supernode of its first member's origin. */
    og_column origins;
    og_column first_members; /* by supernode; may be empty if it would ascend */
    bool may_have_cycles;
    bool keeps_dependences; /* with OG_MERGE_BY_TASK: in place of the spawns */
    const og_edge_filter *filter;
} og_partition;

/* Puts the base's next node into `*supernode`. If that is OG_NONE, it is set to a new supernode. */
static OG_INLINE void og_add_to_supernode(og_partition *partition, uint32_t *supernode)
{
    if (*supernode == OG_NONE) {
        *supernode = partition->count++;
        og_append(&partition->first_members, partition->supernode_of.count);
    }
    og_append_index(&partition->supernode_of, *supernode);
}

/* Both take over the partition's columns. The second is for OG_MERGE_INTO_GROUPS, and also sums up
 * what each group holds. */
og_view *og_contract(og_view *base, og_partition *partition);
og_view *og_contract_into_groups(og_view *base, const og_hierarchy *tree, og_partition *partition);
/* Returns the node's own summary, which is made if it has none. Pointers from earlier calls become
 * invalid. */
og_summary *og_edit_summary(og_view *view, uint32_t node);

og_view *og_collapse(og_view *base, og_collapsing collapsing);
/* Folds each task at `depth` with its descendants. Without `counts_roots`, depth 1 is the children
 * of the topmost tasks. */
og_view *og_fold_at_depth(og_view *base, uint64_t depth, bool counts_roots);
/* Folds a view into a few groups of one size. */
og_view *og_split_evenly(og_view *base);
og_view *og_creation_tree(og_view *base);
/* A node for each task, and only the dependences as edges. If the base has no tasks with a
 * construct, this gives the creation tree. */
og_view *og_dependence_graph(og_view *base);
og_view *og_construct_graph(og_view *base, uint64_t max_nodes);
