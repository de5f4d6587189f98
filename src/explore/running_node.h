/* Finds the DAG's node for a task, or for a task and a time. Both take time linear in the nodes. */
#pragma once

#include "analysis/timeline/slices.h"

/* An implicit task that has no nodes gives a node of its team. OG_NONE if there is none. */
uint32_t og_first_node_of_task(const og_dag *dag, uint32_t task);
/* The node whose work the task does at time `ns`, which lies in `slice`. For a slice of waiting,
 * the node that ends the wait, or else that of its MPI call. The timeline must have its moments.
 * OG_NONE if there is no such node. */
uint32_t og_running_node(const og_dag *dag, const og_timeline *timeline, uint32_t task,
                         const og_slice *slice, uint64_t ns);
