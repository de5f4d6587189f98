/* Reads the arguments of a call of an MPI that the recorder knows. */
#pragma once

#include "record/mpi/call.h"
#include "record/mpi/interface.h"

#include <otf2/OTF2_Events.h>

/* Every send begins with the buffer, count, type, peer and tag, and so does MPI_Irecv. Their
 * communicator is next, but for that of MPI_Sendrecv. */
enum {
    OG_PEER_POSITION = 3,
    OG_TAG_POSITION,
    OG_COMM_POSITION
};

static inline int og_int_at(const og_mpi_call *call, size_t position)
{
    return (int)call->words[position];
}

/* A count, which the variants of calls that end in _c take as an MPI_Count. */
static inline uint64_t og_count_at(const og_mpi_call *call, size_t position)
{
    return call->signature->has_large_counts ? call->words[position]
                                             : (uint64_t)og_int_at(call, position);
}

/* The type of no elements may be invalid, and is left alone. */
static inline uint64_t og_bytes_of(uint64_t count, og_handle type)
{
    int64_t size = 0;
    if (count)
        OG_PMPI(Type_size_x)(type, &size);
    return count * (uint64_t)size;
}

static inline og_handle og_handle_at(const og_mpi_call *call, size_t position)
{
    return og_handle_in(call->words[position]);
}

/* The handle that an argument points to. */
static inline og_handle og_handle_behind(const og_mpi_call *call, size_t position)
{
    return og_load_handle((const void *)call->words[position], 0);
}

/* These two are for a receive, as the journal has them. */
static inline uint32_t og_source_at(const og_mpi_call *call, size_t position)
{
    const int source = og_int_at(call, position);
    return source == og_abi.any_source ? OG_WILDCARD : (uint32_t)source;
}

static inline uint32_t og_tag_at(const og_mpi_call *call, size_t position)
{
    const int tag = og_int_at(call, position);
    return tag == og_abi.any_tag ? OG_WILDCARD : (uint32_t)tag;
}

/* As OTF2 has it. Among neighbours, each pair has its own amount of data, which is mostly none. */
static inline uint32_t og_operation_of(const og_mpi_call *call)
{
    return call->signature->is_among_neighbours ? OTF2_COLLECTIVE_OP_ALLTOALLV
                                                : call->signature->operation;
}

/* As OTF2 has it. */
static inline uint32_t og_root_of(const og_mpi_call *call)
{
    if (!call->signature->has_root)
        return OTF2_COLLECTIVE_ROOT_NONE;
    const int given = og_int_at(call, call->signature->comm - 1U);
    if (given == og_abi.root)
        return OTF2_COLLECTIVE_ROOT_SELF;
    return given == og_abi.proc_null ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : (uint32_t)given;
}
