/* A journal is kept beside its archive if finishing it again could give more, such as source lines.
 * A stamp file saves that work until one of the journal's files, or of its modules, changes. */
#pragma once

#include "base/memory.h"

/* Both take the folder of the process. A stamp that cannot be written only costs time. */
void og_write_stamp(const char *folder);
bool og_has_valid_stamp(const char *folder);
