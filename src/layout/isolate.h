/* Runs a job in a child process, with a time limit. Graphviz's layout cannot be cancelled
 * otherwise. */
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

/* These fork, so no other thread may be running. A job gets at most `seconds`, or 30 if that is
 * 0. */

/* Starts a job in the background, unless only one thread is allowed. Either way, the job must be
 * passed to og_run_isolated later. */
void og_start_isolated(og_isolated_job *job, unsigned seconds);
/* Runs the jobs to their ends, as many at once as threads are allowed. */
void og_run_isolated(og_isolated_job *jobs, size_t count, unsigned seconds);
/* For a job whose result is `size` bytes of data: copies them, and frees the result. False, with
 * `into` unchanged, if the job has failed. */
bool og_take_result(og_isolated_job *job, void *into, size_t size);
