/* The output of otter-graph diff. */
#pragma once

#include "format/stats/stats_output.h"

typedef struct {
    const og_analysis *sides[2]; /* the old and the new */
    const char *difference;      /* from og_first_difference; NULL if the shapes are the same */
    bool has_passed;
} og_comparison;

void og_write_comparison(og_writer *out, const og_comparison *comparison);
void og_write_comparison_json(og_writer *out, const og_comparison *comparison);
