#include "record/mpi/awaits.h"

#include "record/mpi/comms.h"

static unsigned thread_flag;

void og_prepare_awaits(const og_mpi_call *call)
{
    int level = og_abi.thread_multiple;
    if (call->signature->role == OG_INITS)
        OG_PMPI(Query_thread)(&level);
    if (level == og_abi.thread_multiple)
        thread_flag = OG_OTHERS_MAY_CALL;
}

static void write_await(const og_mpi_call *call, const og_request *of, unsigned awaited)
{
    if (of->comm != OG_NONE)
        OG_WRITE_OPERATION(call, OG_ENTRY_AWAIT, of->comm, of->id, of->peer, of->tag,
                           awaited | thread_flag |
                               (call->signature->flag ? OG_IS_POLLED | OG_ANY_ONE_SUFFICES : 0));
}

static og_awaited kind_of(const og_request *request)
{
    if (request->may_be_cancelled)
        return OG_AWAITS_UNKNOWN;
    switch (request->kind) {
    case OG_ENTRY_SEND:
        return OG_AWAITS_SEND;
    case OG_ENTRY_SYNCHRONOUS_SEND:
        return OG_AWAITS_SYNCHRONOUS_SEND;
    case OG_ENTRY_RECEIVE:
        return OG_AWAITS_RECEIVE;
    case OG_ENTRY_COLLECTIVE:
        return OG_AWAITS_COLLECTIVE;
    default:
        return OG_AWAITS_UNKNOWN;
    }
}

void og_note_posted(const og_mpi_call *call, const og_request *request)
{
    write_await(call, request, kind_of(request) | OG_IS_ONLY_POSTED);
}

void og_await_requests(const og_mpi_call *call, const og_handle *handles, int count)
{
    const og_mpi_role role = call->signature->role;
    if (role < OG_GETS_STATUS)
        return;
    for (int i = 0; i < count; i++) {
        if (handles[i] == og_abi.request_null)
            continue;
        const og_request request = og_find_request(handles[i]);
        const unsigned any_flag = role == OG_COMPLETES_ALL ? 0 : OG_ANY_ONE_SUFFICES;
        if (request.id || !request.is_persistent)
            write_await(call, &request, kind_of(&request) | any_flag);
        if (request.is_of_sendrecv && request.send.id && !any_flag)
            write_await(call,
                        &(og_request){.comm = request.comm,
                                      request.send.peer,
                                      request.send.tag,
                                      .id = request.send.id},
                        OG_AWAITS_SEND);
    }
}

static uint32_t number_if_valid(og_mpi_call *call, og_handle comm)
{
    if (!og_is_valid_handle(comm))
        return OG_NONE;
    call->comm_number = og_number_comm(call, comm);
    call->comm = comm;
    return call->comm_number;
}

static void await_message(og_mpi_call *call, size_t peer, size_t comm, og_awaited kind)
{
    if (og_int_at(call, peer) != og_abi.proc_null)
        write_await(call,
                    &(og_request){.comm = number_if_valid(call, og_handle_at(call, comm)),
                                  og_source_at(call, peer),
                                  og_tag_at(call, peer + 1)},
                    kind);
}

static void await_collective(const og_mpi_call *call, uint32_t comm, uint32_t operation)
{
    write_await(call, &(og_request){.comm = comm, og_root_of(call), operation},
                OG_AWAITS_COLLECTIVE);
}

void og_await_arguments(og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    if (signature->request)
        return;
    switch (signature->role) {
    case OG_SENDS:
        await_message(call, OG_PEER_POSITION, OG_COMM_POSITION,
                      signature->is_synchronous ? OG_AWAITS_SYNCHRONOUS_SEND : OG_AWAITS_SEND);
        break;
    case OG_SENDS_AND_RECEIVES:
        await_message(call, OG_PEER_POSITION, signature->comm, OG_AWAITS_SEND);
        await_message(call, signature->source, signature->comm, OG_AWAITS_RECEIVE);
        break;
    case OG_RECEIVES:
    case OG_PROBES:
        await_message(call, signature->source, signature->comm, OG_AWAITS_RECEIVE);
        break;
    case OG_IS_COLLECTIVE:
        await_collective(call, number_if_valid(call, og_handle_at(call, signature->comm)),
                         og_operation_of(call));
        break;
    case OG_DUPLICATES_COMM:
    case OG_SPLITS_COMM:
    case OG_MAKES_INTERCOMM:
    case OG_MAKES_WINDOW:
        await_collective(call, number_if_valid(call, og_handle_at(call, signature->comm)),
                         OTF2_COLLECTIVE_OP_CREATE_HANDLE);
        break;
    case OG_FENCES:
        if (og_is_valid_handle(og_handle_at(call, 1)))
            await_collective(call, og_number_window(call, og_handle_at(call, 1)),
                             OTF2_COLLECTIVE_OP_BARRIER);
        break;
    case OG_FINALIZES:
        write_await(call, &(og_request){.comm = number_if_valid(call, og_abi.comm_world)},
                    OG_AWAITS_FINALIZE);
        break;
    default:
        break;
    }
}
