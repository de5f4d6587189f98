/* Whatever is done in threads gives what one thread gives. */
#include "base/threads.h"
#include "base/parallel_text.h"
#include "base/progress.h"
#include "format/output.h"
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
    EVENTS = 3072 /* on each */
};

static void put_report(og_writer *out, const og_diagnosis *diagnosis)
{
    og_write_verdict_json(out, "trace", diagnosis, &(og_policy){.shows_notes = true});
}

static char *convert(const char *folder, size_t threads)
{
    og_set_threads(threads);
    loaded trace = load(folder);
    og_writer text = {0};
    put_report(&text, &trace.diagnosis);
    if (trace.has_graph)
        og_write_dot(&text, &trace.graph, &(og_look){0});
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
    og_sources sources = {0};
    assert_null(og_find_sources(folder, &sources));
    loaded checked = {0};
    assert_false(
        og_graph_load(&checked.graph, sources.items, OG_LOAD_TO_CHECK, &checked.diagnosis));
    og_diagnosis_finish(&checked.diagnosis);
    if (!checked.graph.tasks.dependences.count)
        assert_int_equal(checked.graph.nodes.count, 0);
    loaded converted = load(folder);
    og_writer texts[2] = {0};
    put_report(&texts[0], &checked.diagnosis);
    put_report(&texts[1], &converted.diagnosis);
    assert_string_equal(og_writer_text(&texts[0]), og_writer_text(&texts[1]));
    og_writer_finish(&texts[0]);
    og_writer_finish(&texts[1]);
    loaded_free(&checked);
    loaded_free(&converted);
    og_sources_free(&sources);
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
        program code = random_program(seed, form_features[form]);
        execution result = random_run(&code, seed);
        write_run(folder, form, &code, &result);
        for (size_t i = 0; i < OG_COUNT(damaged); i++) {
            halve_file(folder, damaged[i]);
            assert_threads_agree(folder);
            assert_checking_agrees(folder);
        }
        run_free(&result);
        program_free(&code);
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
                                            i * i * i * i * i, OTF2_UNDEFINED_COMM, (uint32_t)value,
                                            (uint32_t)(value >> 32));
        }
    }
    archive_close(out);
    return folder;
}

/* cmocka's assertions belong to the main thread, so this only counts. */
typedef struct {
    uint64_t location, position;
    uint64_t begun, ended, events, mistakes;
    uint64_t most_events;
} listener;

/* Holds the first location back, so that all the others have to wait for their turn. */
static void begin_location(void *data, const og_location *location)
{
    listener *self = data;
    while (og_current_progress->events < (uint64_t)(LOCATIONS - 1) * EVENTS)
        sched_yield();
    self->mistakes += location->id != self->begun++;
    self->location = location->id;
    self->position = 0;
}

static bool check_event(void *data, const og_event *event)
{
    listener *self = data;
    const uint64_t i = self->position++;
    const uint64_t value = value_at(self->location, i);
    self->mistakes += event->kind != OG_EVENT_TASK_CREATE || event->time != i * i * i * i * i ||
                      event->comm != OTF2_UNDEFINED_COMM || event->thread != (uint32_t)value ||
                      event->generation != value >> 32 || event->present != (i % 3 > 0) ||
                      (event->present && event->values[0] != value);
    return ++self->events < self->most_events;
}

static void end_location(void *data, bool is_whole)
{
    listener *self = data;
    self->ended += is_whole;
}

/* Returns the events that the report counts. */
static uint64_t listen_to_numbered_events(listener *self)
{
    static const og_wanted_attribute wanted = {"number", false};
    char *folder = write_numbered_events();
    og_sources sources = {0};
    og_names names = {0};
    og_diagnosis diagnosis = {0};
    uint64_t topics[OG_TOPIC_COUNT];
    assert_null(og_find_sources(folder, &sources));
    og_set_threads(LOCATIONS);
    og_current_progress->events = 0;
    og_trace *trace = og_trace_open(sources.items, &names, &diagnosis);
    og_trace_read(trace,
                  &(og_event_sink){self,
                                   {.attributes = &wanted, .attribute_count = 1},
                                   begin_location,
                                   check_event,
                                   end_location},
                  topics);
    og_trace_close(trace);
    assert_false(og_has_errors(&diagnosis));
    assert_int_equal(self->mistakes, 0);
    const uint64_t counted = diagnosis.events;
    og_diagnosis_free(&diagnosis);
    og_names_free(&names);
    og_sources_free(&sources);
    remove_folder(folder);
    return counted;
}

static void events_that_wait_for_their_turn_arrive_whole_and_in_order(void **state)
{
    (void)state;
    listener self = {.most_events = UINT64_MAX};
    assert_int_equal(listen_to_numbered_events(&self), LOCATIONS * EVENTS);
    assert_int_equal(self.events, LOCATIONS * EVENTS);
    assert_int_equal(self.ended, LOCATIONS);
}

static void nothing_that_was_read_ahead_counts_once_the_sink_stops(void **state)
{
    (void)state;
    listener self = {.most_events = EVENTS + 5};
    assert_int_equal(listen_to_numbered_events(&self), EVENTS);
    assert_int_equal(self.events, EVENTS + 5);
    assert_int_equal(self.begun, 2);
    assert_int_equal(self.ended, 1);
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

static void sort_chain(void *data, size_t index)
{
    bool *is_right = data;
    og_graph graph = {0};
    for (uint32_t n = 0; n < 50; n++) {
        OG_PUSH(graph.nodes, (og_node){0});
        if (n)
            OG_PUSH(graph.edges, (og_edge){.from = n, .to = n - 1});
    }
    /* On a cycle igraph frees whatever its one global list holds. */
    const bool has_cycle = index % 2;
    if (has_cycle)
        OG_PUSH(graph.edges, (og_edge){.from = 0, .to = 9});
    is_right[index] = og_graph_sort(&graph) ? !has_cycle && graph.order.items[0] == 49 : has_cycle;
    og_graph_free(&graph);
}

static void graphs_may_be_sorted_side_by_side(void **state)
{
    (void)state;
    bool is_right[10000] = {false};
    og_set_threads(4);
    og_share_work(OG_COUNT(is_right), 4, sort_chain, is_right);
    for (size_t i = 0; i < OG_COUNT(is_right); i++)
        assert_true(is_right[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_and_reports_are_the_same_however_they_are_read),
        cmocka_unit_test(events_that_wait_for_their_turn_arrive_whole_and_in_order),
        cmocka_unit_test(nothing_that_was_read_ahead_counts_once_the_sink_stops),
        cmocka_unit_test(graphs_may_be_sorted_side_by_side),
        cmocka_unit_test(text_in_parts_comes_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
