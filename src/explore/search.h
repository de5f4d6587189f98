/* Finds tasks, lines, names and ranks among all nodes of the run, in linear time. */
#pragma once

#include "analysis/stats.h"

typedef struct {
    og_indices nodes; /* of the DAG, in order; the caller frees them */
    uint32_t process; /* if the text names a process, or else OG_NONE */
} og_matches;

/* Takes "task 7" or "7", "rank 2", "process 2", "solve.c:40", "line 40", or a part of the name of
 * a file, function, label, call, phase or kind of node; or "lock" or "loop". Case plays no part. */
og_matches og_search_text(const og_dag *dag, const char *text);
/* The nodes of the tasks in one row of the table of constructs. */
og_matches og_search_row(const og_stats *stats, uint64_t row);
og_matches og_search_phase(const og_dag *dag, const char *name);

/* The match with the nth most work, from 0. There must be that many. */
uint32_t og_nth_heaviest(const og_matches *matches, const og_stats *stats, size_t nth);
