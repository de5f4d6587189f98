/* The sources in a tar or zip file. */
#pragma once

#include "input/sources.h"

/* As og_find_sources, for the traces at or below the path `member` in `file`; "" stands for all.
 * Does nothing if the file turns out not to be packed. */
OG_MUST_CHECK char *og_find_packed_sources(const char *file, const char *member,
                                           og_sources *sources, bool *is_packed);
/* Some packed file near the top of `folder`, or NULL. The caller frees it. */
char *og_first_packed_file(const char *folder);
