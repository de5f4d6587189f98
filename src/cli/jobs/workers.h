/* Runs the work on each trace in a forked worker process. If the system kills a worker for its
 * memory, that trace gets a message, and the other traces are still done. */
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
    bool prints_to_terminal; /* `work` prints, so a progress line would be in its way */
    /* Whether the job's trace has one process, and so cannot be shared out. May be NULL. */
    bool (*is_small)(void *data, size_t job);
} og_jobs;

/* Runs up to `cores` jobs at a time, and gives each its share of the cores for threads. With 0, it
 * uses all usable cores but runs only a few jobs at a time, so that their traces fit in memory. */
void og_run_in_workers(const og_jobs *jobs, size_t count, size_t cores);
/* Installs handlers that end the workers and remove the scratch files, on a fatal signal and when
 * memory runs out. */
void og_install_handlers(void);
