/* Graphviz's layout cannot be cancelled, and so runs in a process of its own. */
#pragma once

#include "base/writer.h"

typedef enum {
    OG_DRAWN,
    OG_DRAWING_TOO_SLOW,
    OG_DRAWING_FAILED
} og_drawing;

typedef struct {
    /* Runs in the child. False on failure. */
    bool (*work)(const void *data, og_writer *out);
    const void *data;
    og_drawing outcome;
    og_writer result; /* what the work wrote; the caller finishes it */
} og_isolated_job;

/* Gives each job at most `seconds`, 0 standing for the usual, and runs as many at once as there may
 * be threads. No other thread may be running. */
void og_run_isolated(og_isolated_job *jobs, size_t count, unsigned seconds);
