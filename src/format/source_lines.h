/* Lines of the user's code. */
#pragma once

#include "base/names.h"

/* The site's line without the space around it, for the caller to free; NULL if its file is not in
 * `folder` or is shorter. A trace may name any path, so no file outside the folder is opened. */
char *og_read_source_line(const char *folder, const og_names *names, uint32_t site);
