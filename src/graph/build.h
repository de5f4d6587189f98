/* From the model of a run to its DAG. */
#pragma once

#include "diagnostics/diagnosis.h"
#include "graph/timeline.h"

/* Zeroed, it asks for the plain graph. */
typedef struct {
    og_times_kept times; /* none, with a focus */
    bool divides_thread_time;
    og_focus focus;
} og_build_request;

/* Uses up the model, which must have been checked. Links that lie on a cycle are reported and left
 * out. `timeline` stays empty if no times are kept. Where it is beyond analysers, the diagnosis
 * says so. */
void og_build_dag(og_dag *dag, og_timeline *timeline, const og_build_request *request,
                  og_model *model, og_diagnosis *diagnosis);
