#include "record/mpi/parts.h"

#include "record/mpi/arguments.h"
#include "record/mpi/comms.h"

og_request og_partitioned_request(const og_mpi_call *call)
{
    enum {
        PARTITIONS = 1,
        COUNT,
        TYPE,
        PEER,
        TAG
    };
    const bool is_send = call->signature->role == OG_SENDS_PARTS;
    og_request made = {is_send ? OG_ENTRY_SEND : OG_ENTRY_RECEIVE, OG_NONE,
                       (uint32_t)og_int_at(call, PEER), (uint32_t)og_int_at(call, TAG),
                       .is_partitioned = true};
    if (og_int_at(call, PEER) == og_abi.proc_null)
        return made;
    made.comm = og_number_partitioned(call, og_handle_at(call, call->signature->comm), is_send,
                                      made.peer, made.tag);
    made.part_bytes = og_bytes_of(call->words[COUNT], og_handle_at(call, TYPE));
    made.bytes = made.part_bytes * (uint64_t)og_int_at(call, PARTITIONS);
    return made;
}

static void write_bytes(const og_mpi_call *call, const og_request *of, uint64_t offset,
                        uint64_t bytes)
{
    if (of->id && of->is_partitioned && !call->is_skipped)
        OG_WRITE_OPERATION(call, OG_ENTRY_PART, of->comm, of->id,
                           2 * of->rounds + (of->kind == OG_ENTRY_RECEIVE), offset, bytes);
}

static void write_parts(const og_mpi_call *call, const og_request *of, int first, int last)
{
    write_bytes(call, of, (uint64_t)first * of->part_bytes,
                ((uint64_t)last - (uint64_t)first + 1) * of->part_bytes);
}

void og_write_all_parts(const og_mpi_call *call, const og_request *of)
{
    write_bytes(call, of, 0, of->bytes);
}

/* Once the last part is ready, another thread may complete the request. So it is looked up first.
 */
int og_record_parts(og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    const og_request of = og_find_request(og_handle_at(call, signature->request));
    const int error = og_make_mpi_call(call);
    if (error || og_is_failed_poll(call))
        return error;
    if (signature->role == OG_TESTS_PART)
        write_parts(call, &of, og_int_at(call, 1), og_int_at(call, 1));
    else if (signature->role == OG_READIES_PARTS)
        write_parts(call, &of, og_int_at(call, 0), og_int_at(call, signature->request - 1U));
    const int *listed = (const int *)call->words[1];
    for (int i = 0; signature->role == OG_READIES_LISTED_PARTS && i < og_int_at(call, 0); i++)
        write_parts(call, &of, listed[i], listed[i]);
    return error;
}
