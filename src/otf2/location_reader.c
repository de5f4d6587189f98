#include "otf2/location_reader.h"

#include "base/limits.h"
#include "base/progress.h"
#include "base/text.h"
#include "otf2/event_formats.h"

#include <inttypes.h>

#define PLACE "location %" PRIu64 ", event %" PRIu64

enum {
    PREFETCH_BYTES = 2048, /* a batch is larger than the second-level cache */
    SLICE_LENGTH =
        64, /* events are checked and passed on while they are in the first-level cache */
    USUAL_OUTPUT_BYTES = 12 /* for an event */
};

static og_framing check_local_definitions(const og_trace *trace, const og_location *location)
{
    char *path = og_location_path(trace->stem, location, ".def");
    og_definition_check check =
        og_begin_check(path, OG_LOCAL_DEFINITION_FILE, trace->anchor.definition_chunk_bytes);
    free(path);
    return og_finish_check(&check);
}

static bool needs_local_definitions(og_reading *reading)
{
    if (reading->sink->needs.needs_local_definitions)
        return true;
    pthread_mutex_lock(&reading->lock);
    OG_EACH (location, reading->trace->definitions.locations) {
        if (reading->knows_local_definitions || reading->has_local_definitions)
            break;
        reading->has_local_definitions = check_local_definitions(reading->trace, location).records;
    }
    reading->knows_local_definitions = true;
    const bool has_any = reading->has_local_definitions;
    pthread_mutex_unlock(&reading->lock);
    return has_any;
}

/* Without its mapping, a location's events would name the wrong regions. */
static void read_local_definitions(og_location_reader *reader, size_t index,
                                   og_workspace *workspace)
{
    const og_trace *trace = reader->reading->trace;
    const og_framing framing = check_local_definitions(trace, reader->location);
    reader->local_framing = framing;
    if (!framing.records) {
        reader->is_mapped = !framing.state || !needs_local_definitions(reader->reading);
        return;
    }
    reader->local_records_read = og_read_local_definitions(&workspace->local_reader, trace, index,
                                                           framing.records, &reader->local);
    reader->is_mapped = !framing.state && reader->local_records_read == framing.records;
}

void og_open_location(og_location_reader *reader, og_reading *reading, size_t index,
                      og_workspace *workspace)
{
    const og_trace *trace = reading->trace;
    const og_event_sink *sink = reading->sink;
    const og_location *location = &trace->definitions.locations.items[index];
    *reader = (og_location_reader){
        .reading = reading,
        .location = location,
        .is_well_formed = true,
        .max_pause = og_max_pause(trace->definitions.ticks_per_second),
        .dangling = {.diagnosis = &reader->diagnosis},
        .nesting = {.definitions = &trace->definitions, .diagnosis = &reader->diagnosis},
    };
    if (location->is_unused)
        return;
    read_local_definitions(reader, index, workspace);
    reader->diagnosis.facts.has_clock_offsets = og_corrects_clock(&reader->local);
    char *path = og_location_path(trace->stem, location, ".evt");
    reader->framing = og_open_chunked(&reader->file, path, trace->anchor.event_chunk_bytes);
    free(path);
    reader->sink_state = sink->open(sink->data, location, &reader->output, &reader->sink_diagnosis);
}

void og_decode_in(og_workspace *workspace, const og_location_reader *reader, uint64_t chunk)
{
    if (og_read_chunk(&reader->file, chunk, &workspace->chunk))
        og_decode_chunk(&reader->reading->decoder, &reader->local, &workspace->chunk,
                        &workspace->batch);
}

static OG_INLINE bool is_jump(const og_location_reader *reader, uint64_t from, uint64_t to)
{
    return OG_MAX(from, to) - OG_MIN(from, to) > reader->max_pause;
}

/* The first timestamp may itself be wild, and has no earlier one to be compared with. So the clock
 * starts at the first timestamp that most of the next few are near. */
static void start_clock(og_location_reader *reader, const og_batch *batch, uint64_t count)
{
    uint64_t times[9];
    const size_t known = OG_MIN(count, OG_COUNT(times));
    const og_event *event = (const og_event *)batch->events.items;
    for (size_t i = 0, interval = 0; i < known; i++, event = og_event_after(event)) {
        times[i] = event->time;
        if (og_corrects_clock(&reader->local))
            times[i] = og_global_time(&reader->local, &interval, event->time);
    }
    size_t most_near = 0;
    for (size_t i = 0; i < known; i++) {
        size_t near = 0;
        for (size_t j = 0; j < known; j++)
            near += !is_jump(reader, times[i], times[j]);
        if (near > most_near)
            reader->global_time = reader->latest_time = times[i];
        most_near = OG_MAX(most_near, near);
    }
}

