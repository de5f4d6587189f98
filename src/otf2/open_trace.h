/* The fields of an open archive. */
#pragma once

#include "otf2/anchor.h"
#include "otf2/references.h"
#include "otf2/trace.h"

#include <otf2/otf2.h>

struct og_trace {
    char *stem;
    char *anchor_path; /* one that libotf2 accepts: STEM.otf2, or a stand-in in scratch space */
    size_t scratch_mark;
    og_anchor anchor;
    og_definitions definitions;
    og_dangling dangling;
    og_diagnosis *diagnosis;
    og_range own_locations;          /* those to read */
    uint64_t topics[OG_TOPIC_COUNT]; /* the count of the events read */
    /* The OG_LOST_ flags of the definitions, and of the last process that was committed in full. */
    unsigned process_losses;
};

/* NULL if libotf2 refuses the anchor. */
OTF2_Reader *og_open_otf2(const og_trace *trace);
/* FOLDER/ID and the extension. The caller frees it. */
char *og_location_path(const char *folder, const og_location *location, const char *extension);
