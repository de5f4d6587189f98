/* How many tasks run and are ready, and what each thread and stream does, in the course of a run.
 */
#pragma once

#include "analysis/timeline/rows.h"
#include "graph/timeline.h"

enum {
    OG_BUCKETS = 240
};

/* The run in equal buckets of time. Each figure is a mean over its bucket. */
typedef struct {
    double running[OG_BUCKETS], ready[OG_BUCKETS];
    size_t lanes, rows_per_lane;
    og_thread_row first_rows[OG_MAX_LANES];
    uint32_t row_counts[OG_MAX_LANES];
    double working[OG_MAX_LANES][OG_BUCKETS], waiting[OG_MAX_LANES][OG_BUCKETS];
} og_activity;

/* The caller frees it. */
og_activity *og_activity_of(const og_dag *dag, const og_timeline *timeline);
