/* The least, median, 95th percentile and greatest of the lengths in each row of a table. */
#pragma once

#include "analysis/stats.h"

/* The lengths of row n, as far as this analyser has them, lie from first[n] up to first[n + 1]. It
 * reorders those, and sets the count of each row too. */
void og_describe_lengths(og_rows *rows, uint64_t *lengths, const uint32_t *first,
                         const og_analysers *analysers);
