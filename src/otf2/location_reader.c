#include "otf2/location_reader.h"

#include "base/files.h"
#include "base/text.h"

#include <inttypes.h>

/* libotf2 searches a list of all the locations that a reader has seen, and keeps their tables. */
enum {
    LOCATIONS_PER_BATCH = 256
};

/* The location that is being read. */
typedef struct {
    const og_trace *trace;
    const og_location *location;
    og_diagnosis *diagnosis;
} subject;

static char *location_path(const char *folder, const og_location *location, const char *extension)
{
    return og_format("%s/%" PRIu64 "%s", folder, location->id, extension);
}

static og_framing check_file(const og_trace *trace, const og_location *location, og_file_kind kind)
{
    const og_anchor *anchor = &trace->anchor;
    const bool is_events = kind == OG_EVENT_FILE;
    char *path = location_path(trace->stem, location, is_events ? ".evt" : ".def");
    const og_framing framing = og_check_framing(
        path, kind, is_events ? anchor->event_chunk_bytes : anchor->definition_chunk_bytes);
    free(path);
    return framing;
}

og_reading_plan og_plan_reading(const og_trace *trace, const og_event_needs *needs)
{
    og_reading_plan plan = {trace, needs, false, needs->needs_local_definitions};
    OG_EACH (location, trace->definitions.locations) {
        plan.has_real_counts = plan.has_real_counts || location->declared_events;
        plan.needs_local_definitions =
            plan.needs_local_definitions ||
            check_file(trace, location, OG_LOCAL_DEFINITION_FILE).records;
    }
    return plan;
}

static void report_file(const subject *at, const char *extension, const og_framing *framing)
{
    char *shown = location_path(og_base_name(at->trace->stem), at->location, extension);
    og_diagnose_file(at->diagnosis, shown, framing);
    free(shown);
}

static void report_bad_record(const subject *at, const char *extension, uint64_t position)
{
    og_diagnose(at->diagnosis, OG_DAMAGED_FILE, "%s/%" PRIu64 "%s is corrupt at record %" PRIu64,
                og_base_name(at->trace->stem), at->location->id, extension, position);
}

/* Returns whether the location's ids now mean what the global definitions say. */
static bool read_local_definitions(const og_location_reader *self, const subject *at,
                                   const og_framing *framing)
{
    if (framing->state == OG_FILE_MISSING && !self->plan.needs_local_definitions) {
        og_diagnose(at->diagnosis, OG_NO_LOCAL_DEFINITIONS, "location %" PRIu64, at->location->id);
        return true;
    }
    report_file(at, ".def", framing);
    if (!framing->records)
        return !framing->state || !self->plan.needs_local_definitions;
    uint64_t read = 0;
    OTF2_DefReader *local = OTF2_Reader_GetDefReader(self->archive, at->location->id);
    if (local) {
        OTF2_Reader_ReadLocalDefinitions(self->archive, local, framing->records, &read);
        OTF2_Reader_CloseDefReader(self->archive, local);
    }
    if (read < framing->records)
        report_bad_record(at, ".def", read + 1);
    return !framing->state && read == framing->records;
}

static og_location_state count_events(const subject *at, const og_framing *framing, uint64_t read)
{
    const og_location *location = at->location;
    at->diagnosis->events = read;
    if (framing->state || read < framing->records) {
        const uint64_t declared =
            location->declared_events > UINT64_MAX >> 24 ? 0 : location->declared_events;
        at->diagnosis->losses |= OG_LOST_EVENTS;
        at->diagnosis->events_lost = OG_MAX(OG_MAX(framing->announced, declared), read) - read;
        return OG_LOCATION_CUT;
    }
    if (location->is_defined && read != location->declared_events)
        og_diagnose(at->diagnosis, OG_WRONG_COUNT,
                    "location %" PRIu64 " declares %" PRIu64 " events; there are %" PRIu64,
                    location->id, location->declared_events, read);
    return OG_LOCATION_WHOLE;
}

static void close_batch(og_location_reader *self)
{
    if (!self->archive)
        return;
    OTF2_Reader_CloseDefFiles(self->archive);
    OTF2_Reader_CloseEvtFiles(self->archive);
    OTF2_Reader_Close(self->archive);
}

static bool open_batch(og_location_reader *self, size_t batch)
{
    if (self->archive && self->batch == batch)
        return true;
    close_batch(self);
    self->batch = batch;
    self->archive = og_open_otf2(self->plan.trace);
    if (!self->archive)
        return false;
    const og_definitions *definitions = &self->plan.trace->definitions;
    const size_t end = OG_MIN((batch + 1) * LOCATIONS_PER_BATCH, definitions->locations.count);
    for (size_t i = batch * LOCATIONS_PER_BATCH; i < end; i++)
        OTF2_Reader_SelectLocation(self->archive, definitions->locations.items[i].id);
    OTF2_Reader_OpenDefFiles(self->archive);
    OTF2_Reader_OpenEvtFiles(self->archive);
    return true;
}

og_location_state og_read_location(og_location_reader *self, size_t index, og_outlet outlet)
{
    const og_trace *trace = self->plan.trace;
    const og_location *location = &trace->definitions.locations.items[index];
    const subject at = {trace, location, &outlet.findings->diagnosis};
    if (!open_batch(self, index / LOCATIONS_PER_BATCH)) {
        og_diagnose(at.diagnosis, OG_DAMAGED_FILE, "the anchor changed during reading");
        at.diagnosis->losses |= OG_LOST_EVENTS;
        return OG_LOCATION_ABSENT;
    }
    const og_framing local = check_file(trace, location, OG_LOCAL_DEFINITION_FILE);
    const og_framing framing = check_file(trace, location, OG_EVENT_FILE);
    const bool is_missing = framing.state == OG_FILE_MISSING;
    if (is_missing && !location->declared_events && self->plan.has_real_counts) {
        og_diagnose(at.diagnosis, OG_UNUSED_LOCATION, "location %" PRIu64, location->id);
        return OG_LOCATION_ABSENT;
    }
    report_file(&at, ".evt", &framing);
    /* Without its mapping, a location's events would name the wrong regions. */
    const bool is_mapped =
        (is_missing && local.state == OG_FILE_MISSING) || read_local_definitions(self, &at, &local);
    uint64_t read = 0;
    if (is_mapped && framing.records) {
        read = og_read_events(&self->events, self->archive, location, framing.records, outlet);
        if (read < framing.records)
            report_bad_record(&at, ".evt", read + 1);
    }
    return count_events(&at, &framing, read);
}

void og_location_reader_init(og_location_reader *self, const og_reading_plan *plan)
{
    *self = (og_location_reader){.plan = *plan};
    og_event_reader_init(&self->events, &plan->trace->definitions, plan->needs);
}

void og_location_reader_free(og_location_reader *self)
{
    close_batch(self);
    og_event_reader_free(&self->events);
}
