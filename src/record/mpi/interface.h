/* What the recorder itself asks of the MPI that it is built for. */
#pragma once

#include "record/mpi/library.h"

#include <mpi.h>

/* Open MPI's constants are addresses in a library that is not linked. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) ((type)og_find_mpi_object(#name))

/* Finds the function when it is first needed. */
#define OG_PMPI(name)                                                                              \
    ({                                                                                             \
        static og_function _Atomic found;                                                          \
        (__typeof__(&PMPI_##name))og_remember_function(&found, "PMPI_" #name);                     \
    })
