/* An open trace. */
#pragma once

#include "api/table.h"
#include "app/run.h"
#include "base/io/scratch.h"

/* What is worked out only once it is asked for. */
typedef struct {
    uint64_t work_ns, span_ns;
    otter_graph_table *caveats;          /* NULL until the run is measured */
    otter_graph_table *findings, *notes; /* NULL until those are sought */
} og_results;

struct otter_graph_trace {
    _Atomic size_t references; /* the caller's, and one for each view */
    char *path;                /* from the root */
    char *name;
    size_t threads;
    og_sources sources;
    uint64_t stamp; /* of the sources' files */
    og_noted_path *scratch;
    og_run run;
    otter_graph_table *diagnostics;
    og_results results;
};

/* Within an attempt. Each returns OTTER_GRAPH_OK, or words its refusal. */
otter_graph_status og_need_graph(const otter_graph_trace *trace);
/* Before the trace is read again. */
otter_graph_status og_need_same_files(const otter_graph_trace *trace);
