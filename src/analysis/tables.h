/* The tables by construct and by phase. */
#pragma once

#include "analysis/stats.h"

/* Fills the tables, and each task's row, from the rest of `stats`. */
void og_tabulate(og_stats *stats);
/* Gives each row its share of the critical path. */
void og_tabulate_span(og_stats *stats);
