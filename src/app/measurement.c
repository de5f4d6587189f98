#include "app/measurement.h"

#include "base/threads.h"

typedef struct {
    og_measurement *result;
    const uint64_t *cores;
    size_t core_count;
} measurer;

static void find_paths_or_count(void *data, size_t job)
{
    og_measurement *self = data;
    if (job == 0)
        self->paths = og_find_critical_paths(&self->weights);
    else
        self->stats = og_count(&self->weights);
}

/* Beside a prediction, a further thread would add to the peak of memory. */
static void measure(og_measurement *self, size_t max_threads)
{
    og_share_work(2, max_threads, find_paths_or_count, self);
    og_add_spans(&self->stats, &self->paths);
}

static void measure_ranks(og_measurement *self)
{
    self->advice.ranks =
        og_measure_ranks(&self->stats, self->advice.predictions.on_traced_threads_ns);
}

static void rank_gains_or_measure_ranks(void *data, size_t job)
{
    og_measurement *self = data;
    if (job == 0)
        self->advice.gains = og_rank_gains(&self->stats);
    else
        measure_ranks(self);
}

static void measure_or_predict(void *data, size_t job)
{
    const measurer *self = data;
    og_measurement *result = self->result;
    if (job == 0) {
        result->advice.predictions = og_predict(result->weights.dag, og_script_of(&result->weights),
                                                self->cores, self->core_count);
        return;
    }
    measure(result, 1);
    result->advice.gains = og_rank_gains(&result->stats);
}

og_measurement *og_measurement_of(og_weights weights, const uint64_t *cores, size_t core_count)
{
    og_measurement *result = og_alloc(1, sizeof *result);
    result->weights = weights;
    /* Analysers take their steps in one order. */
    const size_t threads = weights.dag->part.analysers ? 1 : 2;
    if (!core_count) {
        measure(result, threads);
    } else if (og_has_one_thread_each(weights.dag) || og_lacks_simulation(weights.dag)) {
        measure(result, threads);
        if (!og_lacks_simulation(weights.dag))
            result->advice.predictions =
                og_predict_for_one_thread_each(result->stats.span_ns, cores, core_count);
        og_share_work(2, threads, rank_gains_or_measure_ranks, result);
    } else {
        og_share_work(2, 2, measure_or_predict, &(measurer){result, cores, core_count});
        measure_ranks(result);
    }
    result->advice.regions = og_tabulate_regions(&result->stats);
    return result;
}

void og_measurement_free(og_measurement *measurement)
{
    og_advice_free(&measurement->advice);
    og_stats_free(&measurement->stats);
    og_critical_paths_free(&measurement->paths);
    og_weights_free(&measurement->weights);
    free(measurement);
}
