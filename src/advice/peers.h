/* Groups of ranks whose steps correspond. */
#pragma once

#include "advice/search.h"

static inline bool og_may_end_step(og_node_kind kind)
{
    return kind == OG_NODE_RECEIVE || kind == OG_NODE_COLLECTIVE;
}

/* The nodes of a root without its last, if it is the initial task of a rank; else none. */
og_range og_calling_nodes(const og_dag *dag, uint32_t root);
/* Whether two processes have one rank. */
bool og_has_several_launches(const og_dag *dag);
/* Fills in the search's peers, alike on all analysers. The first group is all ranks, or none if
 * there are several launches. Each further one makes a call at which much time is lost, and which
 * ends no step of an earlier group. */
void og_find_peers(og_search *search);
bool og_ends_step_of_any(const og_peers *groups, size_t count, uint32_t key);
