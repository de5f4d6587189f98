/* The debug information of a journal's modules. */
#pragma once

#include "base/containers/id_map.h"
#include "journal/debug_info.h"
#include "journal/journal.h"

/* Opens each module when it is first needed, since most frames lie in modules that give no place.
 * Starts zeroed, but for the journal. */
typedef struct {
    const og_journal *journal;
    og_id_map numbers; /* of the opened builds */
    OG_ARRAY(og_debug_info *) infos;
    const char *missing; /* the first module that was needed, and whose build is gone */
} og_modules;

/* These give NULL if the build that ran is gone. The caller closes the result of the first. */
og_debug_info *og_open_module(const og_journal *journal, uint32_t module);
og_debug_info *og_info_of_module(og_modules *modules, uint32_t module);
void og_close_modules(og_modules *modules);
