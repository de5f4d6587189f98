/* The analysis for people, for scripts and for spreadsheets. */
#pragma once

#include "analysis/advice.h"
#include "base/diagnosis.h"
#include "base/writer.h"

typedef struct {
    const char *name; /* of the trace */
    const og_diagnosis *diagnosis;
    const og_stats *stats;
    const og_advice *advice;
    /* As traced; they differ from those of `stats` after --what-if. */
    uint64_t traced_work_ns, traced_span_ns;
    og_strings what_ifs; /* borrowed */
} og_study;

/* Why the span is a bound or an estimate, as sentences. The caller frees them. */
og_strings og_list_caveats(const og_study *study);
/* One sentence with its figures, and one with the cure. */
void og_put_finding(og_writer *out, const og_stats *stats, const og_finding *finding);

void og_write_stats_text(og_writer *out, const og_study *study);
void og_write_stats_json(og_writer *out, const og_study *study);
void og_write_tasks_csv(og_writer *out, const og_stats *stats);
/* `difference` is that of og_first_difference. */
void og_write_comparison(og_writer *out, const og_stats *old, const og_stats *new,
                         const char *difference);
