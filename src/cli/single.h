/* Commands that work on one or two traces, in a worker. */
#pragma once

#include "cli/inputs.h"
#include "format/verdict.h"

/* Finds one trace for each operand, and runs `work` on them in a worker. What it writes to `text`
 * goes to standard error. */
og_exit og_run_on_traces(og_operands operands, const char *if_many, bool prints_as_it_goes,
                         size_t cores,
                         og_exit (*work)(void *data, const og_source *sources, og_writer *text),
                         void *data);

typedef struct {
    og_graph graph;
    og_diagnosis own_diagnosis;
    const og_diagnosis *diagnosis;
} og_loaded;

/* Writes the trace's faults to `text`. Returns whether there is a graph; free it either way. */
bool og_load_or_refuse(og_loaded *trace, const og_source *source, bool recovers, bool shows_notes,
                       og_writer *text);
void og_loaded_free(og_loaded *trace);
/* Says why a trace gives no graph. */
og_exit og_refuse_trace(const char *name, const og_diagnosis *diagnosis, bool shows_notes,
                        og_writer *text);
/* Flushes a report on standard output, and says so in `text` if that fails. */
OG_MUST_CHECK bool og_finish_output(og_writer *out, og_writer *text);
