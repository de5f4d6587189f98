/* What an HTML report shows. */
#pragma once

#include "analysis/timeline/activity.h"
#include "format/format.h"
#include "format/json.h"
#include "format/stats/stats_output.h"

typedef struct {
    const char *name;
    og_picture picture;
    const char *svg; /* NULL if it could not be drawn */
    char *note;      /* why it is reduced or missing, or NULL */
} og_report_level;

typedef struct og_report {
    og_analysis study;
    const og_activity *activity;
    const og_report_level *pictures;
    size_t picture_count;
    bool is_served; /* by the explorer, which the page may then ask for more */
} og_report;

/* The whole page. */
void og_put_report(og_writer *out, const og_report *report);
/* The members of a JSON object that the page draws a picture from. */
void og_put_report_level(og_json *json, const og_report_level *level, const og_analysis *study);
/* Those that name a lane of `count` threads, which begins with the thread `first`. */
void og_put_lane_name(og_json *json, const og_dag *dag, uint32_t first, uint32_t count);
