/* The binary interface of the MPI that the program has loaded. The recorder includes no mpi.h: it
 * reads handles, statuses and constants by this description, so one build serves every MPI. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
#define NUMBER(name, ...) int name;
#define WORD(name, ...) uintptr_t name;
#include "journal/mpi_abi.inc"
#undef NUMBER
#undef WORD
} og_mpi_abi;

/* Valid once og_kind_of_mpi has returned OG_MPI_IS_KNOWN. */
extern og_mpi_abi og_abi;

/* Sets og_abi. False if the MPI is neither built in nor added. Needs the recorder's stack. */
bool og_find_abi(void);

/* A communicator, window, group, datatype, request or session. Some MPIs have pointers for them,
 * and others an int, which is extended here as a call would extend it. */
typedef uintptr_t og_handle;
/* A handle as it lies in memory, where MPI reads or writes it. */
typedef union {
    int narrow;
    og_handle wide;
} og_stored_handle;
typedef struct og_mpi_status og_mpi_status;

static inline bool og_has_narrow_handles(void)
{
    return og_abi.handle_bytes == sizeof(int);
}

/* The upper half of an int's register may hold anything. */
static inline og_handle og_handle_in(uintptr_t word)
{
    return og_has_narrow_handles() ? (og_handle)(int)word : word;
}

static inline og_handle og_load_handle(const void *array, int index)
{
    return og_has_narrow_handles() ? (og_handle)((const int *)array)[index]
                                   : ((const og_handle *)array)[index];
}

static inline og_stored_handle og_store_handle(og_handle handle)
{
    return og_has_narrow_handles() ? (og_stored_handle){.narrow = (int)handle}
                                   : (og_stored_handle){.wide = handle};
}

static inline const og_mpi_status *og_status_at(const og_mpi_status *array, int index)
{
    return (const og_mpi_status *)((const char *)array + (ptrdiff_t)index * og_abi.status_bytes);
}

/* `offset` is one of those in og_abi. */
static inline int og_field_of(const og_mpi_status *status, int offset)
{
    return *(const int *)((const char *)status + offset);
}
