/* Whatever is done in threads gives what one thread gives. */
#include "base/threads.h"
#include "base/io/parallel_text.h"
#include "base/progress.h"
#include "base/text.h"
#include "format/verdict.h"
#include "graph_checks.h"
#include "otf2/trace.h"
#include "tracers.h"
#include "unit.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PROGRAMS = 8,
    LOCATIONS = 4,
    EVENTS = 40000 /* on each, in several chunks */
};

static void put_verdict(og_writer *out, const og_diagnosis *diagnosis)
{
    og_write_verdict_json(out, "trace", diagnosis, &(og_policy){.shows_notes = true});
}

static char *convert(const char *folder, size_t threads)
{
    og_set_threads(threads);
    loaded trace = load(folder);
    og_writer text = {0};
    put_verdict(&text, trace.diagnosis);
    if (trace.run->has_graph) {
        char *dot = convert_to(&trace, "dot", (og_view_request){0}, (og_style_options){0});
        og_put(&text, dot);
        free(dot);
    }
    char *all = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    loaded_free(&trace);
    return all;
}

static void assert_threads_agree(const char *folder)
{
    char *expected = convert(folder, 1);
    char *found = convert(folder, 5);
    assert_string_equal(found, expected);
    free(expected);
    free(found);
}

/* Checking must find all that converting does, though it builds less. */
static void assert_checking_agrees(const char *folder)
{
    loaded checked = load_with(folder, (og_load_request){.mode = OG_LOAD_TO_CHECK});
    assert_false(checked.run->has_graph);
    loaded converted = load(folder);
    if (!count_edges(&converted.graph, OG_EDGE_DEPEND))
        assert_int_equal(og_node_count(&checked.run->dag.forest), 0);
    og_writer texts[2] = {0};
    put_verdict(&texts[0], checked.diagnosis);
    put_verdict(&texts[1], converted.diagnosis);
    assert_string_equal(og_writer_text(&texts[0]), og_writer_text(&texts[1]));
    og_writer_finish(&texts[0]);
    og_writer_finish(&texts[1]);
    loaded_free(&checked);
    loaded_free(&converted);
}

static void halve_file(const char *folder, const char *name)
{
    char *path = og_format("%s/%s", folder, name);
    struct stat file;
    if (stat(path, &file) == 0)
        assert_int_equal(truncate(path, file.st_size / 2), 0);
    free(path);
}

static void graphs_and_reports_are_the_same_however_they_are_read(void **state)
{
    (void)state;
    static const char *const damaged[] = {"nothing", "trace/1.evt", "trace/0.evt", "trace.def"};
    for (uint64_t seed = 0; seed < (uint64_t)PROGRAMS * FORM_COUNT; seed++) {
        const trace_form form = seed % FORM_COUNT;
        char *folder = make_folder();
        write_random_trace(folder, form, seed);
        for (size_t i = 0; i < OG_COUNT(damaged); i++) {
            halve_file(folder, damaged[i]);
            assert_threads_agree(folder);
            assert_checking_agrees(folder);
        }
        remove_folder(folder);
    }
}

/* Numbers of every length. */
static uint64_t value_at(uint64_t location, uint64_t position)
{
    return og_hash(location, position) >> position % 64;
}

static char *write_numbered_events(void)
{
    char *folder = make_folder();
    archive *out = archive_open(folder);
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        for (uint64_t i = 0; i < EVENTS; i++) {
            const uint64_t value = value_at(location, i);
            if (i % 3)
                archive_number(out, "number", value);
            OTF2_EvtWriter_ThreadTaskCreate(archive_events(out, location), out->attributes,
                                            i * i * i * i, OTF2_UNDEFINED_COMM, (uint32_t)value,
                                            (uint32_t)(value >> 32));
        }
    }
    archive_close(out);
    return folder;
}

/* cmocka's assertions belong to the main thread, so this only counts. */
typedef struct {
    uint64_t events, max_events; /* that are committed */
    _Atomic uint64_t ended, mistakes;
} listener;

typedef struct {
    listener *shared;
    og_bytes *output;
    uint64_t location, position;
} location_listener;

/* Holds the first location back, so that all the others have to wait for their turn. */
static void *open_location(void *data, const og_location *location, og_bytes *output,
                           og_diagnosis *diagnosis)
{
    (void)diagnosis;
    while (location->id == 0 && og_current_progress->events < (uint64_t)(LOCATIONS - 1) * EVENTS)
        sched_yield();
    location_listener *self = og_alloc(1, sizeof *self);
    *self = (location_listener){data, output, location->id, 0};
    return self;
}

static void check_event(void *state, const og_event *event)
{
    location_listener *self = state;
    const uint64_t i = self->position++;
    const uint64_t value = value_at(self->location, i);
    self->shared->mistakes +=
        event->type != OG_EVENT_THREAD_TASK_CREATE || event->time != i * i * i * i ||
        event->fields[0] != OTF2_UNDEFINED_COMM || event->fields[1] != (uint32_t)value ||
        event->fields[2] != value >> 32 || event->present != (i % 3 > 0) ||
        (event->present && event->attributes[0] != value);
    OG_PUSH(*self->output, (uint8_t)value);
}

static void check_events(void *state, const og_event *first, const og_event *end)
{
    for (; first < end; first = og_event_after(first))
        check_event(state, first);
}

static void close_location(void *state, bool is_whole)
{
    location_listener *self = state;
    self->shared->ended += is_whole;
    free(self);
}

static bool check_output(void *data, const og_location *location, const og_bytes *output)
{
    listener *self = data;
    self->mistakes += self->events >= self->max_events;
    OG_EACH (byte, *output) {
        self->mistakes += location->id != self->events / EVENTS ||
                          *byte != (uint8_t)value_at(location->id, self->events % EVENTS);
        self->events++;
    }
    return self->events < self->max_events;
}

