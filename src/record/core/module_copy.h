/* Source lines are looked up after the run, by when its program may have been rebuilt or removed.
 * So the journal gets a copy, which the processes of a run share. */
#pragma once

#include <stdbool.h>

/* Does nothing if the module is not the user's own, or is too large. A large module is copied only
 * if `may_take_long`, because the time to copy it would otherwise show in the trace. */
void og_copy_module(const char *path, const char *build_id, bool may_take_long);
