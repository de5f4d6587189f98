/* Graphviz's layout cannot be cancelled, and so runs in a process of its own. */
#pragma once

#include "base/writer.h"

typedef enum {
    OG_DRAWN,
    OG_DRAWING_TOO_SLOW,
    OG_DRAWING_FAILED
} og_draw_status;

typedef struct {
    /* Runs in the child. False on failure. */
    bool (*work)(const void *data, og_writer *out);
    const void *data;
    og_draw_status outcome;
    og_writer result;           /* what the work wrote; the caller finishes it */
    int child, pipe_from_child; /* while it runs */
    bool has_started;
} og_isolated_job;

/* No other thread may be running when either of these is called. A job gets at most `seconds`, 0
 * standing for the usual. */

/* Lets a job run beside the caller, if there may be two threads. It must still be given to the next
 * function. */
void og_start_isolated(og_isolated_job *job, unsigned seconds);
/* Runs them to their ends, as many at once as there may be threads. */
void og_run_isolated(og_isolated_job *jobs, size_t count, unsigned seconds);
