#include "record/mpi/epochs.h"

#include "record/mpi/arguments.h"
#include "record/mpi/comms.h"

static void write_group(const og_mpi_call *call, og_handle window, uint32_t number)
{
    int size = 0;
    const og_handle all = og_group_of(OG_PMPI(Win_get_group), window);
    int *ranks = og_ranks_within(og_handle_at(call, 0), all, &size);
    for (int i = 0; i < size; i++)
        OG_WRITE_OPERATION(call, OG_ENTRY_EPOCH, number, OG_OPENS_EPOCH, (uint32_t)ranks[i]);
    free(ranks);
    og_free_group(all);
}

/* A reader pairs active epochs by their order, so none may follow one that is left out. */
static bool is_left_out(const og_mpi_call *call)
{
    static atomic_bool lacks_active_epoch;
    const og_epoch_call what = call->signature->operation;
    if (what != OG_OPENS_EPOCH && what != OG_CLOSES_EPOCH)
        return call->is_skipped;
    if (call->is_skipped)
        lacks_active_epoch = true;
    return lacks_active_epoch;
}

void og_write_epoch(const og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    const og_handle window = og_handle_at(call, signature->comm);
    const uint32_t number = og_number_window(call, window);
    og_epoch_call what = signature->operation;
    if (number == OG_NONE || is_left_out(call) ||
        (signature->has_target && og_int_at(call, signature->source) == og_abi.proc_null))
        return;
    if (what == OG_LOCKS_WINDOW && og_int_at(call, 0) == og_abi.lock_shared)
        what = OG_SHARES_WINDOW;
    if (what == OG_OPENS_EPOCH)
        write_group(call, window, number);
    else
        OG_WRITE_OPERATION(call, OG_ENTRY_EPOCH, number, what,
                           signature->has_target ? (uint32_t)og_int_at(call, signature->source)
                                                 : OG_WILDCARD);
}
