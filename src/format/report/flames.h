/* The data of the report's flame graphs. Several graphs share one tree of frames, and a budget.
 * data/report/types.js has the layout. Nothing is written for a run without call stacks. */
#pragma once

#include "format/stats/stats_output.h"
#include "view/view.h"

/* Writes the key "flames", with a graph for each og_time_shown. */
void og_put_flames_of_run(og_json *json, const og_analysis *analysis);
/* Writes the key "flames", with a graph for each node. */
void og_put_flames_of_nodes(og_json *json, const og_view *view);
