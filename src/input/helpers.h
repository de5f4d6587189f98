/* The plain processes, which have used neither OpenMP nor MPI, that are no part of their run. */
#pragma once

#include "input/sources.h"

/* Drops these from `first` on, before their journals are finished:
 * - all of an MPI run, such as mpirun and the scripts around each rank;
 * - tools with threads that a batch script's LD_PRELOAD has reached, each of which is a run of its
 *   own beside the program's;
 * - a process's folder under an earlier name, in a copy that was made during its job and again
 *   afterwards.
 * The other plain processes of a run that uses OpenMP go to the end, with `is_helper` set. */
void og_leave_out_helpers(og_sources *sources, size_t first);
