/* What the recorder itself asks of the MPI that it is built for. */
#pragma once

#include "record/core/process.h"
#include "record/mpi/library.h"

#include <errno.h>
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

/* Like calloc, but a failure ends the recording. */
static inline void *og_mpi_alloc(size_t count, size_t size)
{
    void *memory = calloc(count + !count, size);
    if (!memory)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return memory;
}
