/* The processes of MPI_COMM_WORLD, as analysers. MPI ends them all if a call fails. */
#pragma once

#include "distributed/analysers.h"

/* Call these two only between MPI_Init and MPI_Finalize. */
og_analysers og_analysers_of_world(void);
/* This analyser's part of the cores of its node. */
size_t og_share_of_cores(void);
