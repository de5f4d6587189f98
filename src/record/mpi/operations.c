/* Records a call's operations, which are read from its arguments once it has succeeded. So MPI's
 * own checks see a wrong argument first. */
#include "journal/added_mpis.h"
#include "record/mpi/awaits.h"
#include "record/mpi/comms.h"
#include "record/mpi/epochs.h"
#include "record/mpi/parts.h"
#include "record/mpi/polls.h"

enum {
    /* What fits on the stack. */
    FEW_REQUESTS = 32,
    FEW_STATUS_BYTES = 1024
};

static uint32_t number_comm_at(const og_mpi_call *call, size_t position)
{
    return og_number_comm(call, og_handle_at(call, position));
}

static og_channel channel_of(const og_request *operation)
{
    return og_channel_of(operation->kind, operation->comm, operation->peer, operation->tag);
}

/* A receive is counted only when it is complete, since a wildcard leaves its channel open. */
static void write_start(const og_mpi_call *call, const og_request *of)
{
    if (of->is_skipped) {
        if (of->kind != OG_ENTRY_RECEIVE)
            og_skip_operation(channel_of(of));
    } else if (of->kind == OG_ENTRY_SEND || of->kind == OG_ENTRY_SYNCHRONOUS_SEND) {
        og_write_skipped(call, og_count_skipped(channel_of(of)));
        OG_WRITE_OPERATION(call, of->kind, of->comm, of->id, of->peer, of->tag, of->bytes);
    } else if (of->id) {
        og_note_posted(call, of);
        OG_WRITE_OPERATION(
            call, of->kind == OG_ENTRY_RECEIVE ? OG_ENTRY_POST_RECEIVE : OG_ENTRY_POST_COLLECTIVE,
            of->id);
    }
}

void og_post_earlier_receives(const og_mpi_call *call)
{
    for (og_request each; og_has_windows && (each = og_take_skipped_receive()).id;)
        write_start(call, &each);
}

static void write_receive(const og_mpi_call *call, const og_request *of,
                          const og_mpi_status *status)
{
    og_request got = *of;
    const bool has_status =
        !of->is_partitioned && (!of->is_of_sendrecv || og_abi.has_status_of_sendrecv);
    if (has_status) {
        if (og_field_of(status, og_abi.offset_of_source) == og_abi.proc_null)
            return;
        got.peer = (uint32_t)og_field_of(status, og_abi.offset_of_source);
        got.tag = (uint32_t)og_field_of(status, og_abi.offset_of_tag);
    } else if (got.peer == OG_WILDCARD || got.tag == OG_WILDCARD) {
        return;
    }
    if (of->is_skipped) {
        og_skip_receive(&got);
        return;
    }
    int64_t bytes = (int64_t)(of->is_partitioned ? of->bytes : OTF2_UNDEFINED_UINT64);
    if (has_status)
        OG_PMPI(Get_elements_x)(status, og_abi.byte, &bytes);
    og_write_all_parts(call, of);
    og_write_skipped(call, og_has_windows ? og_count_skipped_receives(&got) : 0);
    OG_WRITE_OPERATION(call, OG_ENTRY_RECEIVE, got.comm, got.id, got.peer, got.tag,
                       (uint64_t)bytes);
}

static void write_collective(const og_mpi_call *call, const og_request *of)
{
    const og_channel channel = og_channel_of(OG_ENTRY_COLLECTIVE, of->comm, of->peer, of->tag);
    if (!of->id && call->is_skipped) {
        og_skip_operation(channel);
        return;
    }
    og_write_data_flow(call, &of->flow);
    og_write_skipped(call, of->id ? of->skipped_before : og_count_skipped(channel));
    OG_WRITE_OPERATION(call, OG_ENTRY_COLLECTIVE, of->comm, of->id, of->peer, of->tag);
}

