/* The steps of MPI operations in an excerpt. Each operation that is kept says how many of its
 * channel are left out before it, so it is matched as in the whole trace. */
#pragma once

#include "import/excerpt/excerpt.h"
#include "import/records/mpi.h"

typedef struct {
    uint64_t order; /* among all steps of the thread */
    og_mpi_step step;
    og_envelope envelope;
    uint64_t length, skipped;
    size_t rest, rest_bytes; /* what follows the length, among the filter's `rests` */
    uint64_t call;           /* counts the kept calls from 1; 0 if the step's call is left out */
} og_kept_step;

/* A receive or a collective. Its channel is known only at its end, and its turn is that of its
 * start.
 */
typedef struct {
    uint64_t order, time, request; /* of its start */
    uint64_t channel;
    uint32_t kept_end; /* its last step, or OG_NONE */
    bool is_open, is_start_kept, is_cancelled;
} og_queued_operation;

/* For one thread. Starts zeroed, but for `excerpt`. */
typedef struct {
    og_excerpt *excerpt;
    OG_ARRAY(og_membership) communicators;
    og_bytes calls; /* whether each is kept, from `next_call` on; their steps come later */
    size_t next_call;
    uint64_t kept_calls, order;
    bool is_in_kept_call;
    og_mpi_step step;

    OG_ARRAY(og_queued_operation) queue; /* in the order of their starts, from `first_queued` on */
    size_t first_queued;
    og_id_map request_numbers;
    OG_ARRAY(size_t) requests; /* by those numbers: where in the queue each was last */
    og_id_map channel_numbers;
    OG_ARRAY(uint64_t) skipped; /* by those numbers */
    OG_ARRAY(og_kept_step) kept;
    og_bytes rests;
} og_step_filter;

/* Takes the payload of an OG_MPI_STEPS. Each call with steps must be in `calls` by then. */
void og_filter_steps(og_step_filter *self, const uint8_t *at, size_t bytes);
/* Returns the thread's log, for the caller to free, and makes the filter ready for the next thread.
 */
og_bytes og_finish_steps(og_step_filter *self);
