/* A loaded run, with its report and all else that is needed to answer the page's requests. */
#pragma once

#include "app/convert.h"
#include "app/run.h"
#include "explore/lanes.h"
#include "explore/scene_cache.h"
#include "explore/server.h"

typedef struct {
    og_style_options style;
    og_dot_writer dot_writer;
    og_view_request request;
    og_critical_paths paths;
    og_view *whole, *selected;
    og_report *report;
    og_writer page;
    og_scene_cache scenes;
    og_lanes lanes;
} og_explorer;

/* What the run must be loaded with. */
#define OG_BUILD_TO_EXPLORE ((og_build_request){OG_KEEP_MOMENTS, .divides_thread_time = true})

/* Borrows the run, its name, and the texts in `asked`. Returns NULL or, if the run lacks the part
 * that is asked for, a message for the caller to free. Free the explorer either way. */
OG_MUST_CHECK char *og_explorer_new(og_explorer **explorer, og_run *run, const char *name,
                                    const og_conversion *asked);
void og_explorer_free(og_explorer *explorer);

/* Answers the page's requests, which data/report/server.js makes. `data` is an og_explorer. */
og_http_handler og_answer_request;
