/* The handles. The trace itself is in the helper, and a view is only its options. */
#pragma once

#include "api/call.h"
#include "api/table.h"

struct otter_graph_trace {
    _Atomic size_t references; /* the caller's, and one for each view */
    og_connection *connection; /* NULL while no helper has the trace */
    uint64_t id;               /* in the helper */
    otter_graph_table *tables;

    /* What it takes to read the trace again, if the helper is killed. */
    char *path;
    char *folder; /* where a relative path starts; NULL for an absolute path */
    char **options;
    uint64_t fingerprint;
};

struct otter_graph_view {
    otter_graph_trace *trace;
    char **options;
};

/* Within a turn: og_make_call for a trace, which is first read again if the helper has lost it. */
otter_graph_status og_call_on_trace(otter_graph_trace *trace, og_call *call);

/* Copies a list that ends with NULL, or is NULL, into one block for free(). NULL if memory runs
 * out. */
char **og_copy_list(const char *const *list);
