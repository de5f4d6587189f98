/* A worker: the forked process that does the work of one call. Like the command, it ends if an
 * allocation fails, and need not free what it uses. */
#pragma once

#include "api/protocol.h"
#include "app/options.h"

/* A trace that the helper keeps. */
typedef struct og_kept_trace {
    uint64_t id;
    char *name;
    uint64_t jobs;
    og_strings files; /* from the root */
    og_run run;
    struct og_kept_trace *next;
} og_kept_trace;

bool og_is_file_of_trace(const og_kept_trace *trace, uint64_t device, uint64_t inode);
void og_kept_trace_free(og_kept_trace *trace);

typedef struct {
    const og_request *request;
    og_strings arguments, options, view_options;
    og_kept_trace *trace; /* NULL until OG_CALL_OPEN has loaded it */
    og_writer reply;
    og_writer message;
} og_worker;

/* Reads the call's strings, does its work and replies. Returns `trace`, or the trace that it has
 * opened. */
og_kept_trace *og_serve_call(const og_request *request, og_kept_trace *trace);

/* One for each kind of call. Each may write results to the reply, and returns the status. */
typedef otter_graph_status og_call_handler(og_worker *worker);
og_call_handler og_serve_open, og_serve_figure, og_serve_list, og_serve_check_view,
    og_serve_to_igraph, og_serve_check_write, og_serve_write;

/* What the handlers share. Text for the message may come from a trace; it is made safe later. */

void og_send_number(og_worker *worker, uint64_t number);
void og_send_text(og_worker *worker, const char *text);
void og_send_diagnostics(og_worker *worker);
/* Replaces the message, and returns `status`. */
OG_PRINTF(3, 4)
otter_graph_status og_refuse(og_worker *worker, otter_graph_status status, const char *format, ...);
/* Returns OTTER_GRAPH_OK if `mistake` is NULL. Otherwise it refuses with `status`, and frees it. */
otter_graph_status og_refuse_if(og_worker *worker, otter_graph_status status, char *mistake);
/* Adds to the message of a call that succeeds. */
void og_remark(og_worker *worker, const char *text);
/* Refuses a trace that is too broken to have a graph. */
otter_graph_status og_need_graph(og_worker *worker);
/* Finds `name` among `names`, which end with NULL, or refuses. `what` says what they name. */
otter_graph_status og_find_name(og_worker *worker, const char *what, const char *name,
                                const char *const *names, size_t *index);
/* Sets the "name" and "name=value" that are given, which must be among `known`. */
otter_graph_status og_read_options(og_worker *worker, const og_strings *given,
                                   const char *const *known, og_options *options);
/* Sets the options of the call's view in `options`, and checks them against the rest. */
otter_graph_status og_read_view(og_worker *worker, og_options *options);
/* og_convert, with its mistakes and remarks put into the message. */
otter_graph_status og_convert_view(og_worker *worker, og_writer *out,
                                   const og_conversion *conversion);
