/* Reads a location's events with libotf2, checks their references, and passes them on. */
#pragma once

#include "otf2/nesting.h"
#include "otf2/references.h"
#include "otf2/trace.h"

#include <otf2/otf2.h>

/* What one location has to say, apart from its events. Its parts point at its report. */
typedef struct {
    og_diagnosis diagnosis;
    og_dangling dangling;
    og_nesting nesting;
    uint64_t topics[OG_TOPIC_COUNT];
} og_findings;

/* Where one location's events and findings go. */
typedef struct {
    og_findings *findings;
    void *data;
    /* False stops the reading. */
    bool (*take)(void *data, const og_event *event);
} og_outlet;

/* One thread's. */
typedef struct {
    const og_definitions *definitions;
    og_event_needs needs;
    OTF2_EvtReaderCallbacks *callbacks;
    /* An attribute's place in the list of needs: by its place among the definitions and, since an
     * event may have dozens, by the ids that are usual. */
    uint8_t *slots;
    uint8_t slots_by_id[UINT8_MAX + 1];
    uint32_t string_slots; /* a bit for each */

    og_outlet outlet;
    og_event event;
    uint64_t location, position, last_raw_time;
    bool trusts_references; /* false where the ids may be another run's, or unmapped */
    bool has_passed_over;   /* the last event */
} og_event_reader;

void og_event_reader_init(og_event_reader *in, const og_definitions *definitions,
                          const og_event_needs *needs);
/* Reads no more than `count` events. Returns how many it read. */
uint64_t og_read_events(og_event_reader *in, OTF2_Reader *reader, const og_location *location,
                        uint64_t count, og_outlet outlet);
void og_event_reader_free(og_event_reader *in);
