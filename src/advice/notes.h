/* The notes after the findings: what time no finding explains, and what the search could not try.
 */
#pragma once

#include "advice/search.h"
#include "analysis/recorder_cost.h"

/* What is left of the run once the findings' changes are made. */
typedef struct {
    uint64_t simulated_ns, idle_ns;
    uint64_t overhead_ns; /* the run's time beyond the simulation, as far as no finding claims it */
    og_recorder_cost recorder;
    /* The barrier of MPI whose removal gains most, of those that are no finding; or NULL. */
    const og_finding *barrier;
    uint64_t barrier_gain_ns;
    bool has_skipped; /* some fixes, since the trace is large */
} og_leftovers;

void og_add_notes(og_findings *found, const og_search *search, const og_leftovers *left);
