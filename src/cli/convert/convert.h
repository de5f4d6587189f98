/* What the user asks of a conversion, and the conversion of one trace. */
#pragma once

#include "cli/loading.h"

typedef struct {
    const char *output, *folder; /* at most one of them */
    og_options options;
    bool compresses, skips_existing, shows_notes;
} og_convert_settings;

/* As og_parse_options. */
OG_MUST_CHECK bool og_parse_conversion(int argc, char **argv, og_convert_settings *self,
                                       og_operands *operands, og_exit *status);
/* Does what has been parsed: converts one trace, or a batch. */
og_exit og_run_conversion(og_convert_settings *settings, og_operands operands);

/* `output` is NULL for standard output. Messages go to `text`. */
og_exit og_convert_trace(const og_convert_settings *settings, const og_input *input,
                         const char *output, og_writer *text);

og_exit og_convert_batch(const og_convert_settings *settings, og_operands operands);
