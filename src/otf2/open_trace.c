/* Opens an archive: its anchor, its global definitions and the list of its locations. */
#include "otf2/open_trace.h"

#include "base/io/files.h"
#include "base/io/scratch.h"
#include "base/limits.h"
#include "base/text.h"
#include "otf2/definition_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* Keeps libotf2's own messages from the user: every failure is reported by its caller. */
static OTF2_ErrorCode on_otf2_error(void *data, const char *file, uint64_t line,
                                    const char *function, OTF2_ErrorCode code, const char *format,
                                    va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code == OTF2_ERROR_MEM_FAULT || code == OTF2_ERROR_MEM_ALLOC_FAILED ||
        code == OTF2_ERROR_ENOMEM)
        og_out_of_memory();
    return code;
}

OTF2_Reader *og_open_otf2(const og_trace *trace)
{
    OTF2_Reader *reader = OTF2_Reader_Open(trace->anchor_path);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) != OTF2_SUCCESS) {
        OTF2_Reader_Close(reader);
        return NULL;
    }
    return reader;
}

char *og_location_path(const char *folder, const og_location *location, const char *extension)
{
    return og_format("%s/%" PRIu64 "%s", folder, location->id, extension);
}

/* Reports STEM + `ending`, unless it is whole. */
static void report_file(const og_trace *trace, const char *ending, const og_framing *framing)
{
    char *shown = og_format("%s%s", og_base_name(trace->stem), ending);
    og_diagnose_file(trace->diagnosis, shown, framing);
    free(shown);
}

static int link_into(const char *folder, const char *name, const char *target)
{
    char *path = og_join_path(folder, name);
    char *real = realpath(target, NULL);
    og_scratch_add(path);
    /* What is missing stays missing, and is reported when it is needed. */
    const int error = real && symlink(real, path) != 0 ? errno : 0;
    OG_FREE(real, path);
    return error;
}

/* libotf2 needs NAME.otf2, NAME.def and NAME side by side, so symbolic links in a scratch folder
 * provide that. If `anchor` is NULL, a stand-in is written. */
static bool stage(og_trace *trace, const char *anchor)
{
    char *folder = og_scratch_folder();
    int error = errno;
    if (folder) {
        char *definitions = og_format("%s.def", trace->stem);
        free(trace->anchor_path);
        trace->anchor_path = og_join_path(folder, "trace.otf2");
        og_scratch_add(trace->anchor_path);
        if (anchor)
            error = link_into(folder, "trace.otf2", anchor);
        else
            error = og_write_stand_in_anchor(trace->anchor_path, &trace->anchor);
        if (!error)
            error = link_into(folder, "trace.def", definitions);
        if (!error)
            error = link_into(folder, "trace", trace->stem);
        OG_FREE(definitions, folder);
    }
    if (error) {
        og_diagnose(trace->diagnosis, OG_UNSUPPORTED_TRACE,
                    "it needs a temporary folder, and none can be made: %s", strerror(error));
        og_add_advice(trace->diagnosis, OG_UNSUPPORTED_TRACE, "set TMPDIR to a folder with room");
    }
    return !error;
}

static bool stage_stand_in(og_trace *trace)
{
    char *definitions = og_format("%s.def", trace->stem);
    const bool has_definitions = og_has_otf2_header(definitions);
    trace->anchor.definition_chunk_bytes = og_guess_chunk_bytes(definitions);
    trace->anchor.event_chunk_bytes = OTF2_CHUNK_SIZE_MAX;
    free(definitions);
    if (!has_definitions)
        return false;
    og_strings names = {0};
    og_list_folder(trace->stem, &names);
    OG_EACH (name, names) {
        char *path = og_join_path(trace->stem, *name);
        if (og_ends_with(path, ".evt")) {
            const uint64_t guess = og_guess_chunk_bytes(path);
            trace->anchor.event_chunk_bytes = OG_MIN(trace->anchor.event_chunk_bytes, guess);
        }
        free(path);
    }
    og_strings_free(&names);
    return stage(trace, NULL);
}

