/* How much data a member of a collective sends and receives, and from whom. */
#pragma once

#include "record/mpi/call.h"

typedef struct {
    uint32_t first, count;
} og_rank_range;

typedef struct {
    uint64_t sent, received; /* in bytes, to and from all members together */
    /* If this is false, the operation and its root tell whom the member needs. */
    bool has_sources;
    uint32_t range_count;
    og_rank_range *sources; /* the owner frees them */
} og_data_flow;

/* For a collective in which no member needs another. */
#define OG_NEEDS_NOBODY ((og_data_flow){.has_sources = true})

/* For a call with the role OG_IS_COLLECTIVE, which has succeeded. */
og_data_flow og_read_data_flow(const og_mpi_call *call);
/* Just before the collective's own entry. */
void og_write_data_flow(const og_mpi_call *call, const og_data_flow *flow);
