/* When and where the tasks ran. The graph must have been loaded with `keeps_times`. */
#pragma once

#include "graph/graph.h"

/* A stretch in which a task had a thread. Its times are from the start of the run. */
typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t timeline;
    uint32_t phase;      /* the name of one that the task itself has begun, or OG_NONE */
    const og_step *wait; /* NULL while it works */
} og_slice;

uint64_t og_ns_into_run(const og_graph *graph, uint64_t time);
void og_each_slice(const og_graph *graph, const og_task *task,
                   void (*take)(void *data, const og_task *task, const og_slice *slice),
                   void *data);

typedef struct {
    og_moment created, started, ended;
} og_life;

/* By task. The caller frees it. */
og_life *og_lives_of(const og_graph *graph);

enum {
    OG_BUCKETS = 240,
    OG_MAX_LANES = 48
};

/* The run in equal buckets of time. Each figure is a mean over its bucket. */
typedef struct {
    double running[OG_BUCKETS], ready[OG_BUCKETS];
    size_t lanes, threads_per_lane;
    double working[OG_MAX_LANES][OG_BUCKETS], waiting[OG_MAX_LANES][OG_BUCKETS];
} og_activity;

/* The caller frees it. */
og_activity *og_activity_of(const og_graph *graph);
