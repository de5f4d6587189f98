/* Writes sites into the journal, with the frames and modules that they name. Their source lines are
 * looked up afterwards. */
#pragma once

#include "record/core/sites.h"

/* Return addresses, innermost first. */
typedef struct {
    const void *const *frames;
    size_t count;
} og_call_stack;

/* The number of the site, which is written if it is new. Call it on the recorder's own stack. It
 * takes a lock, but never calls malloc or the loader. */
uint32_t og_write_site(const og_call_site *call, og_call_stack stack);
