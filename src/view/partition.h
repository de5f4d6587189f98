/* Every view puts the nodes of a graph into classes, and has one node for each. */
#pragma once

#include "view/strands.h"
#include "view/view.h"

typedef enum {
    OG_CLASSES_REPEAT, /* the members are the same thing done again */
    OG_CLASSES_FOLD,   /* they are parts of one thing, which becomes a group */
    OG_CLASSES_RENAME, /* the same, but it keeps the kind of its first member */
} og_class_meaning;

typedef struct {
    og_class_meaning meaning;
    uint32_t *class_of; /* by node; OG_NONE to leave it out */
    /* By class, the class that it hangs from, which comes earlier; or OG_NONE. */
    og_indices up;
    const bool *is_edge_implied; /* by edge, or NULL */
    bool keeps_only_spawns, may_have_cycles;
} og_partition;

og_partition og_partition_new(const og_graph *graph, og_class_meaning meaning);
/* Starts a class with `node`, hanging from the class of the node that it hangs from. */
uint32_t og_start_class(og_partition *partition, const og_graph *graph, uint32_t node);
void og_partition_free(og_partition *partition);
og_graph og_contract(const og_graph *graph, const og_partition *partition);
/* For classes that fold. Frees the partition. */
og_graph og_contract_into_groups(const og_graph *graph, og_partition *partition);
/* Fills `order`, and removes the edges that would close a cycle: dependences, if it can. */
void og_sort_dropping_cycles(og_graph *graph);

/* The innermost scope around both. */
uint32_t og_common_scope(const og_graph *graph, uint32_t a, uint32_t b);

char *og_select(og_graph *view, const og_graph *graph, const og_selection *selection);
og_graph og_collapse(const og_graph *graph, og_collapsing collapsing);
/* Without `counts_roots`, depth 1 is below the tasks at the top. */
og_graph og_fold_at_depth(const og_graph *graph, uint64_t depth, bool counts_roots);
og_graph og_creation_tree(const og_graph *graph);
og_graph og_construct_graph(const og_graph *graph, uint64_t max_nodes);
