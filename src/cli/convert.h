/* What the user asks of a conversion, and the conversion of one trace. */
#pragma once

#include "cli/single.h"
#include "format/output.h"

#include "view/view.h"

typedef enum {
    OG_FORMAT_DOT,
    OG_FORMAT_GRAPHML,
    OG_FORMAT_GRAPHMLZ,
    OG_FORMAT_SVG,
    OG_FORMAT_PNG,
    OG_FORMAT_PDF,
    OG_FORMAT_HTML,
    OG_FORMAT_JSON,
    OG_FORMAT_PERFETTO,
    OG_FORMAT_COUNT,
} og_graph_format;

/* Each is also its files' extension, but for Perfetto's. */
extern const char *const og_format_names[OG_FORMAT_COUNT];

typedef struct {
    const char *output, *folder; /* at most one of them */
    og_graph_format format;
    bool compresses, recovers, skips_existing, shows_notes;
    uint64_t jobs;
    og_view_request view;
    og_look look;

} og_conversion;

/* As og_parse_options. */
OG_MUST_CHECK bool og_parse_conversion(int argc, char **argv, og_conversion *settings,
                                       og_operands *operands, og_exit *status);

/* `output` is NULL for standard output. Messages go to `text`. */
og_exit og_convert_trace(const og_conversion *settings, const og_source *source, const char *output,
                         og_writer *text);

og_exit og_convert_batch(const og_conversion *settings, og_operands operands);
