/* What to change, and what more cores would give. */
#pragma once

#include "advice/findings.h"
#include "analysis/gains.h"
#include "analysis/profile.h"
#include "analysis/regions.h"
#include "analysis/simulation/predict.h"

/* Starts zeroed. */
typedef struct {
    og_gains gains;
    og_findings findings;
    og_predictions predictions;
    og_region_rows regions;
    og_ranks ranks;
    og_profile profile;
    og_heaviest_table heaviest;
} og_advice;

static inline void og_advice_free(og_advice *advice)
{
    og_gains_free(&advice->gains);
    og_findings_free(&advice->findings);
    og_region_rows_free(&advice->regions);
    og_profile_free(&advice->profile);
    og_heaviest_table_free(&advice->heaviest);
    og_ranks_free(&advice->ranks);
    free(advice->predictions.each.items);
    *advice = (og_advice){0};
}
