/* Analyses a run. stats, diff, the report and the library all get their figures from here. */
#pragma once

#include "app/run.h"
#include "format/stats/stats_output.h"

/* All that it points to is borrowed. */
typedef struct {
    const uint64_t *cores; /* to predict for; with none, there is no advice */
    size_t core_count;
    uint64_t threads;    /* of each process, that the findings are for; or OG_TRACED_THREADS */
    og_strings what_ifs; /* NAME=FACTOR or NAME=remove */
    const char *source_folder;      /* or NULL */
    const og_critical_paths *paths; /* of the run as traced, if the caller has them; or NULL */
    const struct og_growth *growth; /* since a run on fewer cores, or NULL */
} og_analysis_options;

/* What stats has if no option is given. */
og_analysis_options og_default_analysis_options(void);

/* The run must have been built with `divides_thread_time`. Returns NULL or, if a
 * what-if names nothing or cannot be worked out, a message for the caller to free; the analysis is
 * then NULL. */
OG_MUST_CHECK char *og_analyse(og_analysis **analysis, const og_run *run, const char *name,
                               const og_analysis_options *options);
/* The analysis of what a view selects from a run, which may be all of it. */
typedef struct {
    og_analysis *analysis;
    og_run part; /* zeroed if nothing is left out */
} og_selected_analysis;

/* `options` has no what-ifs. Its `paths` are those of the whole run. */
void og_analyse_selected(og_selected_analysis *into, const og_run *run, const char *name,
                         const og_selection *selection, og_analysis_options options);
void og_selected_analysis_free(og_selected_analysis *selected);
/* Accepts NULL. */
void og_analysis_free(og_analysis *analysis);
/* Returns NULL or, if nothing runs in the run's focus, a message for the caller to free. */
OG_MUST_CHECK char *og_check_focus(const og_run *run);
