/* A store's weights, critical paths and stats, which refer to each other. */
#pragma once

#include "analysis/stats.h"

typedef struct {
    og_weights weights;
    og_critical_paths paths;
    og_stats stats;
} og_measurement;

/* Takes over the weights. */
og_measurement *og_measurement_of(og_weights weights);
void og_measurement_free(og_measurement *measurement);
