/* Keeps a layout within what Graphviz does quickly. It goes by counts and not by the clock, so that
 * a picture is the same on every machine. */
#pragma once

#include "layout/graphviz.h"
#include "view/request.h"

/* Limits to the cost: for a picture whose size we choose, and for one whose size the user does.
 */
enum {
    OG_DEFAULT_LAYOUT_COST = 4000,
    OG_HIGH_LAYOUT_COST = 24000
};

/* The rows that each edge spans, summed: dot makes a hidden node for each. Gives the view its
 * graph. */
uint64_t og_layout_cost(og_view *view);
/* The limit for a view of a request. A user who sets both its nodes and the time gets none. */
uint64_t og_max_layout_cost(const og_view_request *request, const og_dot_writer *dot_writer);
/* Folds the page's view until it is within the limit, and completes it. A view of constructs is
 * made anew from `selected`. */
void og_limit_layout_cost(og_picture *picture, og_view *selected, uint64_t limit);
/* The message for a page that is reduced. The caller frees it. */
char *og_describe_reduction(const char *subject, const og_picture *picture, bool obeys_options);
