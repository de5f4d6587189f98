/* The answer of otter-graph scale, for people, for scripts and as plots. */
#pragma once

#include "advice/growth.h"
#include "analysis/scaling/forecast.h"
#include "format/stats/stats_output.h"

typedef struct {
    const og_series *series;
    og_growth growth;
    og_analysis *largest; /* of the largest size's median run */
    og_forecasts forecasts;
} og_scaling;

typedef enum {
    OG_RUN_ROWS,
    OG_CONSTRUCT_ROWS,
    OG_FUNCTION_ROWS,
    OG_PREDICTED_ROWS
} og_scaling_rows;

/* Sentences on what spoils the measurement. The caller frees them. */
og_strings og_list_scaling_warnings(const og_scaling *scaling);

void og_write_scaling_text(og_writer *out, const og_scaling *scaling);
void og_write_scaling_json(og_writer *out, const og_scaling *scaling);
void og_write_scaling_csv(og_writer *out, const og_scaling *scaling, og_scaling_rows rows);
void og_write_scaling_svg(og_writer *out, const og_scaling *scaling);
void og_write_scaling_html(og_writer *out, const og_scaling *scaling);
