/* What each node of a report's picture stands for, so that the page can find what is folded. */
#pragma once

#include "format/json.h"
#include "format/stats/stats_output.h"
#include "view/view.h"

/* Writes "contents": for each node its rows among the first `max_rows` constructs, its processes,
 * and those of its tasks that the advice names. Linear in the size of the DAG. */
void og_put_contents(og_json *json, const og_view *view, const og_analysis *study, size_t max_rows);
