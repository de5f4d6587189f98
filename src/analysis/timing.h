/* When each node can start, given cores without limit. */
#pragma once

#include "analysis/analysis.h"

/* The graph's times, packed for passes over all of it. */
typedef struct og_timing {
    const og_graph *graph;
    og_adjacency out;
    uint64_t *weights; /* by node */
    bool *is_team;
    /* In the order of out.edges: how long after its source's start the target is reached. */
    uint64_t *delays;
} og_timing;

og_timing *og_timing_of(const og_graph *graph);
void og_timing_free(og_timing *timing);
void og_mark_critical_path_with(og_graph *graph, const og_timing *timing);

static inline uint64_t og_weight_of(const og_node *node)
{
    return node->kind == OG_NODE_TEAM ? node->longest_ns : node->work_ns;
}

/* Fills `starts` by node, with the nodes whose `parts` entry is `free_part` taking no time; `parts`
 * may be NULL. Returns the span. */
uint64_t og_find_starts(const og_timing *timing, const uint32_t *parts, uint32_t free_part,
                        uint64_t *starts);

/* The time of a greedy scheduler, with that many cores for each process. */
uint64_t og_simulate(const og_timing *timing, uint64_t cores);

void og_find_symptoms(og_stats *stats, const og_timing *timing, const uint64_t *starts);

/* A team node belongs to the task that starts the team, but its work is that of implicit tasks. */
static inline bool og_is_implicit_work(const og_graph *graph, const og_node *node)
{
    return node->kind == OG_NODE_TEAM || og_task_of(graph, node)->type == OG_TASK_IMPLICIT;
}

void og_tabulate(og_stats *stats, const og_graph *graph);
/* The name of a task's row. The caller frees it. */
char *og_name_of_construct(const og_graph *graph, og_task_type type, uint32_t site);
