/* libFuzzer target: any sequence of events, from any producer, gives a DAG or a refusal. */
#include "analysis/analysis.h"
#include "format/output.h"
#include "graph_checks.h"
#include "producer/translate.h"

#include <otf2/OTF2_Definitions.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const strings[] = {
    "",
    "0.2.0",
    "parallel_begin",
    "parallel_end",
    "workshare_begin",
    "workshare_end",
    "sync_begin",
    "sync_end",
    "phase_begin",
    "phase_end",
    "task_create",
    "task_switch",
    "task_enter",
    "task_leave",
    "task_dependency",
    "initial_task",
    "implicit_task",
    "explicit_task",
    "taskloop",
    "taskwait",
    "taskgroup",
    "barrier",
    "barrier_implicit",
    "enter",
    "leave",
    "complete",
    "cancel",
    "switch",
    "OTTER ROOT TASK",
    "OTTER PHASE: \"a\"",
    "encountering_task_id",
    "event_type",
    "!$omp parallel",
    "!$omp create task",
    "!$omp taskwait",
    "!$omp taskwait depend",
    "!$omp taskgroup",
    "!$omp barrier",
    "OpenMP Task run",
    "OpenMP Parallel",
    "OpenMP Task wait",
    "OpenMP barrier",
};

enum {
    FIRST_ATTRIBUTE = 30,
    FIRST_SCOREP_REGION = 32,
    FIRST_EZTRACE_REGION = 38
};
enum {
    TASK_GRAPH,
    OTTER_2024,
    OTTER_EARLIER,
    SCOREP,
    EZTRACE,
    PLAIN,
    RECORDER,
    PRODUCER_COUNT
};
enum {
    MAX_LOCATIONS = 6,
    FEW_IDS = 12
};

typedef struct {
    const uint8_t *at, *end;
} input;

static uint8_t take(input *in)
{
    return in->at < in->end ? *in->at++ : 0;
}

static void define(og_definitions *definitions, int producer)
{
    for (uint32_t i = 0; i < OG_COUNT(strings); i++)
        og_define_string(definitions, i, strings[i]);
    definitions->creator = og_copy("");
    definitions->ticks_per_second = 1000;
    if (producer == TASK_GRAPH || producer == OTTER_2024)
        OG_PUSH(definitions->properties,
                og_format("OTTER::EVENT_MODEL=%s", producer == TASK_GRAPH ? "TASKGRAPH" : "OMP"));
    if (producer == RECORDER)
        OG_PUSH(definitions->properties, og_copy("OTTER_GRAPH::FORMAT=1"));
    for (uint32_t i = 0; i < 2 && producer == OTTER_EARLIER; i++)
        OG_PUSH(definitions->attribute_names, FIRST_ATTRIBUTE + i);
    static const uint8_t roles[] = {OTF2_REGION_ROLE_PARALLEL, OTF2_REGION_ROLE_TASK_CREATE,
                                    OTF2_REGION_ROLE_TASK_WAIT, OTF2_REGION_ROLE_BARRIER};
    for (uint32_t i = 0; i < 6; i++) {
        og_region region = {0, 1, 0, i, roles[i % 4], OTF2_PARADIGM_OPENMP};
        if (producer == SCOREP || producer == EZTRACE)
            region.name =
                producer == SCOREP ? FIRST_SCOREP_REGION + i : FIRST_EZTRACE_REGION + i % 4;
        if (producer == RECORDER && i >= 4)
            region.name = FIRST_SCOREP_REGION + i - 1;
        OG_PUSH(definitions->regions, region);
    }
}

static void take_attributes(input *in, const og_event_sink *sink, og_event *event)
{
    /* Attributes keep their values from event to event, so that short inputs go far. */
    for (uint8_t changes = take(in) % 6; changes && sink->needs.attribute_count; changes--) {
        const uint8_t slot = take(in) % sink->needs.attribute_count;
        const uint8_t value = take(in);
        event->present =
            value == 255 ? event->present & ~(1U << slot) : event->present | 1U << slot;
        if (sink->needs.attributes[slot].is_string)
            event->values[slot] = value % OG_COUNT(strings);
        else
            event->values[slot] = value == 254   ? UINT64_MAX
                                  : value == 253 ? 0x08000000
                                                 : value % FEW_IDS;
    }
}

static void feed_location(input *in, const og_event_sink *sink, og_location *location)
{
    og_event event = {0};
    sink->begin_location(sink->data, location);
    uint8_t choice = take(in);
    for (; in->at < in->end && choice < 250; choice = take(in)) {
        const uint8_t detail = take(in);
        event.kind = choice % OG_EVENT_KIND_COUNT;
        event.time += choice / OG_EVENT_KIND_COUNT;
        event.value = event.kind == OG_EVENT_FLUSH ? event.time + detail : detail / 5 % 4U;
        event.parameter = detail % 5;
        event.region = detail % 7 < 6 ? detail % 7 : OG_NONE;
        event.comm = detail % 3;
        event.thread = detail / 3 % 3;
        event.generation = detail / 9 % 5;
        take_attributes(in, sink, &event);
        sink->event(sink->data, &event);
    }
    sink->end_location(sink->data, choice != 250);
}

static void check(og_graph *graph, uint8_t setting)
{
    const char *fault = shape_fault(graph);
    if (fault) {
        (void)fprintf(stderr, "%s\n", fault);
        abort();
    }
    og_writer text = {0};
    og_mark_critical_path(graph);
    const og_view_request request = {.kind = setting % 3,
                                     .collapsing = setting / 3 % 4,
                                     .depth = setting / 12 % 3,
                                     .max_nodes = setting / 36 % 2 ? 20 : 0};
    og_graph view = {0};
    if (og_make_view(&view, graph, &request) ||
        (request.max_nodes && view.nodes.count > request.max_nodes))
        abort();
    og_write_dot(&text, &view, &(og_look){.colouring = setting % 3});
    og_write_graphml(&text, &view, &(og_look){.nests_tasks = true});
    og_graph_free(&view);
    og_writer_finish(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input in = {data, data + size};
    loaded trace = {0};
    og_definitions definitions = {.names = &trace.graph.names};
    og_records records = {0};
    const uint8_t setting = take(&in);
    define(&definitions, setting % PRODUCER_COUNT);
    trace.diagnosis.losses = setting & 0x80 ? OG_LOST_EVENTS : 0;
    og_translator *translator = og_translator_new(&definitions, &records, &trace.diagnosis);
    const og_event_sink sink = og_translator_sink(translator);
    og_location locations[MAX_LOCATIONS];
    for (uint32_t i = 0; i < MAX_LOCATIONS && in.at < in.end; i++) {
        locations[i] = (og_location){.id = i, .process = i / 4, .is_defined = true};
        feed_location(&in, &sink, &locations[i]);
    }
    if (og_translator_finish(translator)) {
        if (!og_graph_from_records(&trace.graph, &records, OG_LOAD_WHAT_IS_THERE, &trace.diagnosis))
            abort();
        check(&trace.graph, size ? data[size - 1] : 0);
    }
    og_records_free(&records);
    og_definitions_free(&definitions);
    loaded_free(&trace);
    return 0;
}
