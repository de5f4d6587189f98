/* A small view around one node of the run. Opening fold after fold would take thousands of steps to
 * reach a node in a long chain. */
#pragma once

#include "view/request.h"

typedef struct {
    og_view *view;
    uint32_t nodes_left_out; /* because the subtree is too large */
} og_surroundings;

/* A view in which the DAG's node `member` is not folded, with a few ancestor tasks and their folded
 * subtrees. `selected` merges no nodes, and has the member. The view is of `kind`,
 * unless that would leave the member out. */
og_surroundings og_surroundings_of(og_view *selected, uint32_t member, og_view_kind kind);
/* "taskwait in task 7 of rank 2", and the same after "Around". Any view of the DAG will do. The
 * caller frees them. */
char *og_name_of_member(const og_view *view, uint32_t member);
char *og_title_around(const og_view *view, uint32_t member);
