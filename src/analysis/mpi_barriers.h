/* Takes MPI's barriers out of a run. */
#pragma once

#include "graph/dag.h"

/* Whether the site is a call of MPI_Barrier or MPI_Ibarrier. */
bool og_is_mpi_barrier(const og_names *names, uint32_t site);
/* Ranks may meet in one barrier from different lines, and none can leave it out alone. So this adds
 * OG_REMOVE_BARRIER to each barrier that meets one which has that edit. All shards call it. */
void og_remove_partner_barriers(og_edits *edits, const og_dag *dag);
