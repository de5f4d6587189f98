/* The MPI that the program has loaded. The recorder links none. */
#pragma once

#include "record/openmp/runtime.h"

typedef enum {
    OG_MPI_IS_A_STUB, /* a dummy MPI, as sequential builds of solvers have */
    OG_MPI_IS_FOREIGN,
    OG_MPI_IS_OWN, /* the recorder is built against its header */
} og_mpi_kind;

og_mpi_kind og_kind_of_mpi(void);
/* After MPI_Init or MPI_Session_init of a foreign MPI: tells the user and, if there is an
 * MPI_COMM_WORLD, notes the rank and size. */
void og_note_foreign_mpi(bool has_world);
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
