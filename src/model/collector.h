/* Builds the model of a run from its records, through all the paradigms. */
#pragma once

#include "model/paradigm.h"

/* Returns the sink that fills `model`. `extra` is a paradigm to run after those of the table, or
 * NULL. Free the sink with og_model_sink_free. */
og_record_sink og_model_sink_new(og_model *model, const og_paradigm *extra);
/* Completes and checks the model once all records are in. Every fault that is reported is also
 * repaired, so that the tasks always form a forest whose roots are initial tasks. */
void og_finish_model(const og_record_sink *sink, const og_run_outline *outline,
                     og_diagnosis *diagnosis);
void og_model_sink_free(const og_record_sink *sink);
