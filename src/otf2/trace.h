/* Reads an OTF2 archive, with all the checks that do not depend on its producer. */
#pragma once

#include "base/containers/varint.h"
#include "otf2/definitions.h"
#include "otf2/event.h"
#include "otf2/source.h"

typedef struct {
    const char *name;
    bool is_string;
} og_wanted_attribute;

/* How a producer's events are to be read. */
typedef struct {
    const og_wanted_attribute *attributes;
    size_t attribute_count;
    bool uses_undefined_region;
    /* Whether a task's regions may be left in any order, or not at all. */
    bool nests_loosely;
    /* Whether a Leave ends the innermost region, whichever it names. */
    bool leaves_innermost;
    /* Whether the producer always writes local definitions, so that none may be missing. */
    bool needs_local_definitions;
} og_event_needs;

/* Receives the events. It turns those of each location into bytes, in threads, and then gets all
 * the bytes back in order. */
typedef struct {
    void *data;
    og_event_needs needs;
    /* Several locations are open at once. The calls for one of them may come from different
     * threads, but never from two at once. They append to `output`, which may be emptied between
     * them. `open` returns the state that the other two get. */
    void *(*open)(void *data, const og_location *location, og_bytes *output,
                  og_diagnosis *diagnosis);
    /* Walk from `first` up to `end` with og_event_after. */
    void (*take)(void *state, const og_event *first, const og_event *end);
    /* `is_whole` is false if the location's last events are lost. */
    void (*close)(void *state, bool is_whole);
    /* Gets the output of one location after another, in one piece or more, and never on two threads
     * at once. False stops the reading. */
    bool (*commit)(void *data, const og_location *location, const og_bytes *output);
} og_event_sink;

typedef struct og_trace og_trace;

/* Reads the definitions. NULL if no event can be read; the diagnosis then has an error. It must
 * outlive the trace. */
og_trace *og_trace_open(const og_source *source, og_diagnosis *diagnosis);
/* The definitions must not be changed while events are read. */
og_definitions *og_trace_definitions(og_trace *trace);
/* Gives the sink every event that is intact. */
void og_trace_read(og_trace *trace, const og_event_sink *sink);
void og_trace_close(og_trace *trace);
