/* A DAG's weights, critical paths, stats and advice, which refer to each other. */
#pragma once

#include "advice/advice.h"

typedef struct {
    og_weights weights;
    og_critical_paths paths;
    og_stats stats;
    og_advice advice;
} og_measurement;

/* Takes over the weights. It has advice only if there are cores to predict for, and no findings. */
og_measurement *og_measurement_of(og_weights weights, const uint64_t *cores, size_t core_count);
void og_measurement_free(og_measurement *measurement);
