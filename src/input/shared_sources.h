/* Finds traces for several analysers, without all of them searching the file system. */
#pragma once

#include "distributed/analysers.h"
#include "input/recordings.h"

/* As og_find_sources, with the same result for all. Each unpacks a packed file for itself, since
 * they share no scratch space. For that reason, a journal must be one to finish in its place. */
OG_MUST_CHECK char *og_find_shared_sources(const og_analysers *analysers, const char *path,
                                           og_sources *sources);

typedef struct {
    size_t traces; /* below the folder, finished or not */
    uint64_t failures;
    char *first_failure; /* the journal and why, for the caller to free; or NULL */
} og_finished_journals;

/* Each analyser finishes some of the journals below the folder, and all learn how that went. With
 * OG_FINISH_ONLY_IF_ENDED, a damaged one is no failure, since reading it will tell of that. */
og_finished_journals og_finish_shared_journals(const og_analysers *analysers, const char *folder,
                                               og_finish_mode mode);
