/* A graph whose nodes are clocks, and whose edges are the hulls of the messages between them.
 *
 * An edge bounds one clock by another: when the sender's reads x, the receiver's reads at most
 * hull(x). Such bounds compose along paths, so a search for shortest paths gives the most that each
 * clock can read at one moment. The same search in the mirrored graph gives the least. */
#pragma once

#include "base/memory.h"

/* As og_delay, in nanoseconds from the first start on each clock. */
typedef struct {
    double sent, received, waited;
} og_timing;

typedef struct {
    uint32_t from, to;
    og_range timings; /* a lower convex hull */
} og_clock_edge;

/* Starts zeroed, except for the count of clocks. */
typedef struct {
    uint32_t clock_count;
    OG_ARRAY(og_clock_edge) edges; /* sorted by `from`, and then by `to` */
    OG_ARRAY(og_timing) timings;
} og_clock_graph;

#define OG_EACH_TIMING(timing, graph, edge)                                                        \
    for (const og_timing *(timing) = (graph)->timings.items + (edge)->timings.first;               \
         (timing) < (graph)->timings.items + (edge)->timings.end; (timing)++)

/* What is supposed of the clocks. */
typedef struct {
    double max_drift; /* no clock gains more than this share on another */
    double delay_ns;  /* every message takes at least this long; below 0, it allows for errors */
} og_clock_limits;

/* The edge in the opposite direction, or NULL. */
const og_clock_edge *og_edge_back(const og_clock_graph *graph, const og_clock_edge *edge);
/* Numbers the groups of clocks that messages connect in both directions, so that every other edge
 * leads to a later group. Returns the number of each clock's group, for the caller to free. */
uint32_t *og_group_clocks(const og_clock_graph *graph, uint32_t *group_count);
/* A copy with only the edges inside groups. */
og_clock_graph og_within_groups(const og_clock_graph *graph, const uint32_t *groups);
/* A copy in which time runs backwards: every time is negated, and every edge reversed. */
og_clock_graph og_mirror_clocks(const og_clock_graph *graph);
/* A copy in which each clock's times are divided by its rate. */
og_clock_graph og_rescale_clocks(const og_clock_graph *graph, const double *rates);
void og_clock_graph_free(og_clock_graph *graph);

/* Lowers the readings, which are by clock and may be INFINITY, until every edge allows them. False
 * if the messages contradict each other. */
bool og_lower_readings(const og_clock_graph *graph, og_clock_limits limits, double *readings);
