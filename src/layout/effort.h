/* Keeps a layout within what Graphviz does quickly. It goes by counts and not by the clock, so that
 * a picture is the same on every machine. */
#pragma once

#include "layout/graphviz.h"
#include "view/request.h"

/* Limits to the effort: for a picture whose size we choose, and for one whose size the user does.
 */
enum {
    OG_USUAL_EFFORT = 4000,
    OG_GREAT_EFFORT = 24000
};

/* The rows that each edge spans, summed: dot makes a hidden node for each. Gives the view its
 * graph. */
uint64_t og_effort_of(og_view *view);
/* The limit for a view of a request. A user who sets both its nodes and the time gets none. */
uint64_t og_effort_limit(const og_view_request *request, const og_drawer *drawer);
/* Folds the page's view until it is within the limit, and completes it. A view of constructs is
 * made anew from `selected`. */
void og_limit_effort(og_page *page, og_view *selected, uint64_t limit);
/* The message for a page that is reduced. The caller frees it. */
char *og_word_reduction(const char *subject, const og_page *page, bool obeys_options);
