/* The calls that open and close one-sided epochs, other than fences. */
#pragma once

#include "record/mpi/call.h"

/* For a call with the role OG_BOUNDS_EPOCH, which has succeeded. */
void og_write_epoch(const og_mpi_call *call);
