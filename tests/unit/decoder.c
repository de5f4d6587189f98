/* The decoder gives what libotf2 gives, event by event. */
#include "otf2/decoder.h"
#include "base/threads.h"
#include "graph_checks.h"
#include "libotf2_events.h"
#include "otf2/event_formats.h"
#include "random_archive.h"
#include "raw_events.h"
#include "tracers.h"
#include "unit.h"

typedef struct {
    const og_definitions *definitions;
    digests *found; /* by location */
} listener;

static void *open_location(void *data, const og_location *location, og_bytes *output,
                           og_diagnosis *diagnosis)
{
    (void)output, (void)diagnosis;
    const listener *self = data;
    return &self->found[location - self->definitions->locations.items];
}

static void take_event(void *state, const og_event *event)
{
    og_event known = {0};
    memcpy(&known, event, (size_t)((const char *)og_event_after(event) - (const char *)event));
    if (og_event_formats[event->type].form == OG_RECORD_IS_UNKNOWN)
        known.type = 0;
    OG_PUSH(*(digests *)state, digest_of(&known, field_count_of(known.type)));
}

static void take_events(void *state, const og_event *first, const og_event *end)
{
    for (; first < end; first = og_event_after(first))
        take_event(state, first);
}

static void close_location(void *state, bool is_whole)
{
    (void)state, (void)is_whole;
}

static bool commit(void *data, const og_location *location, const og_bytes *output)
{
    (void)data, (void)location, (void)output;
    return true;
}

/* Every so many of those that are defined, each name once. */
static size_t choose_attributes(const og_definitions *definitions, bool as_strings,
                                og_wanted_attribute *wanted)
{
    const og_indices *names = &definitions->attribute_names;
    size_t count = 0;
    for (size_t i = 0; i < names->count; i += 1 + names->count / OG_MAX_WANTED_ATTRIBUTES) {
        wanted[count] =
            (og_wanted_attribute){og_defined_string(definitions, names->items[i]), as_strings};
        size_t first = 0;
        while (strcmp(wanted[first].name, wanted[count].name) != 0)
            first++;
        count += first == count;
    }
    return count;
}

static void compare_location(const og_source *source, const og_location *location,
                             const listener *self, const og_event_needs *needs)
{
    const digests *found = &self->found[location - self->definitions->locations.items];
    const digests expected =
        read_with_libotf2(source->anchor, location->id, self->definitions, needs);
    assert_int_equal(found->count, expected.count);
    for (size_t i = 0; i < expected.count; i++)
        if (found->items[i] != expected.items[i])
            fail_msg("%s: location %lu differs at event %zu", source->anchor, location->id, i + 1);
    free(expected.items);
}

/* Returns the number of events; 0 for a damaged trace, on which libotf2 may hang. */
static uint64_t compare_events(const og_source *source, bool as_strings)
{
    og_diagnosis diagnosis = {0};
    og_trace *trace = source->fault ? NULL : og_trace_open(source, &diagnosis);
    uint64_t compared = 0;
    if (trace) {
        const og_definitions *definitions = og_trace_definitions(trace);
        listener self = {definitions, og_alloc(definitions->locations.count, sizeof(digests))};
        og_wanted_attribute wanted[OG_MAX_WANTED_ATTRIBUTES];
        const og_event_needs needs = {wanted, choose_attributes(definitions, as_strings, wanted),
                                      .nests_loosely = true};
        og_trace_read(trace, &(og_event_sink){&self, needs, open_location, take_events,
                                              close_location, commit});
        if (!diagnosis.losses && source->anchor)
            compared = diagnosis.facts.events;
        OG_EACH (location, definitions->locations) {
            if (compared && !location->is_unused)
                compare_location(source, location, &self, &needs);
            free(self.found[location - definitions->locations.items].items);
        }
        free(self.found);
        og_trace_close(trace);
    }
    og_diagnosis_free(&diagnosis);
    return compared;
}

static uint64_t compare_all_in(const char *folder)
{
    og_sources sources = {0};
    assert_null(og_find_sources(folder, &sources));
    uint64_t events = 0;
    OG_EACH (source, sources) {
        events += compare_events(source, false);
        compare_events(source, true);
    }
    og_sources_free(&sources);
    return events;
}

static void real_traces_decode_as_with_libotf2(void **state)
{
    (void)state;
    const char *folder = getenv("OG_TEST_TRACES");
    assert_non_null(folder);
    const uint64_t events = compare_all_in(folder);
    print_message("%lu events\n", events);
    assert_true(events > 1000);
}

static void random_archives_decode_as_with_libotf2(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        /* Some have several chunks for each location. */
        const uint32_t events = seed % 4 ? 1500 : 25000;
        char *folder = make_folder();
        write_random_archive(folder, seed, events);
        og_set_threads(1 + seed % 5);
        assert_int_equal(compare_all_in(folder), 3 * events);
        remove_folder(folder);
    }
}

