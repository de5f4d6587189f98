/* The ways to make a view from another. Each leaves its base as it is, and keeps it alive. */
#pragma once

#include "view/hierarchy.h"
#include "view/request.h"
#include "view/topology.h"

typedef enum {
    OG_CLASSES_REPEAT, /* the members are the same thing done again */
    OG_CLASSES_FOLD,   /* they are parts of one thing, which becomes a group */
    OG_CLASSES_TASKS,  /* they are the nodes of one task */
} og_class_meaning;

/* Classes are numbered in the order of their first members. Starts zeroed, but for its meaning. */
typedef struct {
    og_class_meaning meaning;
    og_column class_of; /* by node; OG_NONE to leave it out */
    uint32_t count;
    /* For each class that begins a strand, the one that it hangs from. If this is empty, that is
     * the class of its first member's origin. */
    og_column origins;
    og_column first_members; /* by class, where they are numbered in another order; else empty */
    bool may_have_cycles;
    bool keeps_dependences; /* among the classes of tasks, in place of the spawns */
    const og_edge_filter *filter;
} og_partition;

/* Puts the next node into a class, which is made if it is OG_NONE. */
static OG_INLINE void og_add_to_class(og_partition *partition, uint32_t *class)
{
    if (*class == OG_NONE)
        *class = partition->count++;
    og_append_index(&partition->class_of, *class);
}

/* These two use up the partition. The second is for classes that fold, and says what each holds. */
og_view *og_contract(og_view *base, og_partition *partition);
og_view *og_contract_into_groups(og_view *base, const og_hierarchy *tree, og_partition *partition);
/* Gives the node a summary of its own, if it has none. Earlier results are outdated. */
og_summary *og_edit_summary(og_view *view, uint32_t node);

/* The innermost scope around both. */
uint32_t og_common_scope(const og_scopes *scopes, uint32_t a, uint32_t b);

og_view *og_collapse(og_view *base, og_collapsing collapsing);
/* Without `counts_roots`, depth 1 is below the tasks at the top. */
og_view *og_fold_at_depth(og_view *base, uint64_t depth, bool counts_roots);
/* Folds a view of many single nodes into a few groups of one size. */
og_view *og_split_evenly(og_view *base);
og_view *og_creation_tree(og_view *base);
/* The tree, where there are no tasks to show. */
og_view *og_dependence_graph(og_view *base);
og_view *og_construct_graph(og_view *base, uint64_t max_nodes);
