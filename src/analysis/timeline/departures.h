/* When and where each edge leaves, for the arrows of a timeline. */
#pragma once

#include "analysis/timeline/slices.h"
#include "graph/edges.h"

/* A time on a thread, on the run's axis. */
typedef struct {
    uint64_t ns;
    uint32_t thread; /* OG_NONE if it is not known */
} og_instant;

typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    og_endings endings;
    og_moment *creations;  /* by task of the model */
    og_id_map join_points; /* numbers their nodes */
    OG_ARRAY(og_instant) last_arrivals;
} og_departures;

/* The timeline must have its moments. */
og_departures og_departures_of(const og_dag *dag, const og_timeline *timeline);
void og_departures_free(og_departures *departures);

/* Whether the edge leaves as a task ends, and not in the middle of one. */
bool og_leaves_at_end(const og_dag *dag, const og_edge *edge);
/* For any other edge. One from a join point leaves with the last to arrive there. */
og_instant og_departure_of(const og_departures *departures, const og_edge *edge);

static inline og_instant og_instant_of(const og_dag *dag, og_moment moment)
{
    if (moment.thread == OG_NONE)
        return (og_instant){0, OG_NONE};
    return (og_instant){og_ns_into_run(dag, moment), moment.thread};
}
