/* Memory for the recorder's tables. It never comes from malloc, since the recorder may have been
 * called by the program's allocator while that holds a lock. */
#pragma once

#include <stddef.h>

/* Zeroed whole pages, or NULL. Takes no lock, and leaves errno as it was. */
void *og_own_alloc(size_t bytes);
/* `bytes` are those that were asked for. `memory` may be NULL. */
void og_own_free(void *memory, size_t bytes);
