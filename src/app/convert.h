/* From a run to one of the formats. */
#pragma once

#include "app/run.h"
#include "format/format.h"

typedef struct {
    const og_output_format *format;
    og_view_request view;
    og_style_options style;
    const char *source_folder; /* for a report, or NULL */
} og_conversion;

typedef struct {
    char *mistake; /* if the selection names nothing; the caller frees it */
    og_draw_status drawing;
    uint32_t nodes;         /* of the view that was written, or 0 */
    uint32_t asked_nodes;   /* that a picture would have, but for the size of a page, or 0 */
    uint64_t dropped_edges; /* of the view that was written */
    og_strings messages;    /* on pictures that are reduced or missing; the caller frees them */
} og_converted;

/* What the run must be loaded with. */
og_build_request og_build_request_for(const og_conversion *conversion);
/* `name` is the trace's. It may release the run's timeline. */
og_converted og_convert(og_writer *out, og_run *run, const char *name,
                        const og_conversion *conversion);