/* A single wild timestamp is replaced by the latest good one. If further ones lie near it, the
 * clock has been reset: they are shifted, so that time goes on from where it was. */
static uint64_t correct_jump(og_location_reader *reader, uint64_t time)
{
    if (time > reader->jumped_to && !is_jump(reader, reader->jumped_to, time) &&
        !is_jump(reader, reader->latest_time, time - reader->jump))
        return time - reader->jump;
    og_diagnose(&reader->diagnosis, OG_TIME_JUMP, PLACE, reader->location->id, reader->position);
    reader->jumped_to = time;
    reader->jump = time - reader->latest_time;
    return reader->latest_time;
}

__attribute__((noinline)) static void correct_time(og_location_reader *reader, og_event *event)
{
    uint64_t time = reader->local_time = event->time;
    if (og_corrects_clock(&reader->local)) {
        time = og_global_time(&reader->local, &reader->clock_interval, time);
        if (event->type == OG_EVENT_BUFFER_FLUSH)
            event->fields[0] =
                og_global_time(&reader->local, &reader->clock_interval, event->fields[0]);
    }
    if (is_jump(reader, reader->latest_time, time))
        time = correct_jump(reader, time);
    if (event->type == OG_EVENT_BUFFER_FLUSH && is_jump(reader, time, event->fields[0]))
        event->fields[0] = time;
    if (time < reader->global_time)
        og_diagnose(&reader->diagnosis, OG_TIME_REVERSED,
                    PLACE " is %" PRIu64 " ticks before the last", reader->location->id,
                    reader->position, reader->global_time - time);
    reader->global_time = time;
    reader->latest_time = OG_MAX(reader->latest_time, time);
    event->time = reader->latest_time;
}

static OG_INLINE void check_nesting(og_location_reader *reader, const og_event_needs *needs,
                                    const og_event *event)
{
    if (needs->nests_loosely ||
        (event->region_id == OTF2_UNDEFINED_REGION && needs->uses_undefined_region))
        return;
    og_region_event nested = {reader->location->id, reader->position, event->region_id,
                              event->direction == OG_LEAVES};
    if (needs->leaves_innermost && nested.is_leave && reader->nesting.open.count)
        nested.region = OG_LAST(reader->nesting.open).region;
    if (nested.is_leave)
        og_nesting_leave(&reader->nesting, nested);
    else
        og_nesting_enter(&reader->nesting, nested);
}

static OG_INLINE void check_other(og_location_reader *reader, const og_event *event)
{
    switch (event->type) {
    case OG_EVENT_THREAD_TASK_SWITCH:
    case OG_EVENT_THREAD_TASK_COMPLETE:
    case OG_EVENT_OMP_TASK_CREATE:
    case OG_EVENT_OMP_TASK_SWITCH:
    case OG_EVENT_OMP_TASK_COMPLETE:
        reader->nesting.last_switch = reader->position;
        break;
    case OG_EVENT_MEASUREMENT_ON_OFF:
        reader->nesting.has_gap = true;
        break;
    default:
        if (og_event_formats[event->type].form == OG_RECORD_IS_UNKNOWN)
            og_diagnose(&reader->diagnosis, OG_UNKNOWN_RECORD, PLACE, reader->location->id,
                        reader->position);
    }
}

/* Returns the event after the last. */
static og_event *check_events(og_location_reader *reader, og_event *event, size_t count)
{
    const og_event_needs needs = reader->reading->decoder.needs;
    const uint64_t step_limit = og_corrects_clock(&reader->local) ? 0 : reader->max_pause;
    uint64_t latest = reader->latest_time;
    for (uint64_t position = reader->position, end = position + count; position != end;
         event = og_event_after(event)) {
        __builtin_prefetch((const uint8_t *)event + PREFETCH_BYTES);
        reader->position = ++position;
        const uint64_t time = event->time;
        if (time < latest || time - latest >= step_limit || event->type == OG_EVENT_BUFFER_FLUSH)
            correct_time(reader, event);
        else
            reader->local_time = reader->global_time = reader->latest_time = time;
        latest = event->time;
        reader->topics[og_event_formats[event->type].topic]++;
        if (event->direction)
            check_nesting(reader, &needs, event);
        else
            check_other(reader, event);
    }
    return event;
}

