/* The records of call stacks, for the readers of samples and of instrumented functions. */
#pragma once

#include "import/event_reader.h"

/* Whether the region is a function of the program. */
bool og_is_function(const og_archive *archive, const og_region *region);
og_site og_function_of_region(const og_definitions *definitions, uint32_t region);
/* Returns the new frame. `caller` may be OG_NONE, and `line` NULL. */
uint32_t og_add_frame(og_translator *out, uint32_t caller, og_site function,
                      const og_source_location *line);
/* For the running task, if there is one. */
void og_emit_sample(og_translator *out, uint32_t frame, og_mark mark, uint64_t ticks);
