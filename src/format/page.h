/* Choosing a page among views that are kept, since collapsing a large graph takes long. */
#pragma once

#include "format/output.h"

/* What a request gives with each way of collapsing, as far as that has been needed. */
typedef struct {
    const og_graph *graph;
    og_view_request request;
    og_graph made[OG_COLLAPSE_LOOSELY + 1];
} og_candidates;

/* Returns as og_make_view. The request's budget plays no part. Free them either way. */
OG_MUST_CHECK char *og_candidates_init(og_candidates *self, const og_graph *graph,
                                       const og_view_request *request);
const og_graph *og_candidate(og_candidates *self, og_collapsing collapsing);
/* A way of collapsing that the user has named is kept, and constructs have none. */
bool og_may_collapse_more(const og_candidates *self);
void og_candidates_free(og_candidates *self);

/* The view that og_make_page gives. It may be taken out of the candidates. */
og_graph og_choose_page(og_candidates *self, og_look *look);
