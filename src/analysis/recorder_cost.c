#include "analysis/recorder_cost.h"

enum {
    EVENT_NS = 50,
    UNCONTENDED_LOCK_NS = 20,
    /* Beyond this, the time has gone on something that writes no event, as a free lock does. */
    MAX_EVENT_NS = 200,
    MIN_COST_NS = 40000000 /* ten samples */
};

uint64_t og_estimate_tracer_ns(const og_dag *dag, const og_trace_facts *facts)
{
    double ns = (double)facts->events * EVENT_NS;
    OG_EACH (each, dag->uncontended)
        ns += (double)each->count * UNCONTENDED_LOCK_NS;
    return (uint64_t)OG_MIN(ns / (double)OG_MAX(dag->usage.threads, 1U),
                            (double)dag->usage.elapsed_ns);
}

og_recorder_cost og_cost_of_recorder(const og_dag *dag, const og_trace_facts *facts)
{
    if (dag->is_narrowed || !dag->processes.count || !dag->processes.items[0].is_recorded)
        return (og_recorder_cost){0};
    const uint64_t threads = OG_MAX(dag->usage.threads, 1U);
    og_recorder_cost cost = {.is_estimated = !facts->measures_recorder};
    const uint64_t all_ns = cost.is_estimated ? facts->events * EVENT_NS : facts->recorder_ns;
    cost.busiest_ns =
        OG_MIN(OG_MAX(facts->busiest_recorder_ns, all_ns / threads), dag->usage.elapsed_ns);
    cost.event_ns = OG_MIN(all_ns / OG_MAX(facts->events, 1U), (uint64_t)MAX_EVENT_NS);
    return all_ns < MIN_COST_NS ? (og_recorder_cost){0} : cost;
}
