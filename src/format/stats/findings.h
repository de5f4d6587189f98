/* The verdict: where the time of the threads went, and what to change. */
#pragma once

#include "format/json.h"
#include "format/stats/stats_output.h"

/* The place, the evidence, the cure and the gain, in two sentences. */
void og_put_finding(og_writer *out, const og_analysis *study, const og_finding *finding);
void og_put_finding_json(og_json *json, const og_analysis *study, const og_finding *finding);

void og_put_findings_text(og_writer *out, const og_analysis *study);
/* What the findings leave out, as sentences. The caller frees them. */
og_strings og_list_notes(const og_analysis *study);
/* The last part of the verdict, alone. */
void og_put_notes(og_writer *out, const og_analysis *study);
/* The keys thread_time, findings and notes. */
void og_put_findings_json(og_json *json, const og_analysis *study);
