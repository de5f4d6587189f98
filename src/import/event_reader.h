/* An event reader turns one family of OTF2's own events into records, for every producer that has a
 * dialect. Each has a file in events/ that defines an og_event_reader, and a line in readers.inc.
 */
#pragma once

#include "import/translator.h"

/* The first field of a reader's state. There is one state for each location. */
typedef struct {
    og_translator *out;
    const og_dialect *dialect;
    const uint8_t *classes; /* by region, as `classify` gave them */
    uint32_t bit;           /* in `out->readers_of_all_events` */
} og_reader_base;

/* All but `event` may be left out. The last four run in threads. */
typedef struct {
    /* The reader gets each Enter and Leave of a region whose class is not 0, */
    uint8_t (*classify)(const og_archive *archive, const og_region *region);
    /* and the events of these types. The list ends with 0. */
    const uint8_t *event_types;
    bool takes_all_events;
    /* It also reads the streams of devices, which no other reader and no producer gets. Their
     * producer may lack a dialect. */
    bool reads_streams;
    size_t state_bytes; /* the state starts zeroed, but for its og_reader_base */

    /* Returns whether the location needs this reader. `classes` is the OR of those of all regions.
     */
    bool (*open)(void *state, unsigned classes);
    void (*event)(void *state, const og_event *event);
    /* A faster way for events that no other reader wants. It takes `first`, goes on while
     * og_readers_of names only this reader, and returns the first event that it has not taken. */
    const og_event *(*events)(void *state, const og_event *first, const og_event *end);
    /* `is_whole` is false if the location's last events are lost. */
    void (*close)(void *state, bool is_whole);
} og_event_reader;

/* A bit for each reader that wants the event. */
static OG_INLINE unsigned og_readers_of(const og_translator *out, const og_event *event)
{
    const unsigned subscribed = event->region == OG_NONE ? out->readers_by_type[event->type]
                                                         : out->readers_by_region[event->region];
    return (subscribed & out->open_readers) | out->readers_of_all_events;
}

/* The class of the region that an event enters or leaves; 0 for any other event. */
static inline uint8_t og_class_of(const og_reader_base *reader, const og_event *event)
{
    return event->region == OG_NONE ? 0 : reader->classes[event->region];
}

/* NULL for OG_NONE. */
static inline const og_site *og_site_of_region(const og_reader_base *reader, uint32_t region)
{
    return region == OG_NONE ? NULL : &reader->out->archive->sites[region];
}

/* All zero, but for `parent`, unless the producer is otter-graph record. */
static inline og_recorder_attributes og_attributes_of(const og_reader_base *reader,
                                                      const og_event *event)
{
    if (event->present && reader->dialect->read_attributes)
        return reader->dialect->read_attributes(event);
    return (og_recorder_attributes){.parent = OG_NO_TASK};
}
