/* The data of the zoomable timeline: what the threads do in a window of time. A lane is
 * one or more rows drawn together. */
#pragma once

#include "analysis/timeline/rows.h"
#include "analysis/timeline/slices.h"
#include "format/json.h"

/* Times are on the run's axis. */
typedef struct {
    uint64_t from_ns, to_ns;
} og_time_window;

/* It keeps no slices, which would take more memory than the DAG. It knows when each block of
 * tasks runs (a zone map), and reads the blocks that a window touches. */
typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    og_time_window *blocks;
    og_column task_at_place;
    og_thread_rows rows;
} og_lanes;

/* Borrows both. */
og_lanes og_lanes_of(const og_dag *dag, const og_timeline *timeline);
void og_lanes_free(og_lanes *lanes);

/* Writes "lanes" as the report has them, for a range of the rows, and "slices" if those are few
 * enough to draw. Neither the window nor the range may be empty. */
void og_put_lanes(og_json *json, const og_lanes *lanes, og_time_window window, og_range rows);
/* The DAG's node that a row's thread runs in the middle of the window or, failing that, nearest to
 * the middle. OG_NONE if the thread is idle throughout the window. */
uint32_t og_node_in_lane(const og_lanes *lanes, uint32_t row, og_time_window window);
