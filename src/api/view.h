/* A choice of what to show. Its graph is made anew for each use, so that a call which is given up
 * has changed nothing. */
#pragma once

#include "api/trace.h"
#include "app/convert.h"

struct otter_graph_view {
    otter_graph_trace *trace;
    og_view_request request;
    char *phase, *fold; /* those of the request */
};

/* Within an attempt: og_convert, with its mistakes and remarks put into the message. */
otter_graph_status og_convert_view(og_writer *out, og_run *run, const char *name,
                                   const og_conversion *conversion);
