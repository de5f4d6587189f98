/* A loop of failed polls is recorded as one wait, with the gaps in which the thread did next to
 * nothing. */
#pragma once

#include "record/mpi/call.h"

/* Just before the real call. Returns whether the thread has only waited since a failed poll. */
bool og_has_only_waited(const og_mpi_call *call);
/* Just after it: enters the poll, or lets the last one go on. */
void og_enter_poll(const og_mpi_call *call, bool has_only_waited, bool has_failed);
/* After a poll has failed: true once for each place of a wait that has lasted a while. */
bool og_should_note_awaited(const og_mpi_call *call);
/* Leaves a poll that has found nothing. */
void og_leave_failed_poll(const og_mpi_call *call);
