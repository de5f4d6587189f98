/* What the library, inside its caller's process, and its helper process say to each other.
 *
 * The helper keeps the open traces, and forks a worker for each call. So a failed allocation or a
 * crash ends only that worker. A call uses three sockets:
 *
 * - The control socket lasts as long as the helper, and carries one og_request for each call.
 * - The data socket carries the call's strings to the worker, and then the worker's reply.
 * - The end socket carries one og_call_end, once the worker has ended.
 *
 * The strings are three lists: the arguments, the options, and the options of the view. A reply is
 * OG_RESULT_FOLLOWS and a result, if there is one; and then OG_STATUS_FOLLOWS, the status and the
 * message. A number is a uint64_t, a text is its length and its bytes, and a list is its length and
 * its texts. */
#pragma once

#include "base/memory.h"

#include <limits.h>
#include <otter-graph.h>
#include <sched.h>
#include <sys/resource.h>

#define OG_HELPER_NAME "otter-graph-helper"
/* The helper's first message. The library refuses a helper of another release. */
#define OG_HELPER_GREETING OG_HELPER_NAME " " OG_VERSION

enum {
    OG_CONTROL_DESCRIPTOR = 3, /* in the helper */
    OG_MAX_MESSAGE_CHARACTERS = 1000,
    /* In place of a status: the helper has ended, or no longer has the trace. */
    OG_TRACE_IS_LOST = -1,
};

/* With the arguments, and the result. Tables are described in api/table.h, and a graph in
 * api/to_igraph.c. */
typedef enum {
    OG_CALL_OPEN,        /* a path; a fingerprint of the trace, and tables */
    OG_CALL_FIGURE,      /* a name; tables */
    OG_CALL_LIST,        /* a name; tables */
    OG_CALL_CHECK_VIEW,  /* none */
    OG_CALL_TO_IGRAPH,   /* the names of attributes; a graph */
    OG_CALL_CHECK_WRITE, /* a format and a path */
    OG_CALL_WRITE,       /* the same */
    OG_CALL_CLOSE,       /* only the request is sent, and nothing comes back */
} og_call_kind;

enum {
    OG_STATUS_FOLLOWS,
    OG_RESULT_FOLLOWS
};

/* Of a table's cell, or of an attribute. */
typedef enum {
    OG_TYPE_NUMBER,
    OG_TYPE_TEXT,
    OG_TYPE_FLAG
} og_wire_type;

/* The descriptors that go with a request. */
enum {
    OG_DATA_SOCKET,
    OG_END_SOCKET,
    OG_WORKING_FOLDER,
    OG_FILE, /* the output; or the caller's descriptor that a path such as /dev/fd/5 names */
    OG_DESCRIPTOR_COUNT
};

static const int og_passed_limits[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE};

typedef struct {
    og_call_kind kind;
    uint64_t trace_id;
    int descriptors[OG_DESCRIPTOR_COUNT]; /* -1 for one that is not passed */

    /* The caller's settings, which may have changed since the helper started. */
    rlim_t limits[OG_COUNT(og_passed_limits)];
    cpu_set_t cores;

    /* For OG_CALL_OPEN, a folder that the helper makes and removes. For OG_CALL_WRITE, the output's
     * temporary name, which the helper removes if the caller dies. Otherwise "". */
    char temporary[PATH_MAX];
    int file_number;           /* OG_CALL_OPEN: the number that OG_FILE has in the caller */
    bool wants_all_attributes; /* OG_CALL_TO_IGRAPH */
    /* OG_CALL_CHECK_WRITE: the file that is at the path, or zeros; and an errno to report, or 0. */
    uint64_t device, inode;
    int write_error;
} og_request;

typedef struct {
    otter_graph_status status; /* OTTER_GRAPH_OK if the worker has finished its reply */
    char message[512];
} og_call_end;

#define OG_OUT_OF_MEMORY_MESSAGE                                                                   \
    "out of memory; allow the process more, close other traces, or choose a smaller view"
#define OG_OUT_OF_PROCESSES_MESSAGE "out of memory or of processes; allow more (ulimit -u)"
#define OG_KILLED_MESSAGE                                                                          \
    "out of memory, most likely: the library's helper process was killed; allow the job more, "    \
    "close other traces, or choose a smaller view"

/* None of these functions raises SIGPIPE, or ends the process if memory runs out. */

/* Returns 0 or an errno. */
OG_MUST_CHECK int og_send_request(int socket, const og_request *request);
/* False once the library has hung up. The descriptors are the receiver's own, to close. */
OG_MUST_CHECK bool og_receive_request(int socket, og_request *request);
/* `list` ends with NULL, or is NULL. The receiver notices a failure. */
void og_send_list(int socket, const char *const *list);

/* Buffered input from a data socket. The first failure sticks, and all reads then give zeros. */
typedef struct {
    int socket;
    int end_socket;  /* or -1; once it is readable, no more data will come */
    bool has_failed; /* the data has ended, or memory has run out */
    size_t next, count;
    char bytes[1 << 16];
} og_receiver;

void og_start_receiving(og_receiver *in, int socket, int end_socket);
uint64_t og_receive_number(og_receiver *in);
/* NULL on failure. The caller frees it. */
char *og_receive_text(og_receiver *in);
/* Returns `block`. If that is NULL, the receiver fails. */
void *og_check_allocation(og_receiver *in, void *block);
