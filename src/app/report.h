/* Puts a report together: the figures, the activity, and four pictures. */
#pragma once

#include "app/convert.h"

/* `selected` is what the pictures show. Releases the run's timeline. */
og_converted og_write_report(og_writer *out, og_run *run, const char *name, og_view *selected,
                             const og_conversion *conversion);
