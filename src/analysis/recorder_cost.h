/* The time that the tracer itself has taken from a run. */
#pragma once

#include "diagnostics/facts.h"
#include "graph/dag.h"

/* Of each thread on average, from the number of events. Other tracers take more than ours. */
uint64_t og_estimate_tracer_ns(const og_dag *dag, const og_trace_facts *facts);

/* Zeroed for other tracers, for a part of a run, and where the time is too short to tell. */
typedef struct {
    uint64_t busiest_ns; /* of the thread that lost most */
    uint64_t event_ns;
    bool is_estimated; /* for lack of samples */
} og_recorder_cost;

og_recorder_cost og_cost_of_recorder(const og_dag *dag, const og_trace_facts *facts);

static inline bool og_is_notable_cost(const og_recorder_cost *cost, const og_dag *dag)
{
    return cost->busiest_ns > dag->usage.elapsed_ns / 10;
}
