/* What the whole graph says about a program's speed. */
#pragma once

#include "graph/graph.h"

/* Marks the nodes and edges of each initial task's longest path. */
void og_mark_critical_path(og_graph *graph);

/* Tasks of one construct or one phase; initial and implicit tasks make a row each. */
typedef struct {
    char *name;
    bool is_explicit;
    uint64_t count, work_ns;
    uint64_t span_ns; /* the part of the critical path that is theirs */
    uint64_t min_ns, median_ns, p95_ns, max_ns;
} og_row;

typedef OG_ARRAY(og_row) og_rows;

/* A node on the critical path, as far as the path stays in it. */
typedef struct {
    uint32_t node;
    uint64_t start_ns, length_ns;
} og_leg;

typedef struct {
    char *name; /* as --what-if takes it */
    uint64_t span_ns, gain_ns;
} og_gain;

typedef enum {
    OG_SHORT_TASKS,
    OG_SERIAL_STRETCH,
    OG_CREATION_LOOP,
    OG_STRAGGLER,
    OG_SYMPTOM_KIND_COUNT,
} og_symptom_kind;

typedef struct {
    og_symptom_kind kind;
    char *name;     /* of a construct or a task */
    uint64_t count; /* tasks, stretches, tasks created, or waits */
    uint64_t ns;    /* the median length of short tasks; else the part of the span */
} og_symptom;

typedef struct {
    uint64_t tasks, work_ns, span_ns;
} og_process_stats;

typedef struct {
    uint64_t cores, time_ns;
    double speedup;
} og_prediction;

typedef struct {
    uint64_t tasks, taskwaits, taskgroups, barriers, regions, depth;
    uint64_t work_ns, span_ns; /* the span is that of the longest process */
    uint32_t longest_process;
    OG_ARRAY(og_process_stats) processes;
    OG_ARRAY(og_leg) path;
    og_rows constructs, phases; /* the most work first */
    /* By task: its own work, its depth, and its row among the constructs. */
    uint64_t *task_work_ns;
    uint32_t *task_depth, *task_row;
    /* Kept for og_advise. */
    struct og_timing *timing;
    /* These three only from og_advise. */
    OG_ARRAY(og_gain) gains;
    OG_ARRAY(og_symptom) symptoms;
    OG_ARRAY(og_prediction) predictions;
} og_stats;

/* Also marks the critical path. */
og_stats og_measure(og_graph *graph);
/* Says what to change, and predicts the time on each number of cores. The graph must be as it was
 * measured. */
void og_advise(og_stats *stats, const uint64_t *cores, size_t core_count);
void og_stats_free(og_stats *stats);
/* The row among the constructs that a node's work counts for. */
uint32_t og_row_of(const og_stats *stats, const og_graph *graph, const og_node *node);

static inline double og_ratio(uint64_t a, uint64_t b)
{
    return b ? (double)a / (double)b : 0;
}

/* The construct's name, or "task 7" where the producer names none. The caller frees it. */
char *og_name_of_task(const og_graph *graph, const og_task *task);
/* Divides the work of a construct or a task by `factor`. False if nothing has that name. */
OG_MUST_CHECK bool og_speed_up(og_graph *graph, const char *name, double factor);

/* NULL if two graphs have one shape; else where they first differ, for the caller to free. */
char *og_first_difference(const og_graph *old, const og_graph *new);
