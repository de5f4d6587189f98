/* From what the user named to the archives that it stands for. */
#pragma once

#include "base/diagnosis.h"

/* One archive, or the remains of one. */
typedef struct {
    char *name;          /* for messages */
    char *anchor;        /* NULL if there is none */
    char *stem;          /* STEM.def and the folder STEM hold the rest */
    char *stray_events;  /* a folder that seems to be STEM under another name, or NULL */
    char *journal;       /* the folder of a recording that was not yet an archive, or NULL */
    og_diagnosis *fault; /* set if there is nothing to open, and why */
    /* Once og_identify_runs has looked: equal for the archives of one recording, and else 0. */
    uint64_t run;
    uint64_t launch; /* sets an MPI job apart from others of its size in the same folder */
    bool is_identified, is_rank;
} og_source;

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
