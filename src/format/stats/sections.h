/* The sections of stats that have files of their own, each as text and as JSON. */
#pragma once

#include "format/stats/stats_output.h"

/* findings.c: where the threads' time went, and what to change. */

typedef struct {
    const char *key, *words;
    uint64_t ns;
} og_time_part;

typedef struct {
    og_time_part each[9]; /* the work comes first */
} og_time_parts;

og_time_parts og_parts_of_thread_time(const og_analysis *analysis);

/* The finding's file:line or, if that is unknown, its name. The caller frees it. */
char *og_location_of_finding(const og_analysis *analysis, const og_finding *finding);
/* The source location, the evidence, the advice and the gain, in two sentences. The caller frees
 * them. */
char *og_describe_finding(const og_analysis *analysis, const og_finding *finding);
/* Writes a finding as an item of a list. */
void og_put_finding(og_writer *out, const og_analysis *analysis, const og_finding *finding);
void og_put_finding_json(og_json *json, const og_analysis *analysis, const og_finding *finding);

/* The list alone. Its heading says that it is for `count` of `noun`, unless that is 0. */
void og_put_findings(og_writer *out, const og_analysis *analysis, uint64_t count, const char *noun);
void og_put_findings_text(og_writer *out, const og_analysis *analysis);
/* Sentences on what the findings cannot show. The caller frees them. */
og_strings og_list_notes(const og_analysis *analysis);
/* Without the note on the heaviest functions, which a picture's caption lists itself. */
og_strings og_list_notes_for_caption(const og_analysis *analysis);
/* Writes only the notes, which are the last part of og_put_findings_text. */
void og_put_notes(og_writer *out, const og_analysis *analysis);
/* Writes the key thread_time_words: what the text calls each key of thread_time. */
void og_put_thread_time_words(og_json *json, const og_analysis *analysis);
/* Writes the keys thread_time, findings and notes. */
void og_put_findings_json(og_json *json, const og_analysis *analysis);

/* functions.c: what the call stacks say, and the serial stretches. */

void og_put_functions_text(og_writer *out, const og_analysis *analysis);
void og_put_stretches_text(og_writer *out, const og_analysis *analysis);
/* `lead`, and then "mostly in solve" or "40% in solve and 25% in sort"; nothing if none is known.
 */
void og_put_heaviest(og_writer *out, const char *lead, const og_names *names,
                     const og_heaviest *heaviest);
/* The same as the key functions. */
void og_put_heaviest_json(og_json *json, const og_names *names, const og_heaviest *heaviest);
/* "--what-if solve=2", ready for a shell; with FUNCTION for a name that is too long or too odd. */
void og_put_what_if_faster(og_writer *out, const og_names *names, uint32_t function);
/* Writes the keys serial_stretches, samples and functions, with at most `max` rows. */
void og_put_functions_json(og_json *json, const og_analysis *analysis, size_t max);

/* processes.c: the processes of a run. */

/* `lead`, and then "rank 2" or "process 2". */
void og_put_process_name(og_writer *out, const char *lead, const og_dag *dag, uint32_t process);
/* True if, for instance, only some ranks were recorded. A bare number would then be ambiguous. */
bool og_ranks_differ_from_processes(const og_dag *dag);
/* These three write nothing where they have nothing to say. */
void og_put_efficiencies(og_writer *out, const og_stats *stats, const og_ranks *ranks);
void og_put_process_table(og_writer *out, const og_stats *stats, const og_ranks *ranks);
void og_put_call_waits(og_writer *out, const og_dag *dag, const og_ranks *ranks);
/* Lists at most `max` processes. */
void og_put_processes_json(og_json *json, const og_stats *stats, const og_ranks *ranks, size_t max);

/* clocks.c: the time axis. */

/* Sentences on how sure it is, for the caller to free; NULL if all processes share a clock. */
char *og_describe_clocks(const og_axis *axis);
void og_put_clocks_json(og_json *json, const og_axis *axis);

/* stops/: where each thread was when a run was cut short. A run that ended has no text. */

/* A sentence on a deadlock, or on why one cannot be told. */
void og_put_stop_verdict(og_writer *out, const og_dag *dag);
void og_put_deadlock_text(og_writer *out, const og_dag *dag);
void og_put_stops_text(og_writer *out, const og_dag *dag);
/* At most `max` threads, and as many waiting tasks. */
void og_put_stops_json(og_json *json, const og_dag *dag, size_t max);

/* "callers", which is empty for OG_NONE; and "label", for a kernel of Kokkos. */
void og_put_callers_json(og_json *json, const og_names *names, uint32_t site);
/* "name" without the callers, and "full_name" if the row's `name` has any. */
void og_put_row_name_json(og_json *json, const og_names *names, uint32_t site, const char *name);
