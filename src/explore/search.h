/* Finds tasks, lines, names and ranks among all nodes of the run. Each search is linear in those.
 */
#pragma once

#include "analysis/stats.h"

typedef struct {
    og_indices nodes; /* of the DAG, in order; the caller frees them */
    uint32_t process; /* if that is what was asked for, or else OG_NONE */
} og_matches;

/* Takes "task 7" or "7", "rank 2", "process 2", "solve.c:40", "line 40", or a part of the name of
 * a file, function, label, call, phase or kind of node. Case plays no part. */
og_matches og_search_text(const og_dag *dag, const char *text);
/* Where the tasks of one row among the constructs begin. */
og_matches og_search_row(const og_stats *stats, uint64_t row);
og_matches og_search_phase(const og_dag *dag, const char *name);

/* The match at a place in the order of work, the heaviest first. There must be that many. */
uint32_t og_nth_heaviest(const og_matches *matches, const og_stats *stats, size_t place);
