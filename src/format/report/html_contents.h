/* What each node of a report's picture stands for, so that the report can find what is folded: its
 * rows in the table of constructs, its processes, and those of its tasks that the advice names. */
#pragma once

#include "format/stats/stats_output.h"
#include "view/view.h"

typedef OG_ARRAY(uint64_t) og_numbers;

typedef struct {
    og_numbers rows, task_ids;
    og_ranges processes;
} og_node_contents;

/* A view, and the contents of each of its nodes. */
typedef struct {
    const og_view *view;
    og_node_contents *nodes;
} og_view_contents;

/* Fills in `nodes` for all `count` views, in one pass over the DAG. Rows from `max_rows` on are
 * left out. */
void og_find_contents(og_view_contents *views, size_t count, const og_analysis *analysis,
                      size_t max_rows);
/* Writes the key "contents", and frees `nodes`. */
void og_put_contents(og_json *json, og_view_contents contents);