/* Makes `file` the events of an archive with one attribute and one region. */
static void write_raw_archive(const char *folder, raw_file *file)
{
    archive *out = archive_open(folder);
    archive_add_region(out, "main", OTF2_REGION_ROLE_FUNCTION, "", 0);
    archive_number(out, "number", 0);
    for (uint64_t i = 0; i < file->events; i++)
        OTF2_EvtWriter_MpiCollectiveBegin(archive_events(out, 0), out->attributes, 1);
    archive_close(out);
    raw_end(file);
    char *path = og_format("%s/trace/0.evt", folder);
    save_bytes(path, file->bytes.items, file->bytes.count);
    free(path);
    free(file->bytes.items);
}

static void put_attribute(raw_file *file, OTF2_Type type, uint64_t value)
{
    const size_t list = raw_open(file, 6);
    raw_compressed(file, 1);
    raw_compressed(file, 0);
    raw_integer(file, type, 1);
    if (type == OTF2_TYPE_UINT16)
        raw_integer(file, value, 2);
    else
        raw_compressed(file, value);
    raw_close(file, list);
}

static void put_send(raw_file *file, uint64_t length, unsigned later_bytes)
{
    const size_t record = raw_open(file, OG_EVENT_MPI_SEND);
    raw_compressed(file, (uint32_t)length);
    raw_integer(file, 0xFF, 1);
    raw_compressed(file, 0x010203);
    raw_compressed(file, length);
    raw_integer(file, 0x0606060606, later_bytes);
    raw_close(file, record);
    file->events++;
}

static void big_endian_files_decode_as_with_libotf2(void **state)
{
    raw_file file = {.is_big_endian = true};
    raw_begin(&file);
    for (unsigned size = 1; size <= 8; size++) {
        const uint64_t number = 0x0102030405060708 >> (64 - 8 * size);
        raw_time(&file, 0x0102030405060700 + size);
        put_attribute(&file, size % 2 ? OTF2_TYPE_UINT64 : OTF2_TYPE_UINT16, number);
        put_send(&file, number, 0);
    }
    write_raw_archive(*state, &file);
    assert_int_equal(compare_all_in(*state), 8);
}

static void records_and_fields_of_a_later_version_are_skipped_and_counted(void **state)
{
    raw_file file = {0};
    raw_begin(&file);
    raw_time(&file, 10);
    for (unsigned i = 0; i < 5; i++) {
        put_attribute(&file, OTF2_TYPE_UINT64, i);
        const size_t record = raw_open(&file, 200 + i);
        raw_integer(&file, 0x0202020202, i);
        raw_close(&file, record);
        file.events++;
        put_send(&file, 77, i);
    }
    write_raw_archive(*state, &file);
    assert_int_equal(compare_all_in(*state), 10);
    loaded trace = load(*state);
    assert_false(og_has_errors(trace.diagnosis));
    assert_int_equal(trace.diagnosis->faults[OG_UNKNOWN_RECORD].count, 5);
    loaded_free(&trace);
}

static void a_record_too_short_for_its_fields_is_corrupt(void **state)
{
    raw_file file = {0};
    raw_begin(&file);
    raw_time(&file, 10);
    put_send(&file, 77, 0);
    raw_close(&file, raw_open(&file, OG_EVENT_MPI_SEND));
    file.events++;
    put_send(&file, 77, 0);
    write_raw_archive(*state, &file);
    loaded trace = load(*state);
    assert_string_equal(trace.diagnosis->faults[OG_DAMAGED_FILE].places.items[0],
                        "trace/0.evt is corrupt at record 2");
    assert_int_equal(trace.diagnosis->facts.events, 1);
    loaded_free(&trace);
}

static void expect_refusal(size_t anchor_byte, uint8_t value, const char *words)
{
    char *folder = make_folder();
    annotator run = annotate_root(folder);
    annotate_finish(&run);
    char *path = og_format("%s/trace.otf2", folder);
    const og_bytes anchor = load_bytes(path);
    anchor.items[anchor_byte] = value;
    save_bytes(path, anchor.items, anchor.count);
    loaded trace = load(folder);
    assert_false(trace.run->has_graph);
    assert_string_equal(codes_of(&trace), "unsupported-trace");
    assert_non_null(strstr(trace.diagnosis->faults[OG_UNSUPPORTED_TRACE].places.items[0], words));
    loaded_free(&trace);
    free(anchor.items);
    free(path);
    remove_folder(folder);
}

static void a_format_that_cannot_be_decoded_is_refused_by_name(void **state)
{
    (void)state;
    expect_refusal(8, 9, "trace format 9");
    expect_refusal(28, OTF2_SUBSTRATE_SION, "SIONlib");
    expect_refusal(29, 2, "compressed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_traces_decode_as_with_libotf2),
        cmocka_unit_test(random_archives_decode_as_with_libotf2),
        IN_FOLDER(big_endian_files_decode_as_with_libotf2),
        IN_FOLDER(records_and_fields_of_a_later_version_are_skipped_and_counted),
        IN_FOLDER(a_record_too_short_for_its_fields_is_corrupt),
        cmocka_unit_test(a_format_that_cannot_be_decoded_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
