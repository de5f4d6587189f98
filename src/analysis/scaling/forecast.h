/* The time on more cores than were measured. The largest run is simulated again, with each part as
 * long as its trend over the sizes says. */
#pragma once

#include "analysis/scaling/series.h"
#include "analysis/scaling/trend.h"

typedef struct {
    uint64_t cores;
    uint64_t ns[OG_OUTLOOK_COUNT];
    uint64_t set_up_ns[OG_OUTLOOK_COUNT]; /* the part of each that MPI takes to start and end */
    double speedups[OG_OUTLOOK_COUNT];
    /* By row of the series' constructs: its time, or 0 if that cannot be told. Only beyond the
     * measured sizes. */
    uint64_t *construct_ns[OG_OUTLOOK_COUNT];
} og_forecast;

typedef OG_ARRAY(og_forecast) og_forecasts;

/* For each power of two from the smallest size to 16 times the largest, and at least to 64. `dag`
 * is that of the largest size's median run. */
og_forecasts og_forecast_series(const og_series *series, const og_dag *dag);
void og_forecasts_free(og_forecasts *forecasts);
