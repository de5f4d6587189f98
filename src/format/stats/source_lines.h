/* Lines of the user's code. */
#pragma once

#include "base/names.h"

/* The text of the site's file, for the caller to free; NULL if the site has no line, or its file is
 * not in `folder`. A trace may name any path, so no file outside the folder is opened. */
char *og_read_source(const char *folder, const og_names *names, uint32_t site);
/* The start of the next line or, after the last line, the end of the text. */
const char *og_next_line(const char *line);
/* The site's line of source, trimmed, for the caller to free. NULL if og_read_source gives NULL, or
 * the file is too short. */
char *og_read_source_line(const char *folder, const og_names *names, uint32_t site);