static void write_end(const og_mpi_call *call, const og_request *of, const og_mpi_status *status)
{
    int is_cancelled = false;
    if (!of->id || (of->is_skipped && of->kind != OG_ENTRY_RECEIVE))
        return;
    if (of->is_of_sendrecv && of->send.id && !call->is_skipped)
        OG_WRITE_OPERATION(call, OG_ENTRY_SEND_END, of->send.id);
    if (of->may_be_cancelled)
        OG_PMPI(Test_cancelled)(status, &is_cancelled);
    if (is_cancelled) {
        if (!of->is_skipped)
            OG_WRITE_OPERATION(call, OG_ENTRY_CANCEL, of->id);
    } else if (of->kind == OG_ENTRY_COLLECTIVE) {
        write_collective(call, of);
    } else if (of->kind == OG_ENTRY_RECEIVE) {
        write_receive(call, of, status);
    } else if (!call->is_skipped) {
        OG_WRITE_OPERATION(call, OG_ENTRY_SEND_END, of->id);
    }
}

static void begin(const og_mpi_call *call, og_request operation)
{
    const og_mpi_signature *signature = call->signature;
    operation.is_persistent = signature->is_persistent;
    operation.is_skipped = call->is_skipped;
    if (operation.comm == OG_NONE) {
        og_release_request(&operation);
    } else if (signature->request) {
        operation = og_add_request(og_handle_behind(call, signature->request), operation);
        if (!signature->is_persistent)
            write_start(call, &operation);
    } else if (operation.kind == OG_ENTRY_COLLECTIVE) {
        write_collective(call, &operation);
        og_release_request(&operation);
    } else {
        write_start(call, &operation);
    }
}

/* These two have no communicator if the peer is MPI_PROC_NULL. */
static og_request read_send(const og_mpi_call *call, size_t comm)
{
    if (og_int_at(call, OG_PEER_POSITION) == og_abi.proc_null)
        return (og_request){.comm = OG_NONE};
    return (og_request){call->signature->is_synchronous ? OG_ENTRY_SYNCHRONOUS_SEND : OG_ENTRY_SEND,
                        number_comm_at(call, comm), (uint32_t)og_int_at(call, OG_PEER_POSITION),
                        (uint32_t)og_int_at(call, OG_TAG_POSITION),
                        .bytes = og_bytes_of(og_count_at(call, 1), og_handle_at(call, 2))};
}

static og_request read_receive(const og_mpi_call *call, size_t source, size_t comm)
{
    if (og_int_at(call, source) == og_abi.proc_null)
        return (og_request){.comm = OG_NONE};
    return (og_request){.kind = OG_ENTRY_RECEIVE,
                        number_comm_at(call, comm),
                        og_source_at(call, source),
                        og_tag_at(call, source + 1)};
}

static void begin_send_and_receive(const og_mpi_call *call)
{
    og_request send = read_send(call, call->signature->comm);
    og_request receive = read_receive(call, call->signature->source, call->signature->comm);
    if (receive.comm == OG_NONE) {
        begin(call, send);
        return;
    }
    receive.is_of_sendrecv = true;
    if (send.comm != OG_NONE) {
        send.is_skipped = call->is_skipped;
        send.id = receive.send.id = og_new_request_id();
        receive.send.peer = send.peer;
        receive.send.tag = send.tag;
        write_start(call, &send);
    }
    begin(call, receive);
}

static void begin_collective(const og_mpi_call *call, uint32_t comm, uint32_t operation,
                             og_data_flow flow)
{
    begin(call, (og_request){
                    .kind = OG_ENTRY_COLLECTIVE, comm, og_root_of(call), operation, .flow = flow});
}

/* The members must all make such a call, and MPI may or may not wait for them there. */
static void write_loose_collective(const og_mpi_call *call, uint32_t comm, uint32_t operation)
{
    if (comm != OG_NONE)
        write_collective(
            call, &(og_request){
                      .comm = comm, OTF2_COLLECTIVE_ROOT_NONE, operation, .flow = OG_NEEDS_NOBODY});
}

