/* Divides the time of each MPI call, by when its partners came. docs/mpi.md has the rules. */
#pragma once

#include "model/mpi/waits/needs.h"

/* Fills in `model->call_parts`, and frees the needs. The time axis must be settled. All shards call
 * it. */
void og_divide_calls(og_model *model, og_needs *needs);
