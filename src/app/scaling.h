/* Turns a series of runs into the answer of scale. */
#pragma once

#include "app/run.h"
#include "format/scaling/scaling_output.h"

/* The series must have passed og_compare_runs, and `largest` is the median run of its largest size.
 * The answer borrows both. `source_folder` may be NULL. */
og_scaling og_analyse_series(const og_series *series, const og_run *largest,
                             const char *source_folder);
void og_scaling_free(og_scaling *scaling);
