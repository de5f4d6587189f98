/* The MPI that the program has loaded. The recorder links none. */
#pragma once

#include "record/openmp/runtime.h"

typedef enum {
    OG_MPI_IS_A_STUB, /* a dummy MPI, as sequential builds of solvers have */
    OG_MPI_IS_UNKNOWN,
    OG_MPI_IS_KNOWN, /* og_abi describes it */
} og_mpi_kind;

og_mpi_kind og_kind_of_mpi(void);
void og_tell_of_unknown_mpi(void);
void og_note_place_in_world(int rank, int size);
/* What the program would have called without the recorder, or NULL. */
og_function og_find_mpi_function(const char *name);
/* NULL if there is none. */
void *og_find_mpi_object(const char *name);

static inline og_function og_remember_function(og_function _Atomic *known, const char *name)
{
    if (!*known)
        *known = og_find_mpi_function(name);
    return *known;
}
