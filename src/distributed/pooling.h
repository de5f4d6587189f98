/* Merges the diagnoses, or the names, of all analysers. Each analyser ends up with what one reader
 * of the whole run would have. */
#pragma once

#include "base/names.h"
#include "diagnostics/diagnosis.h"
#include "distributed/analysers.h"

/* Replaces `own` by the sum of all analysers' diagnoses, as if each were that of an archive. */
void og_pool_diagnosis(const og_analysers *analysers, og_diagnosis *own);
/* Adds the faults that all analysers have found to `shared`, which is the same on all. Empties
 * `own`. */
void og_add_pooled(const og_analysers *analysers, og_diagnosis *shared, og_diagnosis *own);

/* The new number of each old string and site. The caller frees both arrays. */
typedef struct {
    uint32_t *strings, *sites;
} og_renumbering;

/* Replaces the names by those of all analysers. The old ones are not freed. */
og_renumbering og_pool_names(const og_analysers *analysers, og_names *names);
