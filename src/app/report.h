/* Puts a report together: the figures, the activity, four levels of pictures, and closeups
 * of what the findings are about. */
#pragma once

#include "app/convert.h"
#include "format/report/html.h"

/* All that it points to must outlive the report. */
typedef struct {
    const char *name;  /* the trace's */
    og_view *selected; /* what the pictures show */
    const og_view_request *view;
    const og_dot_writer *dot_writer;
    const char *source_folder; /* or NULL */
    bool is_served;            /* by the explorer */
    /* In the style of `dot_writer`. The report sets it, so that pictures mark its findings. */
    const og_analysis **marked;
} og_report_request;

/* Releases the run's timeline, unless the report is served. */
og_report *og_make_report(og_run *run, const og_report_request *request);
void og_report_free(og_report *report);

/* Why a picture is reduced or missing, for the caller to free; NULL if it is neither. */
char *og_describe_loss(const char *subject, const og_picture *picture, og_draw_status outcome,
                       bool has_budget);

/* Makes a report, writes it and frees it. */
og_converted og_write_report(og_writer *out, og_run *run, const char *name, og_view *selected,
                             const og_conversion *conversion);
