/* Times of this process that only the kernel knows. */
#pragma once

#include <stdint.h>

/* When this program began, on the clock of og_now. */
uint64_t og_find_start_time(void);
/* The nanoseconds for which this thread has been ready and had no core. 0 if that is not known. */
uint64_t og_preempted_time(void);
