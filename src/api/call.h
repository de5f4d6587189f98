/* One call of the library: its turn, its exchange with the helper, and its message.
 *
 * All code in this folder runs in the caller's process. It must check each allocation, and so uses
 * nothing that calls og_alloc. */
#pragma once

#include "api/protocol.h"

/* The helper process, which is ended once no trace needs it. Any thread may use it. */
typedef struct og_connection og_connection;

/* Gives a reference to this process's helper, which is started if there is none. Call it only in a
 * turn. On failure it sets the message. */
otter_graph_status og_connect(og_connection **connection);
/* Has the helper free a trace, and drops a reference. NULL is ignored. */
void og_disconnect(og_connection *connection, uint64_t trace_id);

/* Returns 0 or an errno; EPIPE if the helper has ended. */
OG_MUST_CHECK int og_submit(og_connection *connection, const og_request *request);
/* For a helper that has died in a call, whose socket may still look open for a moment. */
void og_mark_as_dead(og_connection *connection);

/* Waits until no other thread is in a call, and clears the message. */
void og_begin_turn(void);
/* Returns `status`. */
otter_graph_status og_end_turn(otter_graph_status status);

/* Each of these sets the thread's message, and returns the status. The text is not escaped. */
otter_graph_status og_set_message(otter_graph_status status, const char *text);
/* For a failure to start or to reach the helper. */
otter_graph_status og_report_errno(int error);
#define OG_REFUSE_NULL(names) og_set_message(OTTER_GRAPH_BAD_ARGUMENT, names " must not be NULL")

typedef struct {
    og_request request;
    /* Each ends with NULL, or is NULL. */
    const char *const *arguments, *const *options, *const *view_options;
    /* Reads the result, for a kind of call that has one. */
    void (*receive)(og_receiver *in, void *data);
    void *data;
} og_call;

/* Gives the request the caller's present settings, and no descriptors. */
void og_init_request(og_request *request, og_call_kind kind);
/* Within a turn. Returns the call's status, with its message set, or OG_TRACE_IS_LOST. The worker
 * has ended by then. The request's working folder and file stay open. */
otter_graph_status og_make_call(og_connection *connection, og_call *call);
