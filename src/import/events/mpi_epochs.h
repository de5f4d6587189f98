/* The epochs of post, start, complete and wait, as messages that carry nothing. MPI_Win_post posts
 * a receive for each origin, MPI_Win_complete sends to each target, and MPI_Win_wait completes the
 * receives. So they are matched, linked and timed as any messages are. */
#pragma once

#include "base/containers/id_map.h"
#include "import/records/mpi.h"

typedef struct {
    uint8_t flags; /* as in og_mpi_step */
    uint32_t peer;
    uint64_t request;
} og_epoch_step;

typedef struct {
    og_indices targets, origins;
} og_open_epochs;

/* Of one thread. Starts zeroed. */
typedef struct {
    og_id_map numbers; /* of the windows */
    OG_ARRAY(og_open_epochs) windows;
    OG_ARRAY(og_epoch_step) steps;
} og_epochs;

/* Takes one peer that an event in `call` names, or OG_NONE. Replaces `epochs->steps` by the steps
 * that follow. Returns false if the call is of no such epoch. */
bool og_take_epoch_event(og_epochs *epochs, const char *call, uint32_t window, uint32_t peer);
void og_epochs_free(og_epochs *epochs);
