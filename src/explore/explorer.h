/* A loaded run, with its report and all else that is needed to answer the page's requests. */
#pragma once

#include "app/run.h"
#include "explore/lanes.h"
#include "explore/scene_cache.h"
#include "explore/server.h"

typedef struct {
    og_style_options style;
    og_dot_writer report_dot_writer, dot_writer;
    og_view_request request;
    og_critical_paths paths;
    og_view *whole;
    og_report *report;
    og_writer page;
    og_scene_cache scenes;
    og_lanes lanes;
} og_explorer;

/* What the run must be loaded with. */
#define OG_BUILD_TO_EXPLORE ((og_build_request){OG_KEEP_MOMENTS, .divides_thread_time = true})

/* Borrows the run, its name, and the folder of its code, which may be NULL. */
og_explorer *og_explorer_new(og_run *run, const char *name, const char *source_folder,
                             og_style_options style);
void og_explorer_free(og_explorer *explorer);

/* Answers the page's requests, which data/report/server.js makes. `data` is an og_explorer. */
og_http_handler og_answer_request;
