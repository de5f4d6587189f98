/* Names for objects in memory that processes share. */
#pragma once

#include <stdint.h>

/* The same in all processes that map the object, with OG_SHARED_OBJECT set. If the memory is
 * private, it is the address. */
uint64_t og_name_shared_object(const void *address);
/* After a call that may have made an object in a new mapping. */
void og_forget_shared_mappings(void);