static void report_no_anchor(og_trace *trace)
{
    char *definitions = og_format("%s.def", trace->stem);
    trace->anchor.framing.state = OG_FILE_MISSING;
    if (og_may_exist(definitions)) {
        report_file(trace, ".otf2", &trace->anchor.framing);
    } else {
        const char *name = og_base_name(trace->stem);
        og_diagnose(trace->diagnosis, OG_MISSING_FILE, "%s.otf2 does not exist", name);
        og_diagnose(trace->diagnosis, OG_MISSING_FILE, "%s.def does not exist", name);
        og_set_cause(trace->diagnosis, OG_MISSING_FILE,
                     "A tracer writes these last: the job was killed, ran out of disk, or is "
                     "still running.");
        og_add_advice(trace->diagnosis, OG_MISSING_FILE,
                      "trace again and let the program end; events mean nothing without them");
    }
    free(definitions);
}

/* Returns whether the rest of the archive can still be read. */
static bool report_bad_anchor(og_trace *trace, const char *path)
{
    const bool has_stand_in = og_ends_with(path, ".otf2") && stage_stand_in(trace);
    const og_file_state state = trace->anchor.framing.state;
    if (has_stand_in || (state != OG_FILE_FOREIGN && state != OG_FILE_EMPTY)) {
        og_diagnose_file(trace->diagnosis, og_base_name(path), &trace->anchor.framing);
        return has_stand_in;
    }
    trace->diagnosis->faults[OG_DAMAGED_FILE].count++;
    og_set_headline(
        trace->diagnosis, OG_DAMAGED_FILE,
        "%snot an OTF2 anchor, tar or zip file; give a trace's .otf2 file, or its folder",
        state == OG_FILE_EMPTY ? "empty, and so " : "");
    og_add_advice(trace->diagnosis, OG_DAMAGED_FILE, "%s", "");
    return false;
}

static bool is_supported(const og_trace *trace)
{
    if (!trace->anchor.is_plain_files)
        og_diagnose(trace->diagnosis, OG_UNSUPPORTED_TRACE,
                    "the events are compressed or in a SIONlib container");
    else if (trace->anchor.format > OG_NEWEST_FORMAT)
        og_diagnose(trace->diagnosis, OG_UNSUPPORTED_TRACE,
                    "the anchor gives trace format %u; the newest known is %u",
                    trace->anchor.format, OG_NEWEST_FORMAT);
    return !og_has_fault(trace->diagnosis, OG_UNSUPPORTED_TRACE);
}

static void check_anchor_name(const og_trace *trace, const char *anchor)
{
    const char *name = og_base_name(anchor);
    const char *stem = og_base_name(trace->stem);
    if (og_starts_with(name, stem) && (name[strlen(stem)] == '.' || !name[strlen(stem)]))
        return;
    og_diagnose(trace->diagnosis, OG_MISSING_FILE,
                "%s has no definitions or events of its own name", name);
    og_set_cause(trace->diagnosis, OG_MISSING_FILE,
                 "The anchor seems to be renamed: the files beside it are called %s.", stem);
    og_add_advice(trace->diagnosis, OG_MISSING_FILE, "rename %s to %s.otf2", name, stem);
}

/* Provides an anchor that libotf2 can open. False if that is impossible. */
static bool prepare_anchor(og_trace *trace, const char *anchor)
{
    if (!anchor) {
        report_no_anchor(trace);
        return stage_stand_in(trace);
    }
    trace->anchor = og_check_anchor(anchor);
    if (trace->anchor.framing.state)
        return report_bad_anchor(trace, anchor);
    check_anchor_name(trace, anchor);
    return is_supported(trace) && (strcmp(anchor, trace->anchor_path) == 0 || stage(trace, anchor));
}

static void read_properties(OTF2_Reader *reader, og_definitions *definitions)
{
    if (OTF2_Reader_GetCreator(reader, &definitions->creator) != OTF2_SUCCESS ||
        !definitions->creator)
        definitions->creator = og_copy("");
    uint32_t count = 0;
    char **names = NULL;
    if (OTF2_Reader_GetPropertyNames(reader, &count, &names) != OTF2_SUCCESS)
        return;
    for (uint32_t i = 0; i < count; i++) {
        char *value = NULL;
        if (OTF2_Reader_GetProperty(reader, names[i], &value) == OTF2_SUCCESS)
            OG_PUSH(definitions->properties, og_format("%s=%s", names[i], value));
        free(value);
    }
    free(names);
}

