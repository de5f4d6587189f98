/* Graphviz's layout, which cannot be cancelled, and so runs in a process of its own. */
#pragma once

#include "format/output.h"

/* Runs `job` in a child process for at most `seconds`, 0 standing for the usual. What it writes
 * arrives in `result`. */
og_drawing og_run_isolated(bool (*job)(const void *data, og_writer *out), const void *data,
                           unsigned seconds, og_writer *result);

/* For a job: lays the graph out with dot, and appends it in a format. False on failure. */
bool og_render(og_writer *out, const og_graph *graph, const og_look *look, const char *format);
/* The size in inches that the "plain" format begins with. Returns the text after it. */
char *og_read_plain_size(const char *plain, double *width, double *height);
