/* Whether a trace passes, and why, for people and for programs. */
#pragma once

#include "base/writer.h"
#include "diagnostics/diagnosis.h"

typedef struct {
    bool is_strict;
    bool shows_notes;
    bool uses_colour;
    bool is_allowed[OG_CODE_COUNT];
} og_policy;

bool og_passes(const og_diagnosis *diagnosis, const og_policy *policy);

/* These take a finished diagnosis. `name` is the trace's. */

/* The faults alone; none for a healthy trace. */
void og_write_faults(og_writer *out, const og_diagnosis *diagnosis, const og_policy *policy);
/* If the input is not a trace at all, writes one line that says so, and returns true. */
bool og_write_if_no_trace(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                          const og_policy *policy);
void og_write_verdict_text(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                           const og_policy *policy);
/* One object of the "traces" array. */
void og_write_verdict_json(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                           const og_policy *policy);
/* One testcase element. */
void og_write_verdict_junit(og_writer *out, const char *name, const og_diagnosis *diagnosis,
                            const og_policy *policy);

void og_write_explanation(og_writer *out, og_code code);
