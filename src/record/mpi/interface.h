/* What the recorder itself asks of an MPI that it knows. */
#pragma once

#include "record/core/process.h"
#include "record/mpi/abi.h"
#include "record/mpi/library.h"

#include <errno.h>
#include <stdlib.h>

enum {
    OG_MPI_SUCCESS = 0 /* as the standard demands */
};

/* The callbacks of an attribute. Pass their first argument through og_handle_in. */
typedef int og_copy_callback(uintptr_t, int, void *, void *, void *, int *);
typedef int og_delete_callback(uintptr_t, int, void *, void *);

#define FUNCTION(name, ...) typedef int og_pmpi_##name(__VA_ARGS__);
#include "journal/mpi_functions.inc"
FUNCTION(Group_from_session_pset, og_handle, const char *, og_stored_handle *) /* from MPI 4 on */
#undef FUNCTION

/* Finds the function when it is first needed. */
#define OG_PMPI(name)                                                                              \
    ({                                                                                             \
        static og_function _Atomic found;                                                          \
        (og_pmpi_##name *)og_remember_function(&found, "PMPI_" #name);                             \
    })

/* `get` is MPI_Comm_group or one of its kin. The caller frees the group. */
static inline og_handle og_group_of(og_pmpi_Comm_group *get, og_handle owner)
{
    og_stored_handle group = {0};
    get(owner, &group);
    return og_load_handle(&group, 0);
}

static inline void og_free_group(og_handle group)
{
    og_stored_handle stored = og_store_handle(group);
    OG_PMPI(Group_free)(&stored);
}

/* Like calloc, but a failure ends the recording. */
static inline void *og_mpi_alloc(size_t count, size_t size)
{
    void *memory = calloc(count + !count, size);
    if (!memory)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return memory;
}
