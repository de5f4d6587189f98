/* A worker: the forked process that does the work of one call. Like the command, it ends if an
 * allocation fails, and need not free what it uses. It also ends as soon as it refuses the call. */
#pragma once

#include "api/protocol.h"
#include "app/options.h"

/* A trace that the helper keeps. */
typedef struct og_kept_trace {
    uint64_t id;
    char *name;
    uint64_t jobs;
    og_strings files; /* absolute paths */
    og_run run;
    struct og_kept_trace *next;
} og_kept_trace;

typedef struct {
    const og_request *request;
    og_strings arguments, options, view_options;
    og_kept_trace *trace; /* NULL until OG_CALL_OPEN has loaded it */
    og_writer reply;
    otter_graph_status status;
    og_writer message;
} og_worker;

/* Reads the call's strings, does its work and replies. Returns `trace`, or the trace that it has
 * opened. It does not return if the call is refused. */
og_kept_trace *og_serve_call(const og_request *request, og_kept_trace *trace);

/* One for each kind of call. Each may write results to the reply. */
typedef void og_call_handler(og_worker *worker);
og_call_handler og_serve_open, og_serve_figure, og_serve_list, og_serve_check_view,
    og_serve_to_igraph, og_serve_check_write, og_serve_write;

/* What the handlers share. Text for the message may come from a trace; it is made safe later. */

void og_send_number(og_worker *worker, uint64_t number);
void og_send_text(og_worker *worker, const char *text);
void og_send_diagnostics(og_worker *worker);
/* Replies with a failure, and ends the worker. */
OG_PRINTF(3, 4)
_Noreturn void og_refuse(og_worker *worker, otter_graph_status status, const char *format, ...);
/* Refuses unless `mistake` is NULL. */
void og_refuse_if(og_worker *worker, otter_graph_status status, const char *mistake);
/* Adds to the message of a call that succeeds. */
void og_remark(og_worker *worker, const char *text);
/* Refuses a trace that is too broken to have a graph. */
void og_need_graph(og_worker *worker);
/* The index of `name` among `names`, which end with NULL; or it refuses. `what` is their noun. */
size_t og_find_name(og_worker *worker, const char *what, const char *name,
                    const char *const *names);
/* Sets the "name" and "name=value" that are given, which must be among `known`. */
void og_read_options(og_worker *worker, const og_strings *given, const char *const *known,
                     og_options *options);
/* Sets the options of the call's view in `options`, and checks them against the rest. */
void og_read_view(og_worker *worker, og_options *options);
/* og_convert, with its remarks put into the message. It refuses if that fails. */
void og_convert_view(og_worker *worker, og_writer *out, const og_conversion *conversion);
