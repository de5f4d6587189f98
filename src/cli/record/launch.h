/* Starts a program with the recorder preloaded, and collects the recorder's notices. */
#pragma once

#include "base/memory.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int status;            /* as waitpid gives it */
    bool has_run;          /* false, after a message, if the program could not be started */
    og_strings journals;   /* the folders of its processes, in the order that they were opened */
    og_strings failures;   /* why other processes are not recorded */
    uint64_t beyond_limit; /* how many of the failures are due to the size limit */
    og_strings warnings;
} og_launch;

/* False, after a message, if nothing was started. Free the launch either way. */
OG_MUST_CHECK bool og_launch_program(og_launch *launch, const char *folder, char **words);
void og_launch_free(og_launch *launch);

/* Why a program has left no trace, with the cure, if a look at its file tells; else NULL. */
const char *og_explain_no_trace(const char *program);
