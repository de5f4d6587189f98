/* Any other archive, read by what OTF2's events and roles are meant to say. */
#include "producer/thread_events.h"

static char *recognise(const og_definitions *definitions)
{
    return og_copy(*definitions->creator ? definitions->creator : "unknown producer");
}

static void *start(og_translator *out)
{
    static const og_thread_habits habits = {.has_source_locations = true};
    return og_thread_events_start(out, &habits);
}

const og_dialect og_plain_otf2 = {
    .recognise = recognise,
    .start = start,
    .event = og_thread_events_translate,
    .end_location = og_thread_events_end_location,
    .finish = og_thread_events_finish,
};
