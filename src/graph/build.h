/* Builds a DAG from the model of a run. The model is only read, so it serves any number of times.
 */
#pragma once

#include "diagnostics/diagnosis.h"
#include "graph/timeline.h"

/* Zeroed, it asks for the plain graph. */
typedef struct {
    og_times_kept times; /* none, with a focus */
    bool divides_thread_time;
    og_focus focus;
    bool lists_traffic; /* og_sum_traffic will be asked for the times in focus */
    /* If the trace has more events than this, `divides_thread_time` is ignored. 0 for no limit. */
    uint64_t max_events_to_divide;
    bool times_calls; /* keeps the length of each MPI call, as a timeline does */
} og_build_request;

typedef struct og_builder og_builder;

/* A DAG is built in two steps. The second needs little of the model, so the caller can take the
 * model out of memory before it. The model must be checked, and must outlive the DAG. `timeline`
 * may be NULL if no times are kept. */
og_builder *og_add_nodes(og_dag *dag, og_timeline *timeline, const og_model *model,
                         const og_build_request *request);
/* Frees the builder. Links that lie on a cycle are left out, and reported. */
void og_add_links(og_builder *builder, og_diagnosis *diagnosis);

/* The DAG that the program would have with further edits. Its focus and its threads' times stay
 * those of `dag`. The caller frees it with og_dag_free. */
og_dag og_edit_dag(const og_dag *dag, const og_edits *edits);
