#include "app/measurement.h"

og_measurement *og_measurement_of(og_weights weights)
{
    og_measurement *self = og_alloc(1, sizeof *self);
    self->weights = weights;
    self->paths = og_find_critical_paths(&self->weights);
    self->stats = og_measure(&self->weights, &self->paths);
    return self;
}

void og_measurement_free(og_measurement *measurement)
{
    og_stats_free(&measurement->stats);
    og_critical_paths_free(&measurement->paths);
    og_weights_free(&measurement->weights);
    free(measurement);
}
