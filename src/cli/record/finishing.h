/* Turns the journals of a run into archives, and tells the user what those lack. */
#pragma once

#include "base/memory.h"

enum {
    OG_MAX_FAILURES_SHOWN = 3
};

/* The processes that could not write a journal, and those among them for which there was no room.
 */
typedef struct {
    uint64_t count, beyond_limit;
} og_losses;

typedef struct {
    size_t processes;    /* that have a trace */
    bool is_whole;       /* each of those got to its end, and has an archive now */
    size_t removed;      /* processes whose folders are gone */
    uint64_t world_size; /* the ranks of their largest MPI job, or 0 */
    bool misses_window;  /* no process has run in one */
} og_finished_run;

/* Both take the folders of the run's processes, in the order of their start. */
bool og_uses_mpi(const og_strings *journals);
og_finished_run og_finish_run(const og_strings *journals, bool uses_mpi, og_losses losses);
