/* A thread's initial task and the names of its tasks, for the readers of OpenMP, pthreads and MPI.
 */
#pragma once

#include "import/event_reader.h"

/* The name of the task that `thread` numbers `generation` in `team`, which may be OG_ANY_TEAM. */
uint64_t og_name_task(og_translator *out, uint64_t team, uint32_t thread, uint32_t generation);
/* A new name, for a task that no event names. */
uint64_t og_name_unnamed_task(og_translator *out);
/* A name for a team that no other location has. */
uint64_t og_private_team(const og_translator *out, uint64_t number);
/* Runs the thread's initial task, which may be new, from the time since which the thread is idle.
 */
void og_start_initial_task(og_translator *out);

/* The running task. A thread that acts outside any team, as a pthread may, gets an initial task of
 * its own. */
static inline uint64_t og_acting_task(og_translator *out)
{
    if (out->current == OG_NO_TASK)
        og_start_initial_task(out);
    return out->current;
}
