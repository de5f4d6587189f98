/* Peers are ranks that run the same steps, so that their work can be compared. */
#pragma once

#include "advice/search.h"

static inline bool og_may_end_step(og_node_kind kind)
{
    return kind == OG_NODE_RECEIVE || kind == OG_NODE_COLLECTIVE;
}

/* If the root strand is a rank's initial task: its nodes, without the last. Otherwise none. */
og_range og_calling_nodes(const og_dag *dag, uint32_t root);
/* Whether two processes have the same rank. */
bool og_has_several_launches(const og_dag *dag);
/* Fills in the search's groups of peers. The first group is all ranks, or none if there are several
 * launches. Each further group is the ranks that share a call at which much time is lost, if that
 * call ends no step of an earlier group. */
void og_find_peers(og_search *search);
bool og_ends_step_of_any(const og_peers *groups, size_t count, uint32_t key);
