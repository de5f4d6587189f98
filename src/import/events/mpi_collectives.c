#include "import/events/mpi_collectives.h"

#include <otf2/OTF2_Events.h>

static uint32_t role_of_operation(uint32_t operation)
{
    switch (operation) {
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return OG_FROM_ROOT;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return OG_TO_ROOT;
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return OG_FROM_LOWER_RANKS;
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE:
    case OTF2_COLLECTIVE_OP_ALLOCATE:
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE:
        return OG_ALL_TO_ALL | OG_MAKES_HANDLE;
    case OTF2_COLLECTIVE_OP_DESTROY_HANDLE:
    case OTF2_COLLECTIVE_OP_DEALLOCATE:
    case OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE:
        return OG_ALL_TO_ALL | OG_FREES_HANDLE;
    default:
        return OG_ALL_TO_ALL;
    }
}

/* These are hardly ever called with no data, unlike a broadcast or an MPI_Alltoallv. */
static bool always_waits(uint32_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_BARRIER || operation == OTF2_COLLECTIVE_OP_ALLREDUCE ||
           operation == OTF2_COLLECTIVE_OP_ALLGATHER || operation == OTF2_COLLECTIVE_OP_ALLTOALL;
}

static bool has_size_for_each_pair(uint32_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_ALLTOALLV || operation == OTF2_COLLECTIVE_OP_ALLTOALLW;
}

/* Tracers differ in which of the two sizes they fill in. So one size of 0 counts alone only where
 * each member has counts of its own. */
static uint32_t role_of_sizes(const og_archive *archive, const og_collective_event *event)
{
    const uint32_t operation = event->operation;
    const bool varies_among_all = has_size_for_each_pair(operation) ||
                                  operation == OTF2_COLLECTIVE_OP_ALLGATHERV ||
                                  operation == OTF2_COLLECTIVE_OP_REDUCE_SCATTER;
    uint32_t role = archive->traits.has_sizes ? OG_HAS_SIZES : 0;
    if (archive->producer->dialect->has_exact_sizes)
        role |= OG_HAS_TOTALS;
    if (!event->sent && (!event->received || operation == OTF2_COLLECTIVE_OP_GATHERV ||
                         (varies_among_all && archive->producer->dialect->has_exact_sizes)))
        role |= OG_GIVES_NOTHING;
    if (!event->received &&
        (!event->sent || operation == OTF2_COLLECTIVE_OP_SCATTERV || varies_among_all))
        role |= OG_GETS_NOTHING;
    if (has_size_for_each_pair(operation) &&
        !(archive->traits.is_recorded && archive->traits.has_sizes))
        role |= OG_MAY_BE_SPARSE | OG_MAY_NOT_WAIT;
    if (!archive->traits.has_sizes && !always_waits(operation))
        role |= OG_MAY_NOT_WAIT;
    return role;
}

uint32_t og_role_in_collective(const og_archive *archive, const og_membership *own,
                               const og_collective_event *event)
{
    uint32_t role = role_of_operation(event->operation);
    const bool moves_data = !(role & (OG_MAKES_HANDLE | OG_FREES_HANDLE)) &&
                            event->operation != OTF2_COLLECTIVE_OP_BARRIER;
    if (moves_data)
        role |= role_of_sizes(archive, event);
    else if (role & OG_FREES_HANDLE || event->has_sources)
        role |= OG_HAS_SIZES | OG_GIVES_NOTHING | OG_GETS_NOTHING;
    if (moves_data && event->has_sources)
        role |= OG_HAS_SOURCES;
    if (event->is_on_window)
        role |= OG_MAY_NOT_WAIT;
    if (event->root == OTF2_COLLECTIVE_ROOT_SELF || (!own->is_inter && event->root == own->rank))
        role |= OG_IS_ROOT;
    if (event->root == OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        role |= OG_IS_BYSTANDER;
    return role;
}
