/* The cores that a thread may run on. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t first, last, count; /* the count is 0 if they are unknown */
} og_core_set;

/* Those of the calling thread. Signal-safe, as is the next. */
og_core_set og_own_cores(void);
/* How many the process could be given: those of its cpuset, such as a batch job's share of its
 * node, or else of the machine. 0 if that is unknown. */
uint32_t og_count_available_cores(void);
