/* The extremes, median and 95th percentile of numbers that may be spread over several analysers. */
#pragma once

#include "distributed/analysers.h"

typedef struct {
    uint64_t *own; /* this analyser's numbers, which the search reorders */
    size_t own_count;
    /* Of all analysers' numbers, by nearest rank. They stay 0 if there are none. */
    uint64_t count, min, median, p95, max;
} og_sample;

void og_find_quantiles(const og_analysers *analysers, og_sample *samples, size_t count);
