/* Source lines are looked up after the run, by when its program may have been rebuilt or removed.
 * So the journal gets a copy, which the processes of a run share. */
#pragma once

#include "record/core/module_map.h"

/* Does nothing if the module is not the user's own, or is too large. A large module is copied only
 * if `may_take_long`, because the time to copy it would otherwise show in the trace. Returns
 * whether the module was to be copied. */
bool og_copy_module(const og_mapped_module *module, bool may_take_long);
