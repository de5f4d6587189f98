/* Loading a run, for the commands that work on one or two traces. */
#pragma once

#include "app/run.h"
#include "cli/inputs.h"
#include "format/verdict.h"

/* The run that one operand names: an archive, or the archives of one recording. */
typedef struct {
    const char *name;
    const og_source *sources;
    size_t count;
} og_input;

/* `input` borrows from `found`, which the caller frees either way. False, after a message, unless
 * the operand stands for exactly one run. `if_many` ends the message for several. */
OG_MUST_CHECK bool og_find_input(const char *operand, const char *if_many, og_sources *found,
                                 og_input *input);

/* Finds one trace for each operand, and runs `work` on them in a worker process. What `work` writes
 * to `text` goes to standard error. `if_many` is as for og_find_input. */
og_exit og_run_on_traces(og_operands operands, const char *if_many, bool prints_as_it_goes,
                         size_t cores,
                         og_exit (*work)(void *data, const og_input *inputs, og_writer *text),
                         void *data);

typedef struct {
    bool recovers, shows_notes;
    og_build_request build;
    bool needs_no_tasks; /* it has something to say of regions and functions too */
    bool takes_excerpt;  /* as in og_load_request */
} og_loading;

/* Writes the trace's faults to `text`. Returns whether there is a graph; free the run either way.
 */
bool og_load_or_refuse(og_run *run, const og_input *input, og_loading loading, og_writer *text);
/* Says why a trace gives no graph. */
og_exit og_refuse_trace(const char *name, const og_diagnosis *diagnosis, bool shows_notes,
                        og_writer *text);
/* Flushes standard output, and says so in `text` if that fails. */
OG_MUST_CHECK bool og_finish_output(og_writer *out, og_writer *text);
