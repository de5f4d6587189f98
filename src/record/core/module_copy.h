/* Source lines are looked up after the run, by when its program may have been rebuilt or removed.
 * So the journal gets a copy, which the processes of a run share. */
#pragma once

#include "record/core/module_map.h"

/* Does nothing if the module is not the user's own, or is larger than `max_bytes`: the time to copy
 * it may show in the trace. Returns whether the module was to be copied. */
bool og_copy_module(const og_mapped_module *module, uint64_t max_bytes);
