/* Finds the frame of a call stack that is the user's own. */
#pragma once

#include "journal/modules.h"

typedef struct {
    uint32_t module;
    uint64_t address;      /* within the call; 0 if the site has no address */
    og_source_frame frame; /* without a line, it may still have a symbol for its function */
} og_own_frame;

/* For a call of libc, which often comes through code such as std::thread's. A site without a stack
 * has one frame, and those that are inlined into it. */
og_own_frame og_find_own_frame(og_modules *modules, const og_journal_site *site);
