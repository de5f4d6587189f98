/* What to change, and what more cores would give. */
#pragma once

#include "analysis/predict.h"
#include "analysis/ranks.h"

typedef struct {
    char *name; /* as --what-if takes it */
    uint64_t span_ns, gain_ns;
} og_gain;

typedef OG_ARRAY(og_gain) og_gains;

typedef enum {
    OG_SHORT_TASKS,
    OG_SERIAL_STRETCH,
    OG_CREATION_LOOP,
    OG_STRAGGLER,
    OG_FINDING_KIND_COUNT,
} og_finding_kind;

typedef struct {
    og_finding_kind kind;
    char *name;     /* of a construct or a task */
    uint64_t count; /* tasks, stretches, tasks created, or waits */
    uint64_t ns;    /* the median length of short tasks; else the share of the span */
} og_finding;

typedef OG_ARRAY(og_finding) og_findings;

typedef struct {
    og_gains gains;
    og_findings findings;
    og_predictions predictions;
    og_ranks ranks; /* only of the run as it was traced */
} og_advice;

void og_advice_free(og_advice *advice);

/* The constructs that would shorten the span most if they took no time. */
og_gains og_rank_gains(const og_stats *stats);
og_findings og_list_findings(const og_stats *stats);
