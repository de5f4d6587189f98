/* From the draft of a run to its store. */
#pragma once

#include "base/diagnosis.h"
#include "store/timeline.h"

/* Zeroed, it asks for the plain graph. */
typedef struct {
    og_times_kept times; /* none, with a focus */
    bool divides_thread_time;
    og_focus focus;
} og_build_request;

/* Uses up the draft, which must have been checked. Links that lie on a cycle are reported and left
 * out. `timeline` stays empty if no times are kept. Where it is beyond analysers, the diagnosis
 * says so. */
void og_build_store(og_store *store, og_timeline *timeline, const og_build_request *request,
                    og_draft *draft, og_diagnosis *diagnosis);
