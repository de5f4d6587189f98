/* The global definitions, written when the program ends. */
#pragma once

#include "record/recorder.h"

/* `tracks` is by number. */
void og_write_definitions(OTF2_GlobalDefWriter *writer, og_track *const *tracks, uint32_t count,
                          uint64_t start_time);