static bool is_within(const og_trace *trace, uint64_t count, uint64_t max, const char *things)
{
    if (count > max)
        og_diagnose(trace->diagnosis, OG_LIMIT_EXCEEDED, "%s %s; the limit is %s",
                    og_grouped(count).text, things, og_grouped(max).text);
    return count <= max;
}

static bool read_global_definitions(og_trace *trace)
{
    char *path = og_format("%s.def", trace->stem);
    og_definition_check check =
        og_begin_check(path, OG_GLOBAL_DEFINITION_FILE, trace->anchor.definition_chunk_bytes);
    free(path);
    const bool has_records = !check.framing.state || check.framing.records;
    OTF2_Reader *reader = has_records ? og_open_otf2(trace) : NULL;
    const bool is_open = reader;
    uint64_t read = 0;
    if (is_open) {
        read_properties(reader, &trace->definitions);
        read = og_read_definitions(reader, &check, &trace->definitions, &trace->dangling);
        OTF2_Reader_Close(reader);
    }
    const og_framing framing = og_finish_check(&check);
    report_file(trace, ".def", &framing);
    if (framing.state)
        trace->diagnosis->losses |= OG_LOST_DEFINITIONS;
    if (!has_records || !is_within(trace, framing.records, OG_MAX_DEFINITIONS, "definitions"))
        return false;
    if (!is_open) {
        og_diagnose(trace->diagnosis, OG_DAMAGED_FILE, "the anchor holds values that OTF2 forbids");
        return false;
    }
    if (read < framing.records) {
        og_diagnose(trace->diagnosis, OG_DAMAGED_FILE, "%s.def is corrupt at definition %" PRIu64,
                    og_base_name(trace->stem), read + 1);
        trace->diagnosis->losses |= OG_LOST_DEFINITIONS;
    }
    if (!trace->anchor.framing.state && !framing.state && read != trace->anchor.definition_count)
        og_diagnose(trace->diagnosis, OG_WRONG_COUNT,
                    "the anchor declares %" PRIu64 " definitions; there are %" PRIu64,
                    trace->anchor.definition_count, read);
    if (!trace->definitions.ticks_per_second)
        og_diagnose(trace->diagnosis, OG_MISSING_CLOCK, "%s.def", og_base_name(trace->stem));
    return true;
}

/* The group of the nearest defined thread. Score-P keeps the rank in the low half of an id. */
static uint32_t guess_group(const og_definitions *definitions, uint64_t location)
{
    const uint32_t master = og_defined(definitions, OG_DEF_LOCATION, location & UINT32_MAX);
    if (master != OG_NONE)
        return definitions->locations.items[master].group;
    if (definitions->locations.count)
        return definitions->locations.items[0].group;
    return 0;
}

/* Other OTF2 readers silently skip an event file whose location is not defined. Here it is reported
 * and read. */
static bool add_undefined_locations(og_trace *trace)
{
    og_definitions *definitions = &trace->definitions;
    og_strings names = {0};
    const int error = og_list_folder(trace->stem, &names);
    if (error) {
        const og_framing framing = og_failed_to_open(error);
        report_file(trace, "/", &framing);
    }
    OG_EACH (name, names) {
        uint64_t id = 0;
        if (!og_is_location_file(*name, ".evt", &id) ||
            og_defined(definitions, OG_DEF_LOCATION, id) != OG_NONE)
            continue;
        og_diagnose(trace->diagnosis, OG_UNDEFINED_LOCATION, "%s/%s", og_base_name(trace->stem),
                    *name);
        trace->diagnosis->losses |= OG_LOST_MEANING;
        const og_location location = {
            .id = id, .group = guess_group(definitions, id), .is_thread = true};
        OG_PUSH(definitions->locations, location);
    }
    og_strings_free(&names);
    return !error;
}

OG_COMPARATOR(compare_locations, og_location, OG_ASCENDING(is_for_metrics), OG_ASCENDING(group),
              OG_ASCENDING(is_stream), OG_ASCENDING(id))

