/* From a run and a user's question to all that stats, diff and the report say of it. */
#pragma once

#include "app/measurement.h"
#include "app/run.h"
#include "format/stats/stats_output.h"

/* All that it points to is borrowed. */
typedef struct {
    const uint64_t *cores; /* to predict for; with none, there is no advice */
    size_t core_count;
    uint64_t threads;    /* of each process, that the findings are for; or OG_TRACED_THREADS */
    og_strings what_ifs; /* NAME=FACTOR or NAME=remove */
    const char *source_folder; /* or NULL */
} og_question;

typedef struct {
    og_study study;
    og_measurement *measured;
    og_run changed; /* if a what-if takes out a wait or a dependence */
    og_edits edits;
} og_answer;

/* 0 if it is no NAME=FACTOR. */
double og_factor_in(const char *what_if);
bool og_is_removal(const char *what_if);

/* The run must have its thread time. Returns NULL or, if the focus or a what-if names nothing, a
 * message for the caller to free. Free the answer either way, and do not move it. */
OG_MUST_CHECK char *og_answer_question(og_answer *answer, const og_run *run, const char *name,
                                       const og_question *question);
void og_answer_free(og_answer *answer);

/* For those who have measured the run as it was traced, and have the rest of the advice. */
void og_add_findings(og_advice *advice, const og_stats *stats, const og_run *run);
