/* Work shared among threads. */
#pragma once

#include <stddef.h>

/* The cores that this process may use. */
size_t og_usable_cores(void);

/* Calls `work` once for each index, on at most `threads` threads, this one included. Indices are
 * handed out in order. */
void og_share_work(size_t count, size_t threads, void (*work)(void *data, size_t index),
                   void *data);
