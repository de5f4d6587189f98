/* The few steps that depend on where a command runs. otter-graph runs on one machine, and
 * otter-graph-mpi puts its own steps in their place, so the commands are written once. */
#pragma once

#include "app/run.h"
#include "cli/cli.h"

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

typedef struct {
    /* As og_find_sources. False, after a message, if it fails. */
    bool (*find_sources)(const char *path, og_sources *sources);
    void (*load_run)(og_run *run, const og_source *sources, size_t count,
                     const og_load_request *request);
    /* `cores` is the user's -j, or 0. */
    void (*run_jobs)(const og_jobs *jobs, size_t count, size_t cores);
    /* record --finish */
    og_exit (*finish_recording)(const char *folder);
    /* Whether a condition holds on any machine that runs the command. */
    bool (*holds_anywhere)(bool holds_here);
    const char *why_no_standard_input; /* NULL if a trace may come from there */
} og_runner;

extern og_runner og_current_runner;

/* Installs handlers that end the workers and remove the scratch files, on a fatal signal and when
 * memory runs out. */
void og_install_handlers(void);
