/* Reads the locations of an open archive, one at a time. */
#include "event_reader.h"
#include "files.h"
#include "open_trace.h"
#include "otter-graph/text.h"

#include <inttypes.h>

/* libotf2 searches a list of all the locations that a reader has seen, and keeps their tables. */
enum {
    LOCATIONS_PER_READER = 256
};

typedef struct {
    og_trace *trace;
    og_event_reader events;
    OTF2_Reader *reader;
    bool has_real_counts;         /* Otter's task-graph interface declares no events anywhere */
    bool needs_local_definitions; /* some location has ids or a clock to correct */
} reading;

static char *location_path(const char *folder, const og_location *location, const char *extension)
{
    return og_format("%s/%" PRIu64 "%s", folder, location->id, extension);
}

static og_framing check_file(const reading *self, const og_location *location, og_file_kind kind)
{
    const og_anchor *anchor = &self->trace->anchor;
    const bool is_events = kind == OG_EVENT_FILE;
    char *path = location_path(self->trace->stem, location, is_events ? ".evt" : ".def");
    const og_framing framing = og_check_framing(
        path, kind, is_events ? anchor->event_chunk_bytes : anchor->definition_chunk_bytes);
    free(path);
    return framing;
}

static void report_file(const reading *self, const og_location *location, const char *extension,
                        const og_framing *framing)
{
    char *ending = location_path("", location, extension);
    og_report_part(self->trace, ending, framing);
    free(ending);
}

static void report_bad_record(const reading *self, const og_location *location,
                              const char *extension, uint64_t position)
{
    og_report_add(self->trace->report, OG_DAMAGED_FILE,
                  "%s/%" PRIu64 "%s is corrupt at record %" PRIu64, og_base_name(self->trace->stem),
                  location->id, extension, position);
}

/* Returns whether the location's ids now mean what the global definitions say. */
static bool read_local_definitions(const reading *self, const og_location *location,
                                   const og_framing *framing)
{
    if (framing->state == OG_FILE_MISSING && !self->needs_local_definitions) {
        og_report_add(self->trace->report, OG_NO_LOCAL_DEFINITIONS, "location %" PRIu64,
                      location->id);
        return true;
    }
    report_file(self, location, ".def", framing);
    if (!framing->records)
        return !framing->state || !self->needs_local_definitions;
    uint64_t read = 0;
    OTF2_DefReader *local = OTF2_Reader_GetDefReader(self->reader, location->id);
    if (local) {
        OTF2_Reader_ReadLocalDefinitions(self->reader, local, framing->records, &read);
        OTF2_Reader_CloseDefReader(self->reader, local);
    }
    if (read < framing->records)
        report_bad_record(self, location, ".def", read + 1);
    return !framing->state && read == framing->records;
}

static uint64_t read_events(reading *self, const og_location *location, uint64_t count)
{
    OTF2_EvtReader *events = count ? OTF2_Reader_GetEvtReader(self->reader, location->id) : NULL;
    uint64_t read = 0;
    if (events) {
        self->events.location = location->id;
        read = og_read_events(&self->events, self->reader, events, count);
        OTF2_Reader_CloseEvtReader(self->reader, events);
    }
    if (read < count && !self->events.is_stopped)
        report_bad_record(self, location, ".evt", read + 1);
    return read;
}

static void read_location(reading *self, const og_location *location)
{
    og_report *report = self->trace->report;
    const og_framing local = check_file(self, location, OG_LOCAL_DEFINITION_FILE);
    const og_framing framing = check_file(self, location, OG_EVENT_FILE);
    if (framing.state == OG_FILE_MISSING && !location->declared_events && self->has_real_counts) {
        og_report_add(report, OG_UNUSED_LOCATION, "location %" PRIu64, location->id);
        return;
    }
    report_file(self, location, ".evt", &framing);
    /* Without its mapping, a location's events would name the wrong regions. */
    const bool is_mapped = (framing.state == OG_FILE_MISSING && local.state == OG_FILE_MISSING) ||
                           read_local_definitions(self, location, &local);
    self->events.trusts_references = location->is_defined;

    const og_event_sink *sink = self->events.sink;
    sink->begin_location(sink->data, location);
    const uint64_t read = is_mapped ? read_events(self, location, framing.records) : 0;
    const bool is_whole = !framing.state && read == framing.records;
    sink->end_location(sink->data, is_whole);

    report->events += read;
    if (!is_whole) {
        const uint64_t declared =
            location->declared_events > UINT64_MAX >> 24 ? 0 : location->declared_events;
        report->losses |= OG_LOST_EVENTS;
        report->events_lost += OG_MAX(OG_MAX(framing.announced, declared), read) - read;
    } else if (location->is_defined && read != location->declared_events) {
        og_report_add(report, OG_WRONG_COUNT,
                      "location %" PRIu64 " declares %" PRIu64 " events; there are %" PRIu64,
                      location->id, location->declared_events, read);
    }
}

static void read_batch(reading *self, size_t first, size_t end)
{
    const og_location *locations = self->trace->definitions.locations.items;
    self->reader = og_open_otf2(self->trace);
    if (!self->reader) {
        og_report_add(self->trace->report, OG_DAMAGED_FILE, "the anchor changed during reading");
        self->trace->report->losses |= OG_LOST_EVENTS;
        return;
    }
    for (size_t i = first; i < end; i++)
        OTF2_Reader_SelectLocation(self->reader, locations[i].id);
    OTF2_Reader_OpenDefFiles(self->reader);
    OTF2_Reader_OpenEvtFiles(self->reader);
    for (size_t i = first; i < end && !self->events.is_stopped; i++) {
        if (i && locations[i].process != locations[i - 1].process)
            og_nesting_end_process(&self->events.nesting);
        read_location(self, &locations[i]);
    }
    OTF2_Reader_CloseDefFiles(self->reader);
    OTF2_Reader_CloseEvtFiles(self->reader);
    OTF2_Reader_Close(self->reader);
}

void og_trace_read(og_trace *trace, const og_event_sink *sink, uint64_t topics[OG_TOPIC_COUNT])
{
    const og_definitions *definitions = &trace->definitions;
    reading self = {.trace = trace, .needs_local_definitions = sink->needs_local_definitions};
    OG_EACH (location, definitions->locations) {
        self.has_real_counts = self.has_real_counts || location->declared_events;
        self.needs_local_definitions =
            self.needs_local_definitions ||
            check_file(&self, location, OG_LOCAL_DEFINITION_FILE).records;
    }
    og_event_reader_init(&self.events, definitions, sink, &trace->dangling);
    const size_t count = definitions->locations.count;
    for (size_t first = 0; first < count && !self.events.is_stopped; first += LOCATIONS_PER_READER)
        read_batch(&self, first, OG_MIN(first + LOCATIONS_PER_READER, count));
    memcpy(topics, self.events.topics, sizeof self.events.topics);
    og_event_reader_free(&self.events);
}
