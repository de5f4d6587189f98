/* Work shared among threads. */
#pragma once

#include <stddef.h>

/* The cores that this process may use. */
size_t og_usable_cores(void);
/* How many threads may work on one trace: the usable cores, unless it has been set. */
size_t og_threads(void);
void og_set_threads(size_t count);

/* Calls `work` once for each index, on at most `max_threads` threads, this one included, as far as
 * og_threads() leaves any. Indices are handed out in order. */
void og_share_work(size_t count, size_t max_threads, void (*work)(void *data, size_t index),
                   void *data);
