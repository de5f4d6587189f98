/* Finds traces for several analysers, without all of them searching the file system. */
#pragma once

#include "distributed/analysers.h"
#include "input/recordings.h"

/* As og_find_sources, with the same result for all analysers. They share no scratch space, so each
 * unpacks a packed file for itself, and a journal must be finished in its own folder. */
OG_MUST_CHECK char *og_find_shared_sources(const og_analysers *analysers, const char *path,
                                           og_sources *sources);

typedef struct {
    size_t traces; /* below the folder, finished or not */
    uint64_t failures;
    char *first_failure; /* the journal and why, for the caller to free; or NULL */
} og_finished_journals;

/* Each analyser finishes some of the journals below the folder, and all get the same result. With
 * OG_FINISH_ONLY_IF_ENDED, a damaged journal is no failure, since reading it reports the damage. */
og_finished_journals og_finish_shared_journals(const og_analysers *analysers, const char *folder,
                                               og_finish_mode mode);
