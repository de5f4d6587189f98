/* The code that a node runs, where the DAG knows more of it than the node's site: the worksharing
 * loops of a team, and the function that takes most of a task's time. */
#pragma once

#include "view/view.h"

/* A node of the DAG that runs the same such code as all that this one stands for, or OG_NONE. */
static OG_INLINE uint32_t og_code_example(const og_view *view, uint32_t node)
{
    if (view->base)
        return (uint32_t)og_get_sparse(&view->code_examples, node) - 1;
    if (og_kind_of(view->forest, node) == OG_NODE_TEAM)
        return view->dag->loops.count ? node : OG_NONE;
    return og_get_sparse(&view->dag->function, node) ? node : OG_NONE;
}

/* These take an example, which may be OG_NONE. */

/* The first among the DAG's loops, or OG_NONE. */
uint32_t og_first_loop_of(const og_dag *dag, uint32_t example);
/* OG_NONE or "" if none is known. */
uint32_t og_site_of_main_function(const og_dag *dag, uint32_t example);
const char *og_main_function_of(const og_dag *dag, uint32_t example);
bool og_is_same_code(const og_dag *dag, uint32_t example, uint32_t other);
