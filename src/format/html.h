/* What an HTML report shows. */
#pragma once

#include "analysis/activity.h"
#include "format/format.h"
#include "format/stats_output.h"

typedef struct {
    const char *name;
    og_page page;
    const char *svg; /* NULL if it could not be drawn */
} og_report_picture;

typedef struct og_report {
    og_study study;
    const og_activity *activity;
    const og_report_picture *pictures;
    size_t picture_count;
} og_report;
