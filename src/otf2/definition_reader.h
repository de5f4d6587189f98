/* Reads the global definitions with libotf2, and checks the references among them. */
#pragma once

#include "otf2/framing.h"
#include "otf2/references.h"

#include <otf2/otf2.h>

/* Reads the records that `check` finds whole, and advances the check meanwhile. Returns the count
 * of records read. */
uint64_t og_read_definitions(OTF2_Reader *reader, og_definition_check *check,
                             og_definitions *definitions, og_dangling *dangling);