static void take_collective(const og_mpi_call *call)
{
    uint32_t comm = number_comm_at(call, call->signature->comm);
    if (call->signature->is_persistent) {
        write_loose_collective(call, comm, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
        comm = og_number_persistent(call, og_handle_at(call, call->signature->comm));
    }
    begin_collective(call, comm, og_operation_of(call), og_read_data_flow(call));
}

/* A fence that ends no epoch need not be a barrier. */
static void take_fence(const og_mpi_call *call)
{
    const uint32_t window = og_number_window(call, og_handle_at(call, 1));
    if (og_int_at(call, 0) & og_abi.mode_noprecede)
        write_loose_collective(call, window, OTF2_COLLECTIVE_OP_BARRIER);
    else
        begin_collective(call, window, OTF2_COLLECTIVE_OP_BARRIER, (og_data_flow){0});
}

static void make_handle_on(const og_mpi_call *call, og_handle comm)
{
    begin_collective(call, og_number_comm(call, comm), OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                     (og_data_flow){0});
}

/* Each process is then a grid by itself, and MPICH does not wait for the others. */
static bool keeps_no_dimension(const og_mpi_call *call)
{
    int count = 0;
    OG_PMPI(Cartdim_get)(og_handle_at(call, 0), &count);
    for (int i = 0; i < count; i++)
        if (((const int *)call->words[1])[i])
            return false;
    return true;
}

static void make_comm(const og_mpi_call *call)
{
    const og_mpi_role role = call->signature->role;
    const og_handle parent = og_handle_at(call, 0);
    const og_handle made = og_handle_behind(call, call->signature->made);
    if (role == OG_MAKES_SESSION_COMM)
        og_name_session_comm(made, (const char *)call->words[call->signature->tag]);
    else
        og_name_comm(made, role == OG_MAKES_INTERCOMM ? NULL : &parent);
    if (made != og_abi.comm_null)
        og_write_comm_origin(call, og_number_comm(call, made));
    if (call->signature->is_of_subgrid && keeps_no_dimension(call))
        write_loose_collective(call, og_number_comm(call, parent),
                               OTF2_COLLECTIVE_OP_CREATE_HANDLE);
    else if (role == OG_SPLITS_COMM || role == OG_MAKES_INTERCOMM)
        make_handle_on(call, parent);
    if (role != OG_SPLITS_COMM && made != og_abi.comm_null)
        make_handle_on(call, made);
}

/* The result of MPI_Comm_idup may not be touched yet. */
static void take_copy(const og_mpi_call *call)
{
    const og_handle made = og_handle_behind(call, call->signature->made);
    og_note_valid_handle(made);
    if (!call->signature->request)
        og_write_comm_origin(call, og_number_comm(call, made));
    make_handle_on(call, og_handle_at(call, 0));
}

static void make_window(const og_mpi_call *call)
{
    const og_handle made = og_handle_behind(call, call->signature->made);
    og_name_window(made, og_handle_at(call, call->signature->comm));
    og_write_comm_origin(call, og_number_window(call, made));
    make_handle_on(call, og_handle_at(call, call->signature->comm));
}

static void take_result(const og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    switch (signature->role) {
    case OG_INITS:
    case OG_OPENS_SESSION:
        og_prepare_awaits(call);
        og_name_world(call);
        break;
    case OG_SENDS:
        begin(call, read_send(call, OG_COMM_POSITION));
        break;
    case OG_POSTS_RECEIVE:
        begin(call, read_receive(call, OG_PEER_POSITION, OG_COMM_POSITION));
        break;
    case OG_POSTS_SEND_AND_RECEIVE:
        begin_send_and_receive(call);
        break;
    case OG_SENDS_PARTS:
    case OG_RECEIVES_PARTS:
        begin(call, og_partitioned_request(call));
        break;
    case OG_IS_COLLECTIVE:
        take_collective(call);
        break;
    case OG_DUPLICATES_COMM:
        take_copy(call);
        break;
    case OG_NAMES_COMM:
        og_write_comm_name(call, number_comm_at(call, 0), (const char *)call->words[1]);
        break;
    case OG_SPLITS_COMM:
    case OG_MAKES_GROUP_COMM:
    case OG_MAKES_INTERCOMM:
    case OG_MAKES_SESSION_COMM:
        make_comm(call);
        break;
    case OG_MAKES_WINDOW:
        make_window(call);
        break;
    case OG_FENCES:
        take_fence(call);
        break;
    case OG_FREES_WINDOW:
        write_loose_collective(call, call->comm_number, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
        break;
    case OG_BOUNDS_EPOCH:
        if (!og_is_failed_poll(call))
            og_write_epoch(call);
        break;
    default:
        break;
    }
}

/* Gives the call statuses to fill, if the program wants none. */
static const og_mpi_status *need_statuses(og_mpi_call *call, void *own)
{
    og_word *given = &call->words[call->signature->status];
    if (call->signature->status &&
        (*given == og_abi.status_ignore || *given == og_abi.statuses_ignore))
        *given = (og_word)own;
    return (const og_mpi_status *)*given;
}

static int class_of(int error)
{
    int class = OG_MPI_SUCCESS;
    if (error)
        OG_PMPI(Error_class)(error, &class);
    return class;
}

/* A truncated receive fails, but it has consumed its message. */
static bool has_taken_effect(int error)
{
    return !error || class_of(error) == og_abi.err_truncate;
}

static bool is_long_failed_poll(const og_mpi_call *call, int error)
{
    return !error && og_is_failed_poll(call) && og_should_note_awaited(call);
}

/* For a call that takes no requests. */
static int call_with_arguments(og_mpi_call *call)
{
    if (!call->signature->flag)
        og_await_arguments(call);
    if (call->signature->role == OG_FINALIZES || call->signature->role == OG_CLOSES_SESSION)
        og_leave_world(call);
    const int error = og_make_mpi_call(call);
    if (is_long_failed_poll(call, error))
        og_await_arguments(call);
    return error;
}

static int record_receive(og_mpi_call *call)
{
    uint64_t own[OG_MAX_MPI_STATUS_BYTES / sizeof(uint64_t)];
    memset(own, 0, (size_t)og_abi.status_bytes);
    const og_mpi_status *status = need_statuses(call, own);
    const int error = call_with_arguments(call);
    if (!has_taken_effect(error) || (!error && og_is_failed_poll(call)))
        return error;
    if (call->signature->role == OG_SENDS_AND_RECEIVES)
        begin(call, read_send(call, call->signature->comm));
    const og_request receive = {OG_ENTRY_RECEIVE, number_comm_at(call, call->signature->comm),
                                .is_skipped = call->is_skipped};
    if (receive.comm != OG_NONE)
        write_receive(call, &receive, status);
    return error;
}

/* The requests of a call, as they were before it. */
typedef struct {
    const void *given;
    og_handle *handles;
    const og_mpi_status *statuses;
    int count;
    bool has_errors; /* each status then has its own */
} request_list;

static void end_request(const og_mpi_call *call, const request_list *list, int index, int status)
{
    if (index < 0 || index >= list->count ||
        (list->has_errors && !has_taken_effect(og_field_of(og_status_at(list->statuses, status),
                                                           og_abi.offset_of_error))))
        return;
    const og_request ended = og_end_request(list->handles[index]);
    list->handles[index] = og_load_handle(list->given, index);
    write_end(call, &ended, og_status_at(list->statuses, status));
    og_free_overtakers(&ended);
    if (!ended.is_persistent)
        og_release_request(&ended);
}

static void take_requests(const og_mpi_call *call, const request_list *list)
{
    const og_mpi_role role = call->signature->role;
    const int *result = (const int *)call->words[2];
    if (role == OG_COMPLETES_ANY)
        end_request(call, list, *result, 0);
    for (int i = 0; role == OG_COMPLETES_SOME && i < *result; i++)
        end_request(call, list, ((const int *)call->words[3])[i], i);
    for (int i = 0; (role == OG_COMPLETES_ALL || role == OG_GETS_STATUS) && i < list->count; i++)
        end_request(call, list, i, i);
    for (int i = 0; role == OG_STARTS && i < list->count; i++) {
        const og_request started =
            og_start_request(list->handles[i], og_load_handle(list->given, i), call->is_skipped);
        write_start(call, &started);
    }
    if (role == OG_CANCELS && list->count)
        og_cancel_request(list->handles[0]);
    if (role == OG_FREES_REQUEST && list->count)
        og_free_request(list->handles[0]);
}

static int call_with_requests(og_mpi_call *call, request_list *list, void *own)
{
    for (int i = 0; i < list->count; i++)
        list->handles[i] = og_load_handle(list->given, i);
    list->statuses = need_statuses(call, own);
    if (!call->signature->flag)
        og_await_requests(call, list->handles, list->count);
    const int error = og_make_mpi_call(call);
    if (is_long_failed_poll(call, error))
        og_await_requests(call, list->handles, list->count);
    const bool has_statuses = call->signature->request && call->signature->role != OG_COMPLETES_ANY;
    list->has_errors =
        call->signature->status && has_statuses &&
        (class_of(error) == og_abi.err_in_status || class_of(error) == og_abi.err_truncate);
    if (error ? list->has_errors || has_taken_effect(error) : !og_is_failed_poll(call))
        take_requests(call, list);
    /* After an error, a request that MPI has freed must be forgotten here too. */
    for (int i = 0; error && i < list->count; i++)
        if (list->handles[i] != og_load_handle(list->given, i))
            og_free_request(list->handles[i]);
    return error;
}

static int record_requests(og_mpi_call *call)
{
    const og_mpi_signature *signature = call->signature;
    const og_stored_handle by_value = og_store_handle(og_handle_at(call, 0));
    og_handle few_handles[FEW_REQUESTS];
    uint64_t few_statuses[FEW_STATUS_BYTES / sizeof(uint64_t)];
    request_list list = {(const void *)call->words[signature->request], few_handles, .count = 1};
    if (signature->role == OG_GETS_STATUS)
        list.given = &by_value;
    if (signature->request)
        list.count = og_int_at(call, 0);
    if (!list.given || list.count < 0)
        list.count = 0;
    if (list.count <= FEW_REQUESTS && list.count * og_abi.status_bytes <= FEW_STATUS_BYTES)
        return call_with_requests(call, &list, few_statuses);

    list.handles = calloc((size_t)list.count, sizeof(og_handle));
    void *statuses = calloc((size_t)list.count, (size_t)og_abi.status_bytes);
    int error = 0;
    if (list.handles && statuses) {
        error = call_with_requests(call, &list, statuses);
    } else {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        error = og_make_mpi_call(call);
    }
    free(list.handles);
    free(statuses);
    return error;
}

static uint32_t number_window_to_free(const og_mpi_call *call)
{
    return call->words[0] && og_is_valid_handle(og_handle_behind(call, 0))
               ? og_number_window(call, og_handle_behind(call, 0))
               : OG_NONE;
}

int og_record_mpi_operations(og_mpi_call *call)
{
    switch (call->signature->role) {
    case OG_RECEIVES:
    case OG_SENDS_AND_RECEIVES:
        return record_receive(call);
    case OG_STARTS:
    case OG_CANCELS:
    case OG_FREES_REQUEST:
    case OG_GETS_STATUS:
    case OG_COMPLETES_ALL:
    case OG_COMPLETES_ANY:
    case OG_COMPLETES_SOME:
        return record_requests(call);
    case OG_READIES_PARTS:
    case OG_READIES_LISTED_PARTS:
    case OG_TESTS_PART:
        return og_record_parts(call);
    case OG_DUPLICATES_COMM:
        og_expect_copy(og_handle_at(call, 0));
        break;
    case OG_FREES_WINDOW:
        call->comm_number = number_window_to_free(call);
        break;
    default:
        break;
    }
    const int error = call_with_arguments(call);
    if (!error)
        take_result(call);
    return error;
}
