/* From what the user named to the archives that it stands for. */
#pragma once

#include "otf2/source.h"

typedef OG_ARRAY(og_source) og_sources;

/* Appends, in a fixed order, the archives that `path` stands for: an anchor, a folder, a packed
 * file, or a path that goes on into one. Finding none is no failure here. A packed file is unpacked
 * into scratch space, which the caller removes with og_scratch_remove. A recording that is still a
 * journal is finished, in its place or else there. Returns NULL, or a message for the caller to
 * free. */
OG_MUST_CHECK char *og_find_sources(const char *path, og_sources *sources);
/* The same for a folder, with its journals left as they are. */
og_sources og_list_sources(const char *folder);
/* Appends those below `top`, which is not itself taken for a folder of events. */
void og_search_for_sources(const char *top, og_sources *sources);
/* The files that reading `path` would open. It unpacks and finishes nothing. */
og_strings og_list_input_files(const char *path);
/* Appends a source with nothing to open, and returns its empty diagnosis. */
og_diagnosis *og_add_faulty_source(og_sources *sources, const char *name);
void og_source_free(og_source *source);
void og_sources_free(og_sources *sources);
