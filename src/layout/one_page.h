/* Chooses how much of a graph one page can show. */
#pragma once

#include "layout/graphviz.h"
#include "view/request.h"

enum {
    OG_MAX_NODES_ON_PAGE = 200,
    OG_MAX_CONSTRUCTS_ON_PAGE = 40
};

/* Collapses and folds until the text can be read on one page. Turns the picture sideways if that
 * shows more. Unless the request says how to collapse, it may merge similar ranks and equal lines.
 */
og_picture og_fit_to_page(og_candidates *candidates, const og_dot_writer *dot_writer);
/* The same from a request, whose selection and budget are ignored. */
og_picture og_make_one_page(og_view *selected, const og_view_request *request,
                            const og_dot_writer *dot_writer);
