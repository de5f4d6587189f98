/* Reads the global definitions with libotf2, and checks the references among them. */
#pragma once

#include "otf2/references.h"

#include <otf2/otf2.h>

/* Reads no more than `count` records. Returns how many it read. */
uint64_t og_read_definitions(OTF2_Reader *reader, uint64_t count, og_definitions *definitions,
                             og_dangling *dangling);
