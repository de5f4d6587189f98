/* Notes what a call waits for before it is made, in case it never returns. A poll does return,
 * and notes that after it has failed. */
#pragma once

#include "record/mpi/arguments.h"
#include "record/mpi/requests.h"

/* After MPI_Init or MPI_Session_init. */
void og_prepare_awaits(const og_mpi_call *call);
/* The first is for a call that takes no requests. */
void og_await_arguments(og_mpi_call *call);
void og_await_requests(const og_mpi_call *call, const og_handle *handles, int count);
/* For a receive or a collective that has been started. It lets other ranks go on, whether a call
 * waits for it or not. */
void og_note_posted(const og_mpi_call *call, const og_request *request);
