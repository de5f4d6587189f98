/* The analysis for people, for scripts and for spreadsheets. */
#pragma once

#include "advice/advice.h"
#include "diagnostics/diagnosis.h"
#include "format/json.h"

/* The results for one run. All pointers are borrowed. */
typedef struct og_analysis {
    const char *name; /* of the trace */
    const og_diagnosis *diagnosis;
    const og_stats *stats;
    const og_advice *advice;
    /* The run's own work and span. After --what-if, `stats` has the changed ones. */
    uint64_t traced_work_ns, traced_span_ns;
    uint64_t traced_simulated_ns; /* on the traced threads; only after --what-if */
    og_strings what_ifs;
    og_focus focus;
    uint64_t threads; /* the thread count that the findings are for, or OG_TRACED_THREADS */
    const char *source_folder; /* or NULL */
} og_analysis;

/* Why the span is a bound or an estimate, as sentences. The caller frees them. */
og_strings og_list_caveats(const og_analysis *analysis);
/* A remark that qualifies the parallelism, or NULL. The caller frees it. */
char *og_explain_parallelism(const og_analysis *analysis);
/* "phase solve, from 2 s"; NULL for the whole run. The caller frees it. */
char *og_describe_focus(const og_focus *focus);
/* How long the run would take with the what-ifs. */
uint64_t og_supposed_elapsed_ns(const og_analysis *analysis);

void og_write_stats_text(og_writer *out, const og_analysis *analysis);
void og_write_stats_json(og_writer *out, const og_analysis *analysis);
/* The same inside other JSON, with at most `max` entries in each array. */
void og_put_stats(og_json *json, const char *key, const og_analysis *analysis, size_t max);
/* One object, without the gains, the predictions and the critical path. */
void og_put_figures(og_json *json, const og_analysis *analysis);
void og_write_tasks_csv(og_writer *out, const og_stats *stats);
void og_write_regions_csv(og_writer *out, const og_analysis *analysis);
void og_write_messages_csv(og_writer *out, const og_dag *dag);

/* The two runs of otter-graph diff. */
typedef struct {
    const og_analysis *sides[2]; /* the old and the new */
    const char *difference;      /* from og_first_difference; NULL if the shapes are the same */
    bool has_passed;
} og_comparison;

void og_write_comparison(og_writer *out, const og_comparison *comparison);
void og_write_comparison_json(og_writer *out, const og_comparison *comparison);
