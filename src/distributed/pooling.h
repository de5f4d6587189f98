/* Makes one diagnosis, or one set of names, from those of all analysers. Each gets what one would
 * have who had read all ranks in their order. */
#pragma once

#include "base/names.h"
#include "diagnostics/diagnosis.h"
#include "distributed/analysers.h"

/* Each is taken for that of an archive. */
void og_pool_diagnosis(const og_analysers *analysers, og_diagnosis *own);
/* Adds the faults that all have found to the diagnosis that they share, and empties `own`. */
void og_add_pooled(const og_analysers *analysers, og_diagnosis *shared, og_diagnosis *own);

/* The new numbers, by the old. The caller frees them. */
typedef struct {
    uint32_t *strings, *sites;
} og_renumbering;

/* Replaces the names by those of all analysers. The old ones are not freed. */
og_renumbering og_pool_names(const og_analysers *analysers, og_names *names);
