/* Whom the calls of a passive epoch need: the holder of a window's lock, or the target itself. */
#pragma once

#include "import/records/mpi.h"
#include "model/mpi/waits/needs.h"

typedef struct {
    og_window_access what;
    uint64_t start, end; /* of the call, in ticks */
    og_partner_call call;
} og_timed_access;

typedef OG_ARRAY(og_timed_access) og_timed_accesses;

/* Adds up to two needs for each call, and frees the accesses. All shards call it. */
void og_add_needs_of_accesses(og_needs *needs, const og_model *model, og_timed_accesses *accesses);
