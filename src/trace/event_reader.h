/* Reads a location's events with libotf2, checks their references, and passes them to a sink. */
#pragma once

#include "nesting.h"
#include "otter-graph/trace.h"
#include "references.h"

#include <otf2/otf2.h>

typedef struct {
    const og_definitions *definitions;
    const og_event_sink *sink;
    og_dangling *dangling;
    og_report *report;
    og_nesting nesting;
    uint64_t topics[OG_TOPIC_COUNT];
    bool is_stopped; /* by the sink */

    OTF2_EvtReaderCallbacks *callbacks;
    uint32_t *wanted_as; /* for each attribute, its place in the sink's list, or OG_NONE */
    og_event event;
    uint64_t location, position, last_raw_time;
    bool trusts_references; /* false where the ids may be another run's, or unmapped */
} og_event_reader;

void og_event_reader_init(og_event_reader *in, const og_definitions *definitions,
                          const og_event_sink *sink, og_dangling *dangling);
/* Reads no more than `count` events. Returns how many it read. */
uint64_t og_read_events(og_event_reader *in, OTF2_Reader *reader, OTF2_EvtReader *events,
                        uint64_t count);
void og_event_reader_free(og_event_reader *in);