/* Returns the events that the diagnosis counts. */
static uint64_t listen_to_numbered_events(listener *self)
{
    static const og_wanted_attribute wanted = {"number", false};
    char *folder = write_numbered_events();
    og_sources sources = {0};
    og_diagnosis diagnosis = {0};
    assert_null(og_find_sources(folder, &sources));
    og_set_threads(LOCATIONS);
    og_current_progress->events = 0;
    og_trace *trace = og_trace_open(sources.items, &diagnosis);
    og_trace_read(trace, &(og_event_sink){self,
                                          {.attributes = &wanted, .attribute_count = 1},
                                          open_location,
                                          check_events,
                                          close_location,
                                          check_output});
    og_trace_close(trace);
    assert_false(og_has_errors(&diagnosis));
    assert_int_equal(self->mistakes, 0);
    const uint64_t counted = diagnosis.facts.events;
    og_diagnosis_free(&diagnosis);
    og_sources_free(&sources);
    remove_folder(folder);
    return counted;
}

static void events_that_wait_for_their_turn_arrive_whole_and_in_order(void **state)
{
    (void)state;
    listener self = {.max_events = UINT64_MAX};
    assert_int_equal(listen_to_numbered_events(&self), LOCATIONS * EVENTS);
    assert_int_equal(self.events, LOCATIONS * EVENTS);
    assert_int_equal(self.ended, LOCATIONS);
}

static void nothing_that_was_read_ahead_counts_once_the_sink_stops(void **state)
{
    (void)state;
    listener self = {.max_events = EVENTS + 5};
    assert_int_equal(listen_to_numbered_events(&self), EVENTS);
    assert_in_range(self.events, EVENTS + 5, 2 * EVENTS - 1);
}

static void put_numbers(og_writer *out, const void *data, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        og_put_number(out, i);
        og_put(out, data);
    }
}

static void text_in_parts_comes_in_order(void **state)
{
    (void)state;
    static const size_t counts[] = {0, 1, 4096, 4097, 100000};
    og_set_threads(5);
    for (size_t i = 0; i < OG_COUNT(counts); i++) {
        og_writer whole = {0};
        og_writer parts = {0};
        put_numbers(&whole, " ", 0, counts[i]);
        og_put_in_parallel(&parts, counts[i], put_numbers, " ");
        assert_string_equal(og_writer_text(&parts), og_writer_text(&whole));
        og_writer_finish(&whole);
        og_writer_finish(&parts);
    }
}

typedef struct {
    loaded trace;
    uint64_t dropped_edges[2000];
} collapsings;

static void collapse(void *data, size_t index)
{
    collapsings *all = data;
    plain_graph view = view_of(&all->trace, (og_view_request){.depth = 1});
    if (view.order.count == view.nodes.count)
        all->dropped_edges[index] = view.view->dropped_edges;
    plain_graph_free(&view);
}

/* On a cycle igraph frees whatever its one global list holds. */
static void views_may_be_made_side_by_side(void **state)
{
    annotator run = annotate_root(*state);
    for (uint64_t parent = 1; parent <= 2; parent++) {
        annotate_create(&run, 0, parent, "", 1);
        annotate_start(&run, parent);
        annotate_leaf(&run, parent, 10 + parent, 2, 10);
        annotate_leaf(&run, parent, 20 + parent, 2, 10);
        annotate_end(&run, parent);
    }
    annotate_dependence(&run, 11, 22);
    annotate_dependence(&run, 12, 21);
    annotate_finish(&run);
    collapsings all = {.trace = load(*state)};
    og_set_threads(4);
    og_parallel_for(OG_COUNT(all.dropped_edges), 4, collapse, &all);
    for (size_t i = 0; i < OG_COUNT(all.dropped_edges); i++)
        assert_int_equal(all.dropped_edges[i], 1);
    loaded_free(&all.trace);
}

static void definitions_of_many_chunks_keep_their_order(void **state)
{
    enum {
        REGIONS = 150000
    };
    archive *out = archive_open(*state);
    for (uint32_t i = 0; i < REGIONS; i++)
        archive_add_region(out, og_grouped(i).text, OTF2_REGION_ROLE_TASK, "", i);
    OTF2_EvtWriter_ThreadJoin(archive_events(out, 0), NULL, 1, OTF2_PARADIGM_OPENMP);
    archive_close(out);
    og_sources sources = {0};
    assert_null(og_find_sources(*state, &sources));
    for (size_t threads = 1; threads <= 2; threads++) {
        og_set_threads(threads);
        og_diagnosis diagnosis = {0};
        og_trace *trace = og_trace_open(sources.items, &diagnosis);
        const og_definitions *definitions = og_trace_definitions(trace);
        assert_int_equal(definitions->regions.count, REGIONS);
        for (uint32_t i = 0; i < REGIONS; i++) {
            assert_string_equal(og_region_name(definitions, i), og_grouped(i).text);
            assert_int_equal(og_region_at(definitions, i).line, i);
        }
        og_trace_close(trace);
        assert_false(og_has_fault(&diagnosis, OG_DEFINITION_ORDER));
        og_diagnosis_free(&diagnosis);
    }
    og_sources_free(&sources);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_and_reports_are_the_same_however_they_are_read),
        cmocka_unit_test(events_that_wait_for_their_turn_arrive_whole_and_in_order),
        cmocka_unit_test(nothing_that_was_read_ahead_counts_once_the_sink_stops),
        IN_FOLDER(definitions_of_many_chunks_keep_their_order),
        IN_FOLDER(views_may_be_made_side_by_side),
        cmocka_unit_test(text_in_parts_comes_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
