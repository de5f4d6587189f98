/* Loads a run: one archive, or one for each of its processes. */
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
    og_build_request build;
    og_edits edits;                         /* borrowed */
    const og_analysers *analysers;          /* that share the run, or NULL */
    const og_paradigm *extra_paradigm;      /* besides those of the table, or NULL */
    bool omits_rare_orders, omits_messages; /* as in og_model */
} og_load_request;

typedef struct {
    og_diagnosis diagnosis; /* finished */
    bool has_graph;
    og_dag dag;
    og_timeline timeline;
    /* How it was loaded. All that these point to is borrowed. */
    const og_source *sources;
    size_t source_count;
    og_load_request request;
} og_run;

/* Processes are numbered through the archives, in their order. Free the run whatever came of it. */
void og_load_run(og_run *run, const og_source *sources, size_t count,
                 const og_load_request *request);
/* Reads the archives of `run` again, as its request says but for what is given. `edits` are added
 * to its own, and must outlive `again`. */
void og_load_again(og_run *again, const og_run *run, const og_build_request *build,
                   og_edits *edits);
void og_run_free(og_run *run);
