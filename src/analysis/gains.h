/* What faster code would do to the span. */
#pragma once

#include "analysis/stats.h"

typedef struct {
    char *name; /* as --what-if takes it */
    uint64_t span_ns, gain_ns;
} og_gain;

typedef OG_ARRAY(og_gain) og_gains;

/* The constructs that would shorten the span most if they took no time. */
og_gains og_rank_gains(const og_stats *stats);
void og_gains_free(og_gains *gains);
