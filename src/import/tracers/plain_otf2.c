/* Any other archive, read by what OTF2's events and roles are meant to say. */
#include "import/producer.h"

static char *recognise(const og_definitions *definitions)
{
    if (*definitions->creator)
        return og_copy(definitions->creator);
    return og_copy("unknown producer");
}

const og_producer og_plain_otf2 = {
    .recognise = recognise,
    .dialect = &(const og_dialect){.has_source_locations = true, .has_true_roles = true},
    .blind_spots = "loops, depend clauses, if clauses or preemption",
};
