/* Partitioned messages. Each start of such a request is one message, whose parts are marked as they
 * become ready or arrive. */
#pragma once

#include "record/mpi/requests.h"

/* For MPI_Psend_init or MPI_Precv_init, which has succeeded. */
og_request og_partitioned_request(const og_mpi_call *call);
/* Makes a call of MPI_Pready, its kin or MPI_Parrived, and returns its error code. */
int og_record_parts(og_mpi_call *call);
/* For the end of a receive, which needs all parts. */
void og_write_all_parts(const og_mpi_call *call, const og_request *of);
