/* What the DAG knows of a node's code besides its site: the worksharing loops that a team runs, and
 * the function that takes most of a task's time. */
#pragma once

#include "view/view.h"

/* An example of a view's node is a node of the DAG that has the same loops, or the same function,
 * as all its members. OG_NONE if the members differ, or nothing is known. */
static OG_INLINE uint32_t og_code_example(const og_view *view, uint32_t node)
{
    if (view->base)
        return (uint32_t)og_get_sparse(&view->code_examples, node) - 1;
    if (og_kind_of(view->forest, node) == OG_NODE_TEAM)
        return view->dag->loops.count ? node : OG_NONE;
    return og_get_sparse(&view->dag->function, node) ? node : OG_NONE;
}

/* The site nearest to a node that has a file: its own, or else that of the point that starts its
 * thread, or else its task's. A group has that of its heaviest member. If none has a file, it is
 * the node's own site, which may be a kernel's name or OG_NONE. */
uint32_t og_nearest_place(const og_view *view, uint32_t node);

/* These take an example, which may be OG_NONE. */

/* The team's first loop, as an index into the DAG's loops, or OG_NONE. */
uint32_t og_first_loop_of(const og_dag *dag, uint32_t example);
/* The function that takes most of the task's time; OG_NONE or "" if it is unknown. */
uint32_t og_site_of_main_function(const og_dag *dag, uint32_t example);
const char *og_main_function_of(const og_dag *dag, uint32_t example);
bool og_is_same_code(const og_dag *dag, uint32_t example, uint32_t other);
