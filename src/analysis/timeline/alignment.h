/* Lays the processes' clocks side by side, so that no message arrives before it is sent. This
 * serves only to draw them: no figure depends on it. */
#pragma once

#include "analysis/timeline/slices.h"
#include "graph/edges.h"

/* A time on a thread, from the start of its process. */
typedef struct {
    uint64_t ns;
    uint32_t thread; /* OG_NONE if it is not known */
} og_instant;

typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    uint64_t *starts_ns;   /* by process */
    og_id_map join_points; /* numbers their nodes */
    OG_ARRAY(og_instant) last_arrivals;
} og_alignment;

/* The timeline must have its moments. */
og_alignment og_align(const og_dag *dag, const og_timeline *timeline);
/* When and where an MPI edge leaves. An edge from a join point leaves with the last rank to
 * arrive. */
og_instant og_departure_of(const og_alignment *alignment, const og_edge *edge);
void og_alignment_free(og_alignment *alignment);

static inline og_instant og_instant_of(const og_dag *dag, og_moment moment)
{
    if (moment.thread == OG_NONE)
        return (og_instant){0, OG_NONE};
    return (og_instant){og_ns_into_run(dag, moment), moment.thread};
}

/* From the start of the run. The instant must be known. */
static inline uint64_t og_aligned_ns(const og_alignment *alignment, og_instant instant)
{
    return alignment->starts_ns[alignment->dag->threads.items[instant.thread].process] + instant.ns;
}
