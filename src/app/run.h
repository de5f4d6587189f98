/* Loads a run: one archive, or one for each of its processes. Its files are read once, but for an
 * excerpt. */
#pragma once

#include "graph/build.h"
#include "input/sources.h"
#include "model/paradigm.h"

typedef enum {
    OG_LOAD_TO_CHECK, /* only the diagnosis counts */
    OG_LOAD_IF_VALID,
    OG_LOAD_WHAT_IS_THERE,
} og_load_mode;

/* Zeroed, it asks only for the diagnosis. */
typedef struct {
    og_load_mode mode;
    /* If this asks for the plain graph, which is all that a picture needs, the tasks' actions are
     * not kept, and no further DAG can be built. */
    og_build_request build;
    const og_analysers *analysers;     /* that share the run, or NULL */
    const og_paradigm *extra_paradigm; /* besides those of the table, or NULL */
    /* No DAG will be derived, so a large trace need be read only around the times in focus. */
    bool takes_excerpt;
} og_load_request;

typedef struct {
    og_diagnosis diagnosis; /* finished */
    bool has_graph;
    og_dag dag;
    og_timeline timeline;
    og_model *model; /* NULL in a derived run, which borrows the model and the diagnosis */
} og_run;

/* Processes are numbered through the archives, in their order. The sources and their files are not
 * needed afterwards. Free the run whatever came of it. */
void og_load_run(og_run *run, const og_source *sources, size_t count,
                 const og_load_request *request);
/* Builds another DAG from the model of `run`, which must have a graph and must outlive `derived`.
 */
void og_derive_run(og_run *derived, const og_run *run, const og_build_request *build);
void og_run_free(og_run *run);
