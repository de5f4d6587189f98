/* From a task, and a time in its life, to a node of the DAG. Both are linear in the nodes. */
#pragma once

#include "analysis/timeline/slices.h"

/* For an implicit task without nodes, one of its team. OG_NONE if there is none. */
uint32_t og_first_node_of_task(const og_dag *dag, uint32_t task);
/* The node whose work a task does at a time in one of its slices, or that ends the slice's wait.
 * The timeline must have its moments. OG_NONE as above. */
uint32_t og_running_node(const og_dag *dag, const og_timeline *timeline, uint32_t task,
                         const og_slice *slice, uint64_t ns);
