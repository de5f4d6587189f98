/* Which constructs and functions stop scaling first. */
#pragma once

#include "analysis/scaling/series.h"

typedef struct {
    const og_series_row *row;
    /* By how much its time in the largest size is longer than perfect scaling would make it. */
    uint64_t lost_ns;
    uint64_t last_ns;
    /* The largest size up to which each step has helped: twice the cores must make it 1.41 times as
     * fast or, in weak scaling, no more than 1.41 times as slow. 0 for a call, or if there is no
     * step to judge. */
    uint64_t scales_to;
} og_ranked_row;

typedef OG_ARRAY(og_ranked_row) og_ranking;

/* The greatest loss first. The caller frees the items. */
og_ranking og_rank_constructs(const og_series *series);
/* Only those with enough samples in some run. */
og_ranking og_rank_functions(const og_series *series);

/* A row's time, as tables and plots show it. */
static inline uint64_t og_time_of_row(const og_size *size, const og_series_row *row)
{
    return og_median_of(size, row, OG_TIME_NS) + og_median_of(size, row, OG_RUNTIME_NS);
}
