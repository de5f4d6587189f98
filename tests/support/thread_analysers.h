/* Analysers that are threads of this process, so that a test needs no MPI. */
#pragma once

#include "distributed/analysers.h"

/* Calls `work` on `count` threads at once. */
void run_analysers(uint32_t count, void (*work)(void *data, const og_analysers *analysers),
                   void *data);
