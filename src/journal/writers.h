/* The child processes in which journals are finished, since a failure of libotf2 ends a process. */
#pragma once

#include "base/memory.h"

/* Calls `write` for each index below `count`, in so many children, and waits for those. A child
 * ends at its first errno. Returns 0 or such an errno; ECANCELED if a child has crashed. `bytes` is
 * the size of the journals. */
int og_run_writers(size_t writers, size_t count, uint64_t bytes,
                   int (*write)(void *data, size_t index), void *data);
bool og_is_writer(void);

/* While writers work, `show` is called a few times a second with how many of the journals' bytes
 * are done, and at last with two zeros. */
void og_watch_writers(void (*show)(uint64_t done, uint64_t bytes));
