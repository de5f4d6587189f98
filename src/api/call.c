#include "api/call.h"

#include "base/io/remove_tree.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static _Thread_local char message[4 * OG_MAX_MESSAGE_CHARACTERS + 16];

/* One call uses every core, and igraph's handlers are the whole process's. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
/* Only the thread whose turn it is uses these. */
static int cancel_state;
static og_receiver receiver;

/* A forked child lacks the thread whose turn it may have been. */
static void reset_turn(void)
{
    turn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(NULL, NULL, reset_turn);
}

const char *otter_graph_version(void)
{
    return OG_VERSION;
}

const char *otter_graph_message(void)
{
    return message;
}

otter_graph_status og_set_message(otter_graph_status status, const char *text)
{
    (void)snprintf(message, sizeof message, "%s", text);
    return status;
}

otter_graph_status og_report_errno(int error)
{
    if (error == ENOMEM || error == ENOBUFS)
        return og_set_message(OTTER_GRAPH_OUT_OF_MEMORY, OG_OUT_OF_MEMORY_MESSAGE);
    if (error == EAGAIN)
        return og_set_message(OTTER_GRAPH_OUT_OF_MEMORY, OG_OUT_OF_PROCESSES_MESSAGE);
    if (error == EMFILE || error == ENFILE || error == ETOOMANYREFS)
        return og_set_message(OTTER_GRAPH_FILE_ERROR,
                              "too many open files; close some, or allow more (ulimit -n)");
    (void)snprintf(message, sizeof message,
                   "cannot run " OG_HELPER_GREETING " (errno %d); it must be installed with the "
                   "library, in the folder otter-graph beside it",
                   error);
    return OTTER_GRAPH_INTERNAL_ERROR;
}

void og_begin_turn(void)
{
    int before = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    pthread_mutex_lock(&turn);
    cancel_state = before;
    message[0] = '\0';
}

otter_graph_status og_end_turn(otter_graph_status status)
{
    const int before = cancel_state;
    pthread_mutex_unlock(&turn);
    pthread_setcancelstate(before, NULL);
    return status;
}

void og_init_request(og_request *request, og_call_kind kind)
{
    memset(request, 0, sizeof *request);
    request->kind = kind;
    for (size_t i = 0; i < OG_DESCRIPTOR_COUNT; i++)
        request->descriptors[i] = -1;
    for (size_t i = 0; i < OG_COUNT(og_passed_limits); i++) {
        struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
        getrlimit(og_passed_limits[i], &limit);
        request->limits[i] = limit.rlim_cur;
    }
    sched_getaffinity(0, sizeof request->cores, &request->cores);
}

static otter_graph_status receive_reply(og_receiver *in, const og_call *call)
{
    while (og_receive_number(in) == OG_RESULT_FOLLOWS)
        call->receive(in, call->data);
    const otter_graph_status status = (otter_graph_status)og_receive_number(in);
    char *text = og_receive_text(in);
    if (text)
        og_set_message(status, text);
    free(text);
    return status;
}

static otter_graph_status converse(og_connection *connection, const og_call *call, int data_socket,
                                   int end_socket)
{
    og_send_list(data_socket, call->arguments);
    og_send_list(data_socket, call->options);
    og_send_list(data_socket, call->view_options);
    og_start_receiving(&receiver, data_socket, end_socket);
    const otter_graph_status status = receive_reply(&receiver, call);
    /* If the reply was not read to its end, the worker must not wait to write the rest. */
    shutdown(data_socket, SHUT_RDWR);

    og_call_end end;
    if (TEMP_FAILURE_RETRY(recv(end_socket, &end, sizeof end, 0)) != sizeof end) {
        og_mark_as_dead(connection);
        og_remove_tree(call->request.temporary);
        return og_set_message(OTTER_GRAPH_OUT_OF_MEMORY, OG_KILLED_MESSAGE);
    }
    if (end.status != OTTER_GRAPH_OK)
        return og_set_message(end.status, end.message);
    /* The worker has sent its whole reply, so only an allocation here can have failed. */
    return receiver.has_failed ? og_report_errno(ENOMEM) : status;
}

otter_graph_status og_make_call(og_connection *connection, og_call *call)
{
    int data[2];
    int end[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, data) != 0)
        return og_report_errno(errno);
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, end) != 0) {
        const otter_graph_status status = og_report_errno(errno);
        close(data[0]);
        close(data[1]);
        return status;
    }
    call->request.descriptors[OG_DATA_SOCKET] = data[1];
    call->request.descriptors[OG_END_SOCKET] = end[1];
    const int error = og_submit(connection, &call->request);
    close(data[1]);
    close(end[1]);
    otter_graph_status status = OG_TRACE_IS_LOST;
    if (!error)
        status = converse(connection, call, data[0], end[0]);
    else if (error != EPIPE)
        status = og_report_errno(error);
    close(data[0]);
    close(end[0]);
    return status;
}
