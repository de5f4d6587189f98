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

/* Gives each journal from `first` on an archive, or else a fault. Returns NULL or, having dropped
 * those sources, a message for the caller to free. */
OG_MUST_CHECK char *og_finish_recordings(og_sources *sources, size_t first, og_finish_mode mode);
/* Reads the anchors, unless it has done so. The next two call it. */
void og_identify_runs(const og_sources *sources);
/* Whether they are the processes of one recording. If so, they are put in the order of their names.
 */
bool og_are_one_run(og_sources *sources);
/* By source: the ranks of a recording, at the first of them, and else none. They are borrowed, so
 * free only each list's items, and the array. */
og_sources *og_group_ranks(const og_sources *sources);
