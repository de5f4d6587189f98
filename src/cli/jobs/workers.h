/* Runs the work on each trace in a process of its own. One that the system kills for its memory
 * then costs a message, and the other traces are still done. */
#pragma once

#include "cli/cli.h"
#include "diagnostics/diagnosis.h"

typedef struct {
    void *data;
    /* In the worker. What it writes to `text` reaches `done`. */
    og_exit (*work)(void *data, size_t job, og_writer *text);
    /* In the parent, in place of `work`'s result, if the worker died. The diagnosis says how. */
    og_exit (*died)(void *data, size_t job, const og_diagnosis *diagnosis, og_writer *text);
    /* In the parent, in the order of the jobs. */
    void (*done)(void *data, size_t job, og_exit status, const char *text);
    bool prints_to_terminal; /* `work` itself does, so a line of progress would be in its way */
    /* Among analysers: whether one of them does the job, and not all together. May be NULL. */
    bool (*is_for_one)(void *data, size_t job);
} og_jobs;

/* Shares `cores` among the jobs, and what is left among the threads of each. 0 stands for all that
 * this process may use, but for so few jobs at a time that their traces are likely to fit in
 * memory. Analysers do the jobs themselves, since MPI does not survive a fork. */
void og_run_jobs(const og_jobs *jobs, size_t count, size_t cores);
/* For og_run_jobs. */
void og_run_jobs_together(const og_jobs *jobs, size_t count, size_t cores);
/* Makes signals and a lack of memory end the workers and remove the scratch files. */
void og_guard_process(void);
