/* libotter-graph: the graph of a parallel program's OTF2 trace as an igraph_t, with its work, span
 * and findings. Build with `pkg-config --cflags --libs otter-graph`. The manual is library.md.
 *
 * Errors. No function prints, exits or aborts. One that fails returns a status other than
 * OTTER_GRAPH_OK, says why in otter_graph_message(), and leaves every handle as it was. That holds
 * when memory runs out too, since the work is done in a helper process. The manual has its limits.
 *
 * Threads. Any thread may call any function, also on the same handle; calls that return a status
 * take turns. Close a handle only once no other call uses it. igraph's handlers are global unless
 * IGRAPH_THREAD_SAFE is 1, so without that no other thread may use igraph during
 * otter_graph_to_igraph().
 *
 * Options are a list of "name" or "name=value" that ends with NULL, or NULL for none. They are the
 * command's, without the dashes. No function keeps a string that it is given.
 *
 * Later versions add options, figures, tables, columns, attributes and statuses, and change none.
 * Take a status that you do not know for a failure. */
#ifndef OTTER_GRAPH_H
#define OTTER_GRAPH_H

#include <igraph.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct otter_graph_trace otter_graph_trace;
typedef struct otter_graph_view otter_graph_view;
typedef struct otter_graph_table otter_graph_table;

/* An int, since an enum could not hold what later versions add. */
typedef int otter_graph_status;

enum {
    OTTER_GRAPH_OK = 0,
    OTTER_GRAPH_INVALID_TRACE = 1,  /* its graph would be wrong; the diagnostics say why */
    OTTER_GRAPH_UNKNOWN = 2,        /* the trace does not tell what was asked */
    OTTER_GRAPH_BAD_ARGUMENT = 3,   /* such as an option or a task that does not exist */
    OTTER_GRAPH_FILE_ERROR = 4,     /* no trace at the path, or a file cannot be written */
    OTTER_GRAPH_CANNOT_DRAW = 5,    /* Graphviz is absent, fails or takes too long */
    OTTER_GRAPH_OUT_OF_MEMORY = 6,  /* all that the call took has been given back */
    OTTER_GRAPH_INTERNAL_ERROR = 7, /* a bug here or in a library below; please report it */
};

/* Such as "1.0.0". */
const char *otter_graph_version(void);

/* One line of UTF-8 on this thread's last call that returned a status: why it failed, or what its
 * result leaves out, or else "". It holds until the thread's next such call. */
const char *otter_graph_message(void);

/* Reads and checks one run: an anchor file, a folder, or a tar or zip file. Its files may be
 * removed once it is open. Options: recover, jobs=N.
 *
 * With OTTER_GRAPH_INVALID_TRACE there is a handle too, which has only its diagnostics. With any
 * other failure *trace is NULL. So close it whatever the status. */
otter_graph_status otter_graph_open(const char *path, const char *const *options,
                                    otter_graph_trace **trace);

/* Ends the handle and its tables. Its views stay usable. NULL is ignored. */
void otter_graph_close(otter_graph_trace *trace);

/* A figure of the whole run: "work_ns", "span_ns", "elapsed_ns", "tasks", "threads",
 * "processes", or "deadlock", which is 1 if the run ends in one. Where the trace cannot tell, it
 * returns OTTER_GRAPH_UNKNOWN; where the span is only a bound or an estimate, the message says so.
 * *value is set only with OTTER_GRAPH_OK. */
otter_graph_status otter_graph_figure(otter_graph_trace *trace, const char *name, uint64_t *value);

/* A table, which the trace owns. *table is NULL on failure.
 *
 *   name           text columns                                    number columns
 *   "diagnostics"  code, severity, message, places, cause, help    count
 *   "caveats"      message: why the span is a bound or an estimate
 *   "findings"     kind, place, name, message                      gain_ns, count, time_ns
 *   "notes"        message: what the findings leave out */
otter_graph_status otter_graph_list(otter_graph_trace *trace, const char *name,
                                    const otter_graph_table **table);

/* 0 for NULL. */
size_t otter_graph_rows(const otter_graph_table *table);

/* UTF-8 that lasts as long as the table; NULL if there is no such row or text column. */
const char *otter_graph_text(const otter_graph_table *table, size_t row, const char *column);

/* *value is set only with OTTER_GRAPH_OK. */
otter_graph_status otter_graph_number(const otter_graph_table *table, size_t row,
                                      const char *column, uint64_t *value);

/* Chooses what to show of a trace; with no options, the whole graph. *view is NULL on failure.
 * Options: view=graph|tree|constructs|dependences, collapse[=siblings|all|loose|ranks|lines],
 * depth=N,
 * max-nodes=N, task=ID, phase=NAME, process=N, open=FOLD. */
otter_graph_status otter_graph_choose_view(otter_graph_trace *trace, const char *const *options,
                                           otter_graph_view **view);

/* NULL is ignored. */
void otter_graph_close_view(otter_graph_view *view);

/* Initialises *graph as a directed graph that is the caller's own, to change and to end with
 * igraph_destroy(). On failure *graph is untouched. The caller must have called
 * igraph_set_attribute_table(&igraph_cattribute_table).
 *
 * `attributes` names those of vertices and edges that are wanted, and ends with NULL; NULL itself
 * asks for all. Text and task ids are strings, flags are Booleans, and the rest are numbers. Where
 * one does not apply, it is "", false or NaN. */
otter_graph_status otter_graph_to_igraph(const otter_graph_view *view,
                                         const char *const *attributes, igraph_t *graph);

/* Writes the view as the command does, in the format "dot", "graphml", "graphmlz", "json", "svg",
 * "png", "pdf", "html", "perfetto", "folded" or "sqlite". A regular file appears whole or not at
 * all. Options: color=kind|work|construct, groups, plain, only=critical|serial,
 * layout-timeout=SECONDS. */
otter_graph_status otter_graph_write(const otter_graph_view *view, const char *format,
                                     const char *path, const char *const *options);

#ifdef __cplusplus
}
#endif

#endif
