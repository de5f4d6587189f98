/* Finds the node that a finding is about, for the causes whose tallies do not hold it. Each
 * function takes time linear in the nodes, and returns OG_NONE if there is no such node. */
#pragma once

#include "advice/search.h"

typedef enum {
    OG_WORK_BEFORE,
    OG_WORK_AFTER
} og_call_side;

/* Of the process's calls at the site's construct, the one with the most work on that side. A call
 * that has no node, such as MPI_Irecv, gives the node that it lies in. */
uint32_t og_node_of_call(const og_search *search, uint32_t process, uint32_t site,
                         og_call_side side);
/* The node in which a wait in MPI ends, by the wait's run-wide id. */
uint32_t og_node_of_wait(const og_dag *dag, uint64_t id);
/* The start of the longest run of the parallel region at the site's construct. */
uint32_t og_node_of_region(const og_search *search, uint32_t site);
/* The longest run of the loop, or the barrier after the longest interval, at the site's
 * construct. */
uint32_t og_node_of_interval(const og_search *search, uint32_t site);
/* The first task of the site's construct that has at most `max_ns` of work. */
uint32_t og_node_of_short_task(const og_search *search, uint32_t site, uint64_t max_ns);
/* The node with the greatest value in a sparse column, in one process or with OG_NONE in all. */
uint32_t og_node_with_most(const og_dag *dag, const og_column *column, uint32_t process);
