/* From the draft of a run to its store. */
#pragma once

#include "base/diagnosis.h"
#include "store/timeline.h"

/* Uses up the draft, which must have been checked. Links that lie on a cycle are reported and left
 * out. `timeline` stays empty if no times are kept. */
void og_build_store(og_store *store, og_timeline *timeline, og_times_kept kept, og_draft *draft,
                    og_diagnosis *diagnosis);
