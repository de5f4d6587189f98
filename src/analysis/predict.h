/* What more cores would give. */
#pragma once

#include "analysis/weights.h"

typedef struct {
    uint64_t cores, time_ns;
    double speedup;
} og_prediction;

typedef OG_ARRAY(og_prediction) og_predictions;

/* The times of a greedy scheduler, with that many cores for each process. It works in threads. */
og_predictions og_predict(const og_weights *weights, const uint64_t *cores, size_t core_count);
