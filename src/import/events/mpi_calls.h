/* What the name of an MPI call says that its events do not. */
#pragma once

#include "import/producer.h"

enum {
    OG_IS_MPI_CALL = 1,
    OG_SETS_UP = 2, /* as MPI_Init and MPI_Finalize do, which order nothing */
    OG_PROBES = 4,
    OG_SENDS_SYNCHRONOUSLY = 8,
    OG_NEEDS_EVENT = 16,   /* it waits for other ranks, so without an event it lacks its edges */
    OG_MAKES_NO_EDGE = 32, /* it waits for other ranks, and no event can say for which */
    OG_POLLS = 64,
    OG_ONLY_SYNCHRONISES = 128,
};

bool og_is_mpi_call(const og_archive *archive, const og_region *region);
/* The flags above; 0 for a region that is no MPI call. */
uint8_t og_traits_of_mpi_call(const og_archive *archive, const og_region *region);
