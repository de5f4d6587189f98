/* Finds the calls that a program could do without: barriers, and small messages or collectives that
 * follow one like them with next to no work in between. */
#pragma once

#include "model/mpi/matching.h"

/* For the operations of the present process. It fills in the
 * model's `repeated_calls`. */
void og_mark_repeated_calls(const og_matching *matching, const og_operations *operations,
                            const og_membership *communicators);
