/* The two steps of otter-graph scale. */
#pragma once

#include "cli/options.h"
#include "format/scaling/scaling_output.h"

typedef struct {
    OG_ARRAY(uint64_t) counts; /* rising; none if the traces exist */
    uint64_t repeats;
    const char *folder, *output;
    bool is_weak, writes_json, writes_csv;
    size_t csv_rows; /* an og_scaling_rows */
    double min_efficiency;
    og_options options;
} og_scale_settings;

/* Records the program at each count, and appends the folders to `paths`. Returns the status of the
 * first run that fails, after its output. */
og_exit og_record_series(const og_scale_settings *settings, og_operands words, og_strings *paths);
/* Reads the traces, and writes the answer. */
og_exit og_compare_series(const og_scale_settings *settings, og_operands traces);
/* Whether -o names an HTML page; otherwise it is an SVG picture. */
bool og_is_page(const char *output);
