/* Source lines are looked up after the run, by when its program may have been rebuilt or removed.
 * So the journal gets a copy, which the processes of a run share. */
#pragma once

#include <stdbool.h>

/* Does nothing if the module is not the user's own, or too large. `may_take_long` lifts the bound
 * on its size that keeps the copying from showing in the trace. */
void og_copy_module(const char *path, const char *build_id, bool may_take_long);
