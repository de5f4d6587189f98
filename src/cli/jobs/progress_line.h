/* One line on a terminal that says how far a long job has come. */
#pragma once

#include "base/progress.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    og_progress *workers; /* in memory shared with the workers; NULL if that has failed */
    size_t worker_count;
    size_t jobs, done;
    bool is_wanted, is_shown;
} og_progress_line;

og_progress_line og_progress_line_new(size_t jobs, size_t workers, bool is_terminal_in_use);
/* A worker calls this as it starts, to report its progress to the line. */
void og_progress_line_attach(const og_progress_line *line, size_t worker);
/* The MPI ranks of the trace that the worker has read last; 0 if that is unknown. */
uint64_t og_ranks_seen_by(const og_progress_line *line, size_t worker);
/* Shows nothing in the command's first second. Returns the milliseconds until the line wants to be
 * shown again; -1 for never. */
int og_progress_line_show(og_progress_line *line);
void og_progress_line_clear(og_progress_line *line);
void og_progress_line_free(og_progress_line *line);

/* For og_watch_writers. */
void og_show_finishing(uint64_t done, uint64_t bytes);
