/* The HTML report. Its levels are pictures of one run, from an outline to the detail. */
#pragma once

#include "analysis/timeline/activity.h"
#include "format/format.h"
#include "format/report/subjects.h"
#include "view/request.h"

typedef struct {
    const char *name;
    og_picture picture;
    const char *svg; /* NULL if it could not be drawn */
    char *note;      /* why it is reduced or missing, or NULL */
} og_report_level;

typedef struct og_report {
    og_analysis analysis;
    const og_activity *activity;
    const og_report_level *levels;
    size_t level_count;
    /* Pictures around the subjects of findings that no level shows. They follow the levels. */
    size_t closeup_count;
    og_subjects subjects;
    og_view_kind kind; /* that --view asks for */
    bool is_served;    /* by the explorer, so the report's script may ask for more */
} og_report;

/* Writes the whole HTML file. */
void og_put_report(og_writer *out, const og_report *report);
/* Writes one level, as the keys of an open JSON object. */
void og_put_report_level(og_json *json, const og_report_level *level, const og_report *report);
/* Writes the keys that name a lane of the timeline: `count` rows, from `first` on. */
void og_put_lane_name(og_json *json, const og_dag *dag, og_thread_row first, uint32_t count);
