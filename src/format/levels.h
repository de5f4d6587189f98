/* The pictures of a report. */
#pragma once

#include "format/json.h"
#include "format/page.h"

/* Starts zeroed. */
typedef struct {
    og_candidates candidates;
    og_graph detail, constructs;
} og_levels;

/* These two do what takes long on a large graph. They start no process, and so may run beside other
 * threads, and beside each other. The first returns as og_make_view. */
OG_MUST_CHECK char *og_prepare_levels(og_levels *levels, const og_graph *graph,
                                      const og_view_request *request);
void og_prepare_constructs(og_levels *levels, const og_graph *graph, const og_selection *selection);

void og_put_levels(og_json *json, og_levels *levels, const og_stats *stats, og_look look);
void og_levels_free(og_levels *levels);
