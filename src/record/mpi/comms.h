/* Gives each communicator and window a key that all its members compute without communicating. A
 * message from the recorder would hang a run in which some rank is not recorded. */
#pragma once

#include "record/mpi/call.h"
#include "record/mpi/interface.h"

/* After MPI_Init or MPI_Session_init. */
void og_name_world(const og_mpi_call *call);
/* Before MPI_Finalize or MPI_Session_finalize. */
void og_leave_world(const og_mpi_call *call);
void og_name_session_comm(og_handle made, const char *tag);
/* `parent` is the communicator that all members have passed, or NULL. `made` may be
 * MPI_COMM_NULL. */
void og_name_comm(og_handle made, const og_handle *parent);
/* Call it before a call that duplicates `parent`. */
void og_expect_copy(og_handle parent);
void og_name_window(og_handle made, og_handle parent);
/* Their numbers in the journal, or OG_NONE if they have none. */
uint32_t og_number_comm(const og_mpi_call *call, og_handle comm);
uint32_t og_number_window(const og_mpi_call *call, og_handle window);
/* A persistent collective or a partitioned message is matched once, when it is made, and may then
 * be started in any order. So each gets a number as if it had a copy of `comm` to itself. */
uint32_t og_number_persistent(const og_mpi_call *call, og_handle comm);
uint32_t og_number_partitioned(const og_mpi_call *call, og_handle comm, bool is_send, uint32_t peer,
                               uint32_t tag);
/* These two tell users which communicator is meant. `number` may be OG_NONE. */
void og_write_comm_origin(const og_mpi_call *call, uint32_t number);
void og_write_comm_name(const og_mpi_call *call, uint32_t number, const char *name);
/* The ranks that the members of a group have in another. The caller frees them. */
int *og_ranks_within(og_handle group, og_handle whole, int *size);
/* Whether a handle is known to be valid. Only then may it be numbered before a call, since MPI's
 * own checks are to see a wrong argument first. */
bool og_is_valid_handle(og_handle handle);
/* For the result of a call that duplicates a communicator, which may not be touched yet. */
void og_note_valid_handle(og_handle handle);
