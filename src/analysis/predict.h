/* What more cores would give. */
#pragma once

#include "analysis/weights.h"

typedef struct {
    uint64_t cores, time_ns;
    double speedup;
} og_prediction;

typedef OG_ARRAY(og_prediction) og_predictions;

/* The times of a greedy scheduler, with that many cores for each process, and the speed-ups over
 * one core for each. It works in threads. */
og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count);
/* The same with as many cores for each process as it had threads. */
uint64_t og_simulate_traced_threads(const og_weights *weights);

/* Whether the run is of ranks that have no use for a second core. Its predictions then need no
 * simulation, but only the span. */
static inline bool og_has_one_thread_each(const og_store *store)
{
    uint32_t initial_tasks = 0;
    OG_EACH (process, store->processes)
        initial_tasks += process->initial != OG_NONE;
    return (store->has_messages || store->usage.in_mpi_ns) && initial_tasks == og_task_count(store);
}

og_predictions og_predict_for_one_thread_each(uint64_t span_ns, const uint64_t *cores,
                                              size_t core_count);
