/* A journal that might still give more than its archive has is kept beside that. Its receipt saves
 * finishing it again until something changes: one of its files, or a module that its sites name. */
#pragma once

#include "base/memory.h"

/* Both take the folder of the process. A receipt that cannot be written only costs time. */
void og_write_receipt(const char *folder);
bool og_has_valid_receipt(const char *folder);
