/* Keeps a picture small enough for Graphviz to lay out quickly. The cost is estimated from the
 * graph, and not timed, so that a picture is the same on every machine. */
#pragma once

#include "layout/graphviz.h"
#include "view/request.h"

/* The most that a picture may cost: by default, and if the user sets --max-nodes. */
enum {
    OG_DEFAULT_LAYOUT_COST = 4000,
    OG_HIGH_LAYOUT_COST = 24000
};

/* Each node's row in a layered picture, which is below the rows of its predecessors; edges that
 * close a cycle are ignored. The view must be whole or store its edges. The caller frees the array.
 */
uint32_t *og_rows_of(const og_view *view);
/* The total number of rows that the edges span, since dot makes a virtual node for each. Makes the
 * view store its edges. */
uint64_t og_layout_cost(og_view *view);
/* The limit for a request. There is none if the user sets both --max-nodes and --layout-timeout. */
uint64_t og_max_layout_cost(const og_view_request *request, const og_dot_writer *dot_writer);
/* Folds the picture's view until it costs at most `limit`, and makes it store its edges. A view of
 * constructs is not folded, but made again from `selected`. */
void og_limit_layout_cost(og_picture *picture, og_view *selected, uint64_t limit);
/* The message for a picture whose `is_reduced` is set. The caller frees it. */
char *og_describe_reduction(const char *subject, const og_picture *picture, bool obeys_options);
