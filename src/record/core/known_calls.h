/* Which functions of the OpenMP runtimes and of MPI the recorder knows: those that it wraps, and
 * those that never wait for another thread or rank. */
#pragma once

#include "record/core/symbols.h"

/* Whether the name is one of MPI's, libgomp's or libomp's that is neither. `wrappers` are the
 * recorder's symbols. A Fortran name counts as its twin in C. */
bool og_is_unknown_call(const og_symbol_table *wrappers, const char *name);
