/* Which nodes of a view wait for which, directly or not. The view's own edges do not tell: a path
 * may enter a fold at one member and leave it from another, or lead through nodes that are left
 * out. So the DAG's edges are followed, in one pass. */
#pragma once

#include "base/containers/bitset.h"
#include "view/view.h"

/* A row for each node of the view, and a last one for all that the view leaves out. A row has the
 * nodes from some member of which a path leads to some member of its own. */
typedef struct {
    og_bitset *rows; /* the caller frees them */
    size_t words;    /* in a row */
} og_reach;

/* Its memory is quadratic in the view's size. */
og_reach og_find_reach(const og_view *view);

static inline const og_bitset *og_reach_row(const og_reach *reach, uint32_t node)
{
    return reach->rows + node * reach->words;
}
