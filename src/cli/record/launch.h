/* Starts a program with the recorder preloaded, and collects the recorder's notices. */
#pragma once

#include "cli/record/process_table.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int status;             /* as waitpid gives it */
    bool has_run;           /* false, after a message, if the program could not be started */
    og_process_table table; /* the program is its first process */
} og_launch;

/* The real path of the recorder; or NULL, after a message. The caller frees it. */
char *og_find_recorder(void);
/* False, after a message, if nothing was started. Free the launch either way. */
OG_MUST_CHECK bool og_launch_program(og_launch *launch, const char *folder, char **words);
void og_launch_free(og_launch *launch);

/* Why the recorder did not start in a program, with the cure, if a look at its file tells; else
 * NULL. */
const char *og_explain_no_trace(const char *program);
/* The same, for why the recorder did not see the OpenMP of a program that it has recorded. */
const char *og_explain_unseen_openmp(const char *program);
