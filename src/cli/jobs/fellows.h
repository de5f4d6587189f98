/* Where a command is one of several analysers. All run it alike, and only the first is heard. */
#pragma once

#include "cli/cli.h"
#include "distributed/analysers.h"

/* Runs the command among them, on so many threads unless it is told otherwise. Returns the same for
 * all. */
og_exit og_run_among(const og_analysers *analysers, size_t threads,
                     og_exit (*command)(int argc, char **argv), int argc, char **argv);

/* NULL for a command that runs alone, and during a job that does. */
const og_analysers *og_fellows(void);
size_t og_threads_of_fellow(void);
void og_work_alone(bool is_alone);
/* Comes before all else that they do together. False, with a message, if some have given up. */
OG_MUST_CHECK bool og_meet_fellows(void);
