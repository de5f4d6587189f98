/* What more cores would give. */
#pragma once

#include "analysis/simulation/simulation.h"

typedef struct {
    uint64_t cores, time_ns;
    double speedup;
} og_prediction;

typedef struct {
    OG_ARRAY(og_prediction) each;
    uint64_t on_traced_threads_ns;     /* with the preempted time */
    uint64_t unpreempted_ns;           /* the same without it, or 0 if that is not worked out */
    bool divides_loops, assumes_loops; /* as in og_packed_dag */
} og_predictions;

/* The times with that many cores (for each rank, in MPI), and the speed-ups over one core. The
 * speed-ups are upper bounds, since they suppose that the work stays the same; they are at least 1
 * and never drop as cores are added. Preempted time is left out. It works in threads. */
og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count);
/* One such time, with the weights as they are; `cores` may be OG_TRACED_THREADS. If an edit has
 * moved a join, more threads may then run together than were traced, and each has a core. `peak` is
 * as for og_simulate, and is left alone where no simulation is needed. */
uint64_t og_predict_time(const og_weights *weights, uint64_t cores, uint64_t *peak);

/* Whether the run's processes are ranks, or hosts of devices, with one thread each. A second core
 * is then of no use, so predictions need only the span and no simulation. */
static inline bool og_has_one_thread_each(const og_dag *dag)
{
    uint32_t initial_tasks = 0;
    OG_EACH (process, dag->processes)
        initial_tasks += process->initial != OG_NONE;
    return (dag->has_messages || dag->usage.in_mpi_ns || dag->device_tasks) &&
           initial_tasks + dag->device_tasks == dag->shard.tasks_in_run;
}

/* Whether the simulation may differ a little from that on one node; see shards.c. */
static inline bool og_is_simulated_in_shards(const og_dag *dag)
{
    return og_is_shard(dag) && dag->processes.count > 1 && !og_has_one_thread_each(dag);
}

og_predictions og_predict_for_one_thread_each(const og_weights *weights, uint64_t span_ns,
                                              const uint64_t *cores, size_t core_count);
