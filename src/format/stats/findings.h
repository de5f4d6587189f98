/* The first part of stats: where the threads' time went, and what to change. */
#pragma once

#include "format/stats/stats_output.h"

/* Writes the source location, the evidence, the advice and the gain, in two sentences. */
void og_put_finding(og_writer *out, const og_analysis *analysis, const og_finding *finding);
void og_put_finding_json(og_json *json, const og_analysis *analysis, const og_finding *finding);

void og_put_findings_text(og_writer *out, const og_analysis *analysis);
/* Sentences on what the findings cannot show. The caller frees them. */
og_strings og_list_notes(const og_analysis *analysis);
/* Writes only the notes, which are the last part of og_put_findings_text. */
void og_put_notes(og_writer *out, const og_analysis *analysis);
/* Writes the keys thread_time, findings and notes. */
void og_put_findings_json(og_json *json, const og_analysis *analysis);
