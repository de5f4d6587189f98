/* The sources that otter-graph record has written. */
#pragma once

#include "input/sources.h"
#include "journal/finish.h"
#include "journal/layout.h"

/* The properties of one recorded process, as names and values in turn. There are none if its anchor
 * is missing or damaged. The caller frees them. */
og_strings og_properties_of_recording(const char *folder);
/* The value of one of those properties, or NULL. */
const char *og_anchor_property(const og_strings *properties, const char *name);

/* The folder of a recorded process, for the caller to free; and a hash of the folder that holds it.
 */
char *og_process_folder(const og_source *source);
uint64_t og_hash_run_folder(const og_source *source);
/* Where the name of such a folder has OG_RANK_MARK or OG_PID_MARK before its number; or NULL. */
const char *og_mark_in_name(const char *name, const char *mark);

/* og_finish_together for the sources from `first` on. */
void og_finish_recordings_together(const og_sources *sources, size_t first, og_finish_mode mode);
/* Leaves out the helpers. Then it turns each journal from `first` on into an archive, or gives its
 * source a fault. Returns NULL on success. Otherwise drops the sources from `first` on, and returns
 * a message for the caller to free. */
OG_MUST_CHECK char *og_finish_recordings(og_sources *sources, size_t first, og_finish_mode mode);
/* Sets each source's run and launch from its anchor, unless they are set. The next two functions
 * call it. */
void og_identify_runs(const og_sources *sources);
/* Whether the sources are the processes of one recording. If so, sorts them into the order of their
 * numbers. */
bool og_are_one_run(og_sources *sources);
/* Returns a list for each source. That of a recording's first rank has all its ranks, and the other
 * lists are empty. The sources are borrowed, so free only each list's items, and the array. */
og_sources *og_group_ranks(const og_sources *sources);
