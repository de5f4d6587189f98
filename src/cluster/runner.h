/* Runs a command on several analysers. All of them run the same code, and only the first prints. */
#pragma once

#include "cli/cli.h"
#include "distributed/analysers.h"

/* Each analyser uses `threads` threads, unless -j is given. All return the same status. */
og_exit og_run_on_analysers(const og_analysers *all, size_t threads,
                            og_exit (*command)(int argc, char **argv), int argc, char **argv);
/* og_convert_command, with the limits that analysers have. */
og_exit og_convert_on_analysers(int argc, char **argv);
