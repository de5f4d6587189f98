/* Finds the archives at a path that the user has given. */
#pragma once

#include "otf2/source.h"

typedef OG_ARRAY(og_source) og_sources;

/* Appends the archives at `path`, in a fixed order. The path may be an anchor, a folder, a packed
 * file, or a path into a packed file. Finding none is no failure here. A packed file is unpacked
 * into scratch space, which the caller removes with og_scratch_remove. A recording that is still a
 * journal is finished in its own folder, or else in scratch space. Returns NULL, or a message for
 * the caller to free. */
OG_MUST_CHECK char *og_find_sources(const char *path, og_sources *sources);
/* The same for a folder, with its journals left as they are. */
og_sources og_list_sources(const char *folder);
/* Appends the archives below `top`. Unlike og_find_sources, it never takes `top` itself for a
 * folder of events. */
void og_search_for_sources(const char *top, og_sources *sources);
/* The files that reading `path` would open. It unpacks and finishes nothing. */
og_strings og_list_input_files(const char *path);
/* Appends a source with nothing to open, and returns its empty diagnosis. */
og_diagnosis *og_add_faulty_source(og_sources *sources, const char *name);
/* Removes the sources from `first` on that have been freed and zeroed. */
void og_close_gaps(og_sources *sources, size_t first);
void og_source_free(og_source *source);
void og_sources_free(og_sources *sources);
