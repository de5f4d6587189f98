/* Counts the operations that a pause leaves out. MPI matches by order, so a recorded operation
 * finds its partner only by how many have gone before it on its channel. */
#pragma once

#include "record/mpi/call.h"

/* The sends or the receives of one peer and tag, or the collectives of one communicator. */
typedef uint64_t og_channel;

/* `kind` is that of the operation's entry. The `tag` of a collective is its operation. */
og_channel og_channel_of(og_entry_kind kind, uint32_t comm, uint32_t peer, uint32_t tag);
void og_skip_operation(og_channel channel);
uint64_t og_count_skipped(og_channel channel);

/* Just before the entry of a message or a collective. */
static inline void og_write_skipped(const og_mpi_call *call, uint64_t count)
{
    if (count)
        OG_WRITE_OPERATION(call, OG_ENTRY_SKIPPED_OPERATIONS, count);
}