static void number_processes(og_trace *trace)
{
    og_definitions *definitions = &trace->definitions;
    OG_EACH (location, definitions->locations) {
        /* An accelerator has a group of its own, but belongs to the process that drives it. */
        const uint32_t index = og_defined(definitions, OG_DEF_LOCATION_GROUP, location->group);
        if (index != OG_NONE && !location->is_thread &&
            definitions->location_groups.items[index].creator != OTF2_UNDEFINED_LOCATION_GROUP)
            location->group = definitions->location_groups.items[index].creator;
    }
    OG_SORT(definitions->locations, compare_locations);
    const og_location *previous = NULL;
    OG_EACH (location, definitions->locations) {
        /* Power meters and their like have groups too, but run no program. */
        if (previous)
            location->process = previous->process +
                                (location->group != previous->group && !location->is_for_metrics);
        trace->diagnosis->facts.processes = location->process + 1U;
        trace->diagnosis->facts.threads += !location->is_for_metrics && !location->is_stream;
        trace->diagnosis->facts.streams += location->is_stream;
        previous = location;
    }
}

static bool has_event_file(const og_trace *trace, const og_location *location)
{
    char *path = og_location_path(trace->stem, location, ".evt");
    const bool exists = og_may_exist(path);
    free(path);
    return exists;
}

static void mark_unused_locations(og_trace *trace)
{
    /* Otter's task-graph interface declares no events anywhere. */
    bool has_real_counts = false;
    OG_EACH (location, trace->definitions.locations)
        has_real_counts = has_real_counts || location->declared_events;
    const og_location *previous = NULL;
    OG_EACH (location, trace->definitions.locations) {
        location->is_unused =
            has_real_counts && !location->declared_events && !has_event_file(trace, location);
        if (location->is_unused)
            continue;
        location->starts_process = !previous || previous->process != location->process;
        previous = location;
    }
}

static bool list_locations(og_trace *trace)
{
    const uint64_t defined = trace->definitions.locations.count;
    if (!trace->anchor.framing.state && defined != trace->anchor.location_count)
        og_diagnose(trace->diagnosis, OG_WRONG_COUNT,
                    "the anchor declares %" PRIu64 " locations; there are %" PRIu64,
                    trace->anchor.location_count, defined);
    if (!is_within(trace, defined, OG_MAX_LOCATIONS, "locations") ||
        !add_undefined_locations(trace))
        return false;
    number_processes(trace);
    mark_unused_locations(trace);
    trace->own_locations.end = (uint32_t)trace->definitions.locations.count;
    return true;
}

static void blame_renamed_events(const og_source *source, og_diagnosis *diagnosis)
{
    const char *name = og_base_name(source->stray_events);
    og_set_cause(diagnosis, OG_MISSING_FILE,
                 "The folder of events seems to be renamed: %s has events, and no anchor.", name);
    og_add_advice(diagnosis, OG_MISSING_FILE, "rename %s to %s", name, og_base_name(source->stem));
}

og_trace *og_trace_open(const og_source *source, og_diagnosis *diagnosis)
{
    OTF2_Error_RegisterCallback(on_otf2_error, NULL);
    og_trace *trace = og_alloc(1, sizeof *trace);
    *trace = (og_trace){
        .stem = og_copy(source->stem),
        .anchor_path = og_format("%s.otf2", source->stem),
        .scratch_mark = og_scratch_mark(),
        .dangling = {.diagnosis = diagnosis},
        .diagnosis = diagnosis,
    };
    if (source->stray_events)
        blame_renamed_events(source, diagnosis);
    if (prepare_anchor(trace, source->anchor)) {
        if (read_global_definitions(trace)) {
            if (!og_has_fault(diagnosis, OG_LIMIT_EXCEEDED) && list_locations(trace))
                return trace;
        } else if (!og_may_exist(trace->stem)) {
            report_file(trace, "/", &(og_framing){.state = OG_FILE_MISSING});
        }
    }
    og_trace_close(trace);
    return NULL;
}

og_definitions *og_trace_definitions(og_trace *trace)
{
    return &trace->definitions;
}

void og_trace_close(og_trace *trace)
{
    og_dangling_finish(&trace->dangling);
    og_definitions_free(&trace->definitions);
    og_scratch_remove(trace->scratch_mark);
    OG_FREE(trace->anchor_path, trace->stem, trace);
}
