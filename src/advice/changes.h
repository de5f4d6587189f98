/* What has changed from one run to another. Index 0 is the old, and 1 the new. */
#pragma once

#include "advice/advice.h"

/* A row of a table. Its name is NULL if that run has no such row. */
typedef struct {
    const char *name;
    uint64_t count, work_ns, span_ns;
} og_figures;

typedef struct {
    og_figures sides[2];
    uint32_t index; /* keeps the order stable */
} og_row_change;

typedef OG_ARRAY(og_row_change) og_row_changes;

/* A side is NULL if that run lacks the finding. */
typedef struct {
    const og_finding *sides[2];
} og_finding_change;

/* It borrows from the stats and the advice. Rows with a changed count come first, and then those
 * whose work has changed most. */
typedef struct {
    og_row_changes constructs, regions;
    OG_ARRAY(og_finding_change) findings;
    og_strings names; /* of the rows that stand for several callers */
} og_changes;

og_changes og_changes_between(const og_stats *const stats[2], const og_advice *const advice[2]);
void og_changes_free(og_changes *changes);
