/* The analysis as one JSON object, for stats --json and for the HTML report. */
#pragma once

#include "format/json.h"
#include "format/stats/stats_output.h"

/* Each array has at most `max` entries. */
void og_put_stats(og_json *json, const char *key, const og_analysis *analysis, size_t max);
