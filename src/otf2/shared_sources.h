/* Finds traces for several analysers, without all of them searching the file system. */
#pragma once

#include "base/analysers.h"
#include "otf2/sources.h"

/* As og_find_sources, with the same result for all. Each unpacks a packed file for itself, since
 * they share no scratch space. */
OG_MUST_CHECK char *og_find_shared_sources(const og_analysers *analysers, const char *path,
                                           og_sources *sources);
