/* Which functions have grown or shrunk from one run to another. Index 0 is the old, and 1 the new.
 */
#pragma once

#include "analysis/profile.h"

typedef enum {
    OG_GREW,
    OG_SHRANK,
    OG_STAYED /* or it has changed by less than the samples can tell */
} og_trend;

typedef struct {
    const char *name;
    const char *modules[2]; /* NULL if that run has no time in the function */
    bool needs_module;      /* another function has the same name */
    og_cost own[2], total[2];
    og_trend trend, total_trend; /* of its own time, and of that with its callees */
} og_function_change;

/* By trend, and then the greatest change first: in its own time or, if that has stayed, in its
 * total. It borrows the names. */
typedef OG_ARRAY(og_function_change) og_function_changes;

/* Why the functions of the two runs cannot be compared, or NULL if they can. */
const char *og_why_incomparable(const og_profile *const profiles[2]);
/* The caller frees the items. */
og_function_changes og_compare_functions(const og_profile *const profiles[2],
                                         const og_names *const names[2]);
