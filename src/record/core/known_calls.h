/* Which functions of the OpenMP runtimes and of MPI the recorder knows: those that it wraps, and
 * those that never wait for another thread or rank. */
#pragma once

#include "record/core/symbols.h"

/* Whether the name is a function of MPI, libgomp or libomp that is neither wrapped nor harmless.
 * `wrappers` are the recorder's symbols. A Fortran name counts as the C name. */
bool og_is_unknown_call(const og_symbol_table *wrappers, const char *name);
