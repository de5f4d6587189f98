/* Lines of the user's code. */
#pragma once

#include "base/names.h"

/* The text of the site's file, for the caller to free; NULL if the site has no line, or its file is
 * not in `folder`. A trace may name any path, so no file outside the folder is opened. */
char *og_read_source(const char *folder, const og_names *names, uint32_t site);
/* The end of the text, after its last line. */
const char *og_next_line(const char *line);
/* The site's line of that, without the space around it; NULL too if the file is shorter. */
char *og_read_source_line(const char *folder, const og_names *names, uint32_t site);
