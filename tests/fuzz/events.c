/* libFuzzer target: any sequence of events, from any producer, gives a DAG or a refusal. */
#include "archive.h"
#include "import/producer.h"
#include "otf2/event_formats.h"
#include "pipeline.h"
#include "raw_events.h"

extern const og_producer og_otter_task_graph, og_otter_openmp, og_recorder, og_plain_otf2;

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
    FIRST_SCOREP_REGION = 30,
    FIRST_EZTRACE_REGION = 36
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
    LOCATIONS = 5,
    REGIONS = 6,
    FEW_IDS = 12
};

typedef struct {
    const uint8_t *at, *end;
} input;

static uint8_t take(input *in)
{
    return in->at < in->end ? *in->at++ : 0;
}

static const og_event_needs *needs_of(int producer)
{
    if (producer == TASK_GRAPH)
        return &og_otter_task_graph.needs;
    if (producer == OTTER_2024 || producer == OTTER_EARLIER)
        return &og_otter_openmp.needs;
    if (producer == RECORDER)
        return &og_recorder.needs;
    return &og_plain_otf2.needs;
}

static const char *name_of_region(int producer, uint32_t region)
{
    if (producer == SCOREP)
        return strings[FIRST_SCOREP_REGION + region];
    if (producer == EZTRACE)
        return strings[FIRST_EZTRACE_REGION + region % 4];
    if (producer == RECORDER && region >= 4)
        return strings[FIRST_SCOREP_REGION + region - 1];
    return "";
}

/* A string's id is its place in `strings`, and an attribute's its place among the needs. */
static void write_definitions(const char *folder, int producer)
{
    static const uint8_t roles[] = {OTF2_REGION_ROLE_PARALLEL, OTF2_REGION_ROLE_TASK_CREATE,
                                    OTF2_REGION_ROLE_TASK_WAIT, OTF2_REGION_ROLE_BARRIER};
    archive *out = archive_open(folder);
    out->ticks_per_second = 1000;
    out->threads_per_process = LOCATIONS - 1;
    for (uint32_t i = 0; i < OG_COUNT(strings); i++)
        archive_string(out, strings[i]);
    if (producer == TASK_GRAPH || producer == OTTER_2024)
        OTF2_Archive_SetProperty(out->otf2, "OTTER::EVENT_MODEL",
                                 producer == TASK_GRAPH ? "TASKGRAPH" : "OMP", true);
    for (size_t i = 0; i < needs_of(producer)->attribute_count; i++)
        archive_number(out, needs_of(producer)->attributes[i].name, 0);
    for (uint32_t i = 0; i < REGIONS; i++)
        archive_add_region(out, name_of_region(producer, i), roles[i % 4], "a.c", i);
    for (uint32_t i = 0; i < LOCATIONS; i++)
        OTF2_EvtWriter_MpiCollectiveBegin(archive_events(out, i), NULL, 1);
    archive_close(out);
}

static char *folders[PRODUCER_COUNT];

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    for (int producer = 0; producer < PRODUCER_COUNT; producer++) {
        folders[producer] = og_format("%s/%d", fuzzing_folder(), producer);
        write_definitions(folders[producer], producer);
    }
    return 0;
}

/* Attributes keep their values from event to event, so that short inputs go far. */
static void change_attributes(input *in, const og_event_needs *needs, og_event *event)
{
    for (uint8_t changes = take(in) % 6; changes && needs->attribute_count; changes--) {
        const uint8_t slot = take(in) % needs->attribute_count;
        const uint8_t value = take(in);
        event->present |= 1U << slot;
        event->attributes[slot] = value % FEW_IDS;
        if (value == 255)
            event->present &= ~(1U << slot);
        else if (needs->attributes[slot].is_string)
            event->attributes[slot] = value % OG_COUNT(strings);
        else if (value == 254)
            event->attributes[slot] = UINT64_MAX;
        else if (value == 253)
            event->attributes[slot] = 0x08000000;
    }
}

static void put_attributes(raw_file *out, const og_event_needs *needs, const og_event *event)
{
    if (!event->present)
        return;
    const size_t list = raw_open(out, 6);
    raw_compressed(out, (uint64_t)__builtin_popcount(event->present));
    for (unsigned slot = 0; slot < needs->attribute_count; slot++) {
        if (!og_event_has(event, slot))
            continue;
        raw_compressed(out, slot);
        raw_integer(out, needs->attributes[slot].is_string ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64,
                    1);
        raw_compressed(out, event->attributes[slot]);
    }
    raw_close(out, list);
}

static void put_record(raw_file *out, uint8_t type, uint64_t time, uint8_t detail)
{
    const og_event_format *format = &og_event_formats[type];
    out->events++;
    if (format->form == OG_RECORD_IS_ONE_NUMBER) {
        raw_integer(out, type, 1);
        raw_compressed(out, detail % (REGIONS + 1));
        return;
    }
    const uint8_t numbers[] = {detail % 5, detail / 5 % 4, detail / 20 % 5};
    const size_t record = raw_open(out, type);
    for (size_t i = 0; i < OG_COUNT(numbers) && format->fields[i]; i++) {
        if (format->fields[i] == OG_FIELD_TIME)
            raw_integer(out, time + detail, 8);
        else if (format->fields[i] == OG_FIELD_BYTE)
            raw_integer(out, numbers[i], 1);
        else
            raw_compressed(out, numbers[i]);
    }
    raw_close(out, record);
}

static void write_location(input *in, int producer, uint32_t location)
{
    static const uint8_t types[] = {
        OG_EVENT_ENTER,
        OG_EVENT_LEAVE,
        OG_EVENT_THREAD_FORK,
        OG_EVENT_THREAD_JOIN,
        OG_EVENT_THREAD_TEAM_BEGIN,
        OG_EVENT_THREAD_TEAM_END,
        OG_EVENT_THREAD_TASK_CREATE,
        OG_EVENT_THREAD_TASK_SWITCH,
        OG_EVENT_THREAD_TASK_COMPLETE,
        OG_EVENT_OMP_TASK_CREATE,
        OG_EVENT_THREAD_BEGIN,
        OG_EVENT_PARAMETER_UNSIGNED_INT,
        OG_EVENT_BUFFER_FLUSH,
    };
    raw_file out = {0};
    og_event event = {0};
    raw_begin(&out);
    uint8_t choice = take(in);
    for (; in->at < in->end && choice < 250; choice = take(in)) {
        event.time += choice / OG_COUNT(types);
        raw_time(&out, event.time);
        change_attributes(in, needs_of(producer), &event);
        put_attributes(&out, needs_of(producer), &event);
        put_record(&out, types[choice % OG_COUNT(types)], event.time, take(in));
    }
    const bool is_cut = choice == 250;
    if (!is_cut)
        raw_end(&out);
    char *path = og_format("%s/trace/%u.evt", folders[producer], location);
    save_bytes(path, out.bytes.items, out.bytes.count);
    free(path);
    free(out.bytes.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input in = {data, data + size};
    const int producer = take(&in) % PRODUCER_COUNT;
    for (uint32_t location = 0; location < LOCATIONS; location++)
        write_location(&in, producer, location);
    run_pipeline(folders[producer], data, size);
    return 0;
}