static void take_events(og_location_reader *reader, og_batch *batch, uint64_t count)
{
    /* The ids of a location that is not defined may be another run's. */
    OG_EACH (use, batch->undefined)
        if (use->event < count && reader->location->is_defined)
            og_dangling_event(&reader->dangling, reader->location->id,
                              reader->position + use->event + 1, use->missing.kind,
                              use->missing.id);
    /* Growing the output step by step would copy it several times. */
    og_bytes_end(&reader->output, count * USUAL_OUTPUT_BYTES);
    if (!reader->position)
        start_clock(reader, batch, count);
    og_event *first = (og_event *)batch->events.items;
    og_event *untimed = first;
    for (uint64_t i = 0; i < OG_MIN(count, batch->untimed_count); i++) {
        untimed->time = reader->local_time;
        untimed = og_event_after(untimed);
    }
    for (uint64_t done = 0; done < count; done += SLICE_LENGTH) {
        const size_t length = OG_MIN(count - done, (uint64_t)SLICE_LENGTH);
        og_event *end = check_events(reader, first, length);
        reader->reading->sink->take(reader->sink_state, first, end);
        first = end;
    }
    og_current_progress->events += count;
}

bool og_take_chunk(og_location_reader *reader, og_workspace *workspace)
{
    if (reader->framing.state)
        return false;
    const uint64_t before = reader->framing.records;
    og_add_chunk(&reader->framing, OG_EVENT_FILE, &workspace->chunk);
    const uint64_t whole = reader->framing.records - before;
    /* Chunks whose events are of no use still tell how many are lost. */
    if (whole && reader->is_mapped && reader->is_well_formed) {
        take_events(reader, &workspace->batch, OG_MIN(whole, workspace->batch.count));
        reader->is_well_formed = workspace->batch.count >= whole;
    }
    return !reader->framing.state;
}

static void report_file(og_location_reader *reader, const char *extension,
                        const og_framing *framing)
{
    const char *folder = og_base_name(reader->reading->trace->stem);
    char *shown = og_location_path(folder, reader->location, extension);
    og_diagnose_file(&reader->diagnosis, shown, framing);
    free(shown);
}

static void report_bad_record(og_location_reader *reader, const char *extension, uint64_t position)
{
    og_diagnose(
        &reader->diagnosis, OG_DAMAGED_FILE, "%s/%" PRIu64 "%s is corrupt at record %" PRIu64,
        og_base_name(reader->reading->trace->stem), reader->location->id, extension, position);
}

static void report_files(og_location_reader *reader)
{
    const og_framing *local = &reader->local_framing;
    report_file(reader, ".evt", &reader->framing);
    if (local->state == OG_FILE_MISSING && reader->framing.state == OG_FILE_MISSING)
        return;
    if (local->state == OG_FILE_MISSING && reader->is_mapped)
        og_diagnose(&reader->diagnosis, OG_NO_LOCAL_DEFINITIONS, "location %" PRIu64,
                    reader->location->id);
    else
        report_file(reader, ".def", local);
    if (reader->local_records_read < local->records)
        report_bad_record(reader, ".def", reader->local_records_read + 1);
    if (!reader->is_well_formed)
        report_bad_record(reader, ".evt", reader->position + 1);
}

static void count_lost_events(og_location_reader *reader)
{
    uint64_t expected = OG_MAX(reader->framing.announced, reader->position);
    /* Some tracers declare a huge count to say "unknown". */
    if (reader->location->declared_events <= UINT64_MAX >> 24)
        expected = OG_MAX(expected, reader->location->declared_events);
    reader->diagnosis.losses |= OG_LOST_EVENTS;
    reader->diagnosis.events_lost = expected - reader->position;
}

void og_close_location(og_location_reader *reader)
{
    const og_location *location = reader->location;
    if (location->is_unused) {
        og_diagnose(&reader->diagnosis, OG_UNUSED_LOCATION, "location %" PRIu64, location->id);
        return;
    }
    og_close_chunked(&reader->file);
    og_local_definitions_free(&reader->local);
    og_nesting_end_location(&reader->nesting);
    report_files(reader);
    reader->diagnosis.facts.events = reader->position;
    const bool is_whole = !reader->framing.state && reader->position == reader->framing.records;
    if (!is_whole)
        count_lost_events(reader);
    else if (location->is_defined && reader->position != location->declared_events)
        og_diagnose(&reader->diagnosis, OG_WRONG_COUNT,
                    "location %" PRIu64 " declares %" PRIu64 " events; there are %" PRIu64,
                    location->id, location->declared_events, reader->position);
    reader->reading->sink->close(reader->sink_state, is_whole);
}

void og_location_reader_free(og_location_reader *reader)
{
    free(reader->output.items);
    og_nesting_free(&reader->nesting);
    og_dangling_free(&reader->dangling);
    og_diagnosis_free(&reader->sink_diagnosis);
    og_diagnosis_free(&reader->diagnosis);
}

void og_workspace_free(og_workspace *workspace)
{
    og_local_reader_free(&workspace->local_reader);
    free(workspace->chunk.bytes.items);
    og_batch_free(&workspace->batch);
}
