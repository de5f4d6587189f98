/* The traces of otter-graph record, in every version of their format. */
#include "base/text.h"
#include "import/translator.h"
#include "journal/record_format.h"

#include <inttypes.h>
#include <otf2/OTF2_Events.h>
#include <signal.h>

static const og_wanted_attribute attributes[OG_RECORD_ATTRIBUTE_COUNT] = {OG_RECORD_ATTRIBUTES};

typedef struct {
    uint64_t metrics[OG_METRIC_COUNT]; /* as far as they have been marked */
    uint64_t paused_task;              /* plus one */
} recording;

/* Other regions are known by their roles. */
static const og_region_prefix prefixes[] = {
    {"!$omp taskwait depend", OG_REGION_TASKWAIT_DEPEND},
    {"!$omp taskgroup wait", OG_REGION_TASKGROUP_WAIT},
    {"!$omp taskgroup", OG_REGION_TASKGROUP},
    {"!$omp runtime wait", OG_REGION_RUNTIME_WAIT},
    {"!$omp critical", OG_REGION_LOCK_WAIT},
    {"!$omp set lock", OG_REGION_LOCK_WAIT},
    {"!$omp ordered", OG_REGION_LOCK_WAIT},
    {"!$omp for", OG_REGION_LOOP},
    {"!$omp sections", OG_REGION_SECTIONS},
};

static char *recognise(const og_definitions *definitions)
{
    /* The attributes identify the recorder even when the anchor is lost. */
    const bool is_mine = og_property(definitions, OG_RECORD_VERSION_PROPERTY) ||
                         (og_has_attribute(definitions, attributes[OG_RECORD_UNDEFERRED].name) &&
                          og_has_attribute(definitions, attributes[OG_RECORD_GENERATION].name));
    if (is_mine)
        return og_copy("otter-graph record");
    return NULL;
}

/* Reports what the recorder itself knows to be missing from the trace. */
static void report_properties(const og_definitions *definitions, og_diagnosis *diagnosis)
{
    static const struct {
        const char *name;
        og_code code;
    } properties[] = {
        {OG_RECORD_LIMIT_PROPERTY, OG_RECORDING_LIMIT},
        {OG_RECORD_GAP_PROPERTY, OG_RECORDING_GAP},
        {OG_RECORD_MISSING_MODULE_PROPERTY, OG_MISSING_PROGRAM},
        {OG_RECORD_MISSING_FILE_PROPERTY, OG_MISSING_FILE},
        {OG_RECORD_DAMAGED_FILE_PROPERTY, OG_DAMAGED_FILE},
    };
    for (size_t i = 0; i < OG_COUNT(properties); i++) {
        const og_code code = properties[i].code;
        const char *text = og_property(definitions, properties[i].name);
        if (!text)
            continue;
        og_diagnose(diagnosis, code, "%.1000s", text);
        if (code == OG_RECORDING_GAP)
            og_add_caveat(diagnosis, "an estimate: %.1000s", text);
        if (og_diagnostics[code].severity != OG_ERROR)
            continue;
        og_add_advice(diagnosis, code, "copy the whole folder again from where the job ran");
        diagnosis->losses |= OG_LOST_EVENTS;
    }
}

/* Before format 4, only the host's name tells which processes share a clock. */
static og_clock_identity identify_clock(const og_definitions *definitions)
{
    const char *clock = og_property(definitions, OG_RECORD_CLOCK_PROPERTY);
    if (clock)
        return (og_clock_identity){og_hash_text(clock, false), OG_CLOCK_IS_CERTAIN};
    const char *host = "";
    if (definitions->system_tree_names.count)
        host = og_defined_string(definitions, definitions->system_tree_names.items[0]);
    if (*host)
        return (og_clock_identity){og_hash(1, og_hash_text(host, false)), OG_CLOCK_IS_PRESUMED};
    return (og_clock_identity){0};
}

/* Skips the words before the number. 0 if there is none. */
static uint64_t take_number(const char **at)
{
    char *end = NULL;
    const uint64_t number = strtoull(*at + strcspn(*at, "0123456789"), &end, 10);
    *at = end;
    return number;
}

static void read_cost(og_trace_facts *facts, const og_definitions *definitions)
{
    const char *at = og_property(definitions, OG_RECORD_COST_PROPERTY);
    if (!at)
        return;
    facts->measures_recorder = true;
    facts->recorder_ns = take_number(&at);
    facts->busiest_recorder_ns = take_number(&at);
}

static og_recorded_part read_window(const og_definitions *definitions)
{
    const char *at = og_property(definitions, OG_RECORD_WINDOWS_PROPERTY);
    og_recorded_part found = {
        .is_cut = at, .skips_clauses = og_property(definitions, OG_RECORD_SKIPS_CLAUSES_PROPERTY)};
    uint64_t *numbers[] = {&found.count, &found.from_ns, &found.to_ns};
    for (size_t i = 0; at && i < OG_COUNT(numbers); i++)
        *numbers[i] = take_number(&at);
    return found;
}

static og_binding read_binding(const og_definitions *definitions)
{
    const char *at = og_text_or(og_property(definitions, OG_RECORD_BINDING_PROPERTY), "");
    og_binding found = {0};
    uint32_t *numbers[] = {&found.threads, &found.cores, &found.available, &found.first_core,
                           &found.last_core};
    for (size_t i = 0; i < OG_COUNT(numbers); i++)
        *numbers[i] = (uint32_t)take_number(&at);
    return found;
}

static void identify_process(og_archive *archive)
{
    const og_definitions *definitions = archive->definitions;
    const char *process = og_property(definitions, OG_RECORD_PROCESS_PROPERTY);
    if (!process || !strrchr(process, ' '))
        return;
    archive->traits.identity = (og_process_identity){
        strtoull(process, NULL, 10),
        strtoull(og_text_or(strchr(process, 'f'), "f") + 1, NULL, 10),
        og_hash_text(strrchr(process, ' '), false),
        (uint32_t)strtoul(og_text_or(og_property(definitions, OG_RECORD_CORES_PROPERTY), ""), NULL,
                          10),
        og_property(definitions, OG_RECORD_EXEC_PROPERTY),
        og_property(definitions, OG_RECORD_PLAIN_PROPERTY),
        og_property(definitions, OG_RECORD_OUTLIVED_PROPERTY),
        read_binding(definitions)};
    archive->diagnosis->facts.records_threads = true;
    if (definitions->location_groups.count)
        archive->traits.command = archive->command =
            og_copy(og_defined_string(definitions, definitions->location_groups.items[0].name));
}

static void prepare(og_archive *archive)
{
    const char *text = og_property(archive->definitions, OG_RECORD_VERSION_PROPERTY);
    uint64_t version = 0;
    report_properties(archive->definitions, archive->diagnosis);
    archive->traits.clock = identify_clock(archive->definitions);
    identify_process(archive);
    archive->traits.has_sizes = og_property(archive->definitions, OG_RECORD_SIZES_PROPERTY);
    archive->traits.window = read_window(archive->definitions);
    /* A task may end in a pause. */
    archive->traits.discards_tasks = archive->traits.window.is_cut ||
                                     og_property(archive->definitions, OG_RECORD_DISCARDS_PROPERTY);
    archive->diagnosis->facts.states_every_order =
        og_has_attribute(archive->definitions, attributes[OG_RECORD_LOCK].name);
    archive->times_forks = archive->diagnosis->facts.states_every_order;
    if (!archive->diagnosis->facts.states_every_order)
        archive->diagnosis->facts.blind_spots = og_copy("locks, loops or preemption");
    read_cost(&archive->diagnosis->facts, archive->definitions);
    const char *unsampled = og_property(archive->definitions, OG_RECORD_UNSAMPLED_PROPERTY);
    if (unsampled)
        archive->diagnosis->facts.unsampled = og_format("%.400s", unsampled);
    if (!text || (og_parse_number(text, &version) && version <= OG_RECORD_VERSION))
        return;
    archive->is_refused = true;
    og_diagnose(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                "it is in format %.20s of otter-graph record; the newest known is %d", text,
                OG_RECORD_VERSION);
    og_add_advice(archive->diagnosis, OG_UNSUPPORTED_TRACE, "read it with a newer otter-graph");
}

static bool is_stop(const og_event *event)
{
    return event->type == OG_EVENT_PARAMETER_STRING &&
           event->fields[0] == OG_RECORD_STOPPED_PARAMETER;
}

static og_recorder_attributes read_attributes(const og_event *event)
{
    const uint64_t deferral = og_attribute_or(event, OG_RECORD_UNDEFERRED, OG_DEFERRABLE);
    return (og_recorder_attributes){
        .team = og_attribute_or(event, OG_RECORD_TEAM, 0),
        .generation = (uint32_t)og_attribute_or(event, OG_RECORD_GENERATION, 0),
        .parent = og_attribute_or(event, OG_RECORD_PARENT, OG_NO_TASK),
        .lock = og_attribute_or(event, OG_RECORD_LOCK, 0),
        .iterations = og_attribute_or(event, OG_RECORD_ITERATIONS, 0),
        .schedule = og_attribute_or(event, OG_RECORD_SCHEDULE, 0),
        .chunk = og_attribute_or(event, OG_RECORD_CHUNK, 0),
        .object = og_attribute_or(event, OG_RECORD_OBJECT, 0),
        .count = og_attribute_or(event, OG_RECORD_COUNT, 0),
        .holder = og_attribute_or(event, OG_RECORD_HOLDER, 0),
        .cpu_ns = og_attribute_or(event, OG_RECORD_CPU, 0),
        .skipped = og_attribute_or(event, OG_RECORD_SKIPPED, 0),
        .region = (uint32_t)og_attribute_or(event, OG_RECORD_REGION, OG_NONE),
        .is_outside = og_attribute_or(event, OG_RECORD_OUTSIDE, 0),
        .has_timeout = og_attribute_or(event, OG_RECORD_TIMEOUT, 0),
        .deferral = (deferral != OG_DEFERRABLE) * OG_IS_UNDEFERRED +
                    (deferral == OG_PROGRAM_SAYS_UNDEFERRED) * OG_IS_UNDEFERRED_BY_PROGRAM,
        .is_synchronous = og_attribute_or(event, OG_RECORD_SYNCHRONOUS, 0),
        .is_stop = is_stop(event),
        .is_cancelled = og_attribute_or(event, OG_RECORD_CANCELLED, 0),
    };
}

static bool read_comm_name(const char *name, og_membership *own)
{
    enum {
        KIND,
        KEY,
        RANK = 3,
        SIZE = 5,
        WORD_COUNT
    };
    static const char *const kinds[OG_COMM_KIND_COUNT] = {OG_RECORD_COMM_KINDS};
    char *text = og_copy(name);
    char *rest = text;
    const char *words[WORD_COUNT];
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = og_text_or(strsep(&rest, " "), "");
    og_comm_kind kind = 0;
    while (kind < OG_COMM_KIND_COUNT && strcmp(words[KIND], kinds[kind]) != 0)
        kind++;
    uint64_t key = 0;
    uint64_t rank = 0;
    uint64_t size = 0;
    const bool is_read = kind < OG_COMM_KIND_COUNT && og_parse_number(words[KEY], &key) &&
                         og_parse_number(words[RANK], &rank) &&
                         og_parse_number(words[SIZE], &size) && rank < size && size <= INT32_MAX;
    free(text);
    if (is_read)
        *own =
            (og_membership){key,
                            (uint32_t)rank,
                            (uint32_t)rank,
                            (uint32_t)size,
                            .side = kind == OG_COMM_SECOND_SIDE,
                            .is_inter = kind == OG_COMM_FIRST_SIDE || kind == OG_COMM_SECOND_SIDE,
                            .is_world = kind == OG_COMM_WORLD};
    return is_read;
}

static void take_clause(og_translator *out, const og_event *event)
{
    const uint64_t type = event->fields[0];
    og_site variable = OG_NO_SITE;
    variable.label = (uint32_t)og_attribute_or(event, OG_RECORD_VARIABLE, OG_NONE);
    if (type == OG_DEPEND_MUTEXINOUTSET)
        out->diagnosis->facts.has_unordered_waits = true;
    if (type < OG_DEPEND_TYPE_COUNT && type != OG_DEPEND_OTHER)
        og_emit_at(out, &variable, OG_CLAUSE, out->current, event->fields[1], (uint8_t)type);
    else
        og_diagnose(out->diagnosis, OG_DEPENDENCES_NOT_RECORDED,
                    "location %" PRIu64 ", a clause such as omp_all_memory", out->location->id);
}

static og_stop_cause classify_cause(const char *text)
{
    static const int crashes[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV};
    const char *death = strstr(text, OG_CAUSE_SIGNAL);
    for (size_t i = 0; death && i < OG_COUNT(crashes); i++)
        if (strtol(death + strlen(OG_CAUSE_SIGNAL), NULL, 10) == crashes[i])
            return OG_HAS_FAILED;
    if (death)
        return OG_WAS_KILLED;
    if (strstr(text, OG_CAUSE_EXIT))
        return OG_HAS_FAILED;
    if (strstr(text, OG_CAUSE_UNSEEN))
        return OG_DIED_UNSEEN;
    return strstr(text, OG_CAUSE_RUNNING) ? OG_STILL_RUNS : OG_RECORDING_ENDED;
}

/* Every thread has this event, but it is reported once for the process. */
static void take_stop(og_translator *out, uint64_t cause)
{
    const char *text = og_defined_string(out->archive->definitions, (uint32_t)cause);
    out->diagnosis->losses |= OG_LOST_ENDING;
    og_emit_at(out, NULL, OG_STOP_CAUSE, OG_NO_TASK, OG_NO_TASK, classify_cause(text));
    if (out->location->starts_process)
        og_diagnose(out->diagnosis, OG_UNFINISHED_RUN, "%.400s", text);
}

static void take_metric(og_translator *out, uint64_t metric, uint64_t total)
{
    static const og_mark marks[OG_METRIC_COUNT] = {OG_MARK_PREEMPTED, OG_MARK_BLOCKED,
                                                   OG_MARK_ON_PIPES, OG_MARK_HANDING_OUT};
    recording *self = out->state;
    if (metric >= OG_METRIC_COUNT)
        return;
    if (total > self->metrics[metric])
        og_emit_mark(out, NULL, marks[metric], total - self->metrics[metric]);
    self->metrics[metric] = total;
}

static void take_semaphore(og_translator *out, const og_event *event)
{
    const og_recorder_attributes found = read_attributes(event);
    og_emit_at(out, NULL, OG_SYNC_BEGIN, out->current, found.object, OG_SEMAPHORE_VALUE);
    og_emit(out, OG_SYNC_COUNT, out->current, event->fields[1]);
    if (!found.holder)
        return;
    og_emit_at(out, NULL, OG_SYNC_BEGIN, out->current, found.object, OG_SEMAPHORE_HOLDER);
    og_emit(out, OG_SYNC_COUNT, out->current, found.holder - 1);
}

static void take_uncontended(og_translator *out, const og_event *event)
{
    const uint32_t region = og_defined(out->archive->definitions, OG_DEF_REGION,
                                       og_attribute_or(event, OG_RECORD_REGION, OG_NONE));
    if (region == OG_NONE)
        return;
    /* A thread may report these after its task has ended. */
    og_emit_at(out, &out->archive->sites[region], OG_MARK, out->current, event->fields[1],
               OG_MARK_UNCONTENDED);
    og_emit_at(out, NULL, OG_MARK, out->current, og_attribute_or(event, OG_RECORD_HELD, 0),
               OG_MARK_HELD);
}

static void take_small_team(og_translator *out, uint64_t limit, uint64_t default_threads)
{
    if (limit < OG_TEAM_LIMIT_COUNT && default_threads <= OG_MAX_DEFAULT_THREADS)
        og_emit_mark(out, NULL, OG_MARK_SMALL_TEAM, default_threads * OG_TEAM_LIMIT_COUNT + limit);
}

static void take_parameter(og_translator *out, const og_event *event)
{
    if (event->fields[0] == OG_RECORD_SEMAPHORE_PARAMETER)
        take_semaphore(out, event);
    else if (event->fields[0] == OG_RECORD_UNCONTENDED_PARAMETER)
        take_uncontended(out, event);
    else if (event->fields[0] == OG_RECORD_SMALL_TEAM_PARAMETER)
        take_small_team(out, event->fields[1], og_attribute_or(event, OG_RECORD_COUNT, 0));
    else if (event->fields[0] == OG_RECORD_SINGLE_PARAMETER)
        og_emit_mark(out, NULL, OG_MARK_SINGLE, event->fields[1]);
    else
        take_clause(out, event);
}

/* No task runs in a pause. The first location has the edges of its whole process. */
static void cross_edge(og_translator *out, bool opens)
{
    recording *self = out->state;
    if (!opens)
        self->paused_task = out->current + 1;
    if (!opens || self->paused_task)
        og_switch_to(out, opens ? self->paused_task - 1 : OG_NO_TASK);
    if (opens)
        self->paused_task = 0;
    if (out->location->starts_process)
        og_emit(out, OG_WINDOW_EDGE, OG_NO_TASK, opens);
}

static void translate(og_translator *out, const og_event *event)
{
    if (og_attribute_or(event, OG_RECORD_DETACHED, 0))
        out->diagnosis->facts.has_unordered_waits = true;
    if (event->type == OG_EVENT_PARAMETER_UNSIGNED_INT)
        take_parameter(out, event);
    else if (event->type == OG_EVENT_METRIC)
        take_metric(out, event->fields[0], event->fields[1]);
    else if (event->type == OG_EVENT_MEASUREMENT_ON_OFF)
        cross_edge(out, event->fields[0] == OTF2_MEASUREMENT_ON);
    else if (is_stop(event))
        take_stop(out, event->fields[1]);
}

const og_producer og_recorder = {
    .recognise = recognise,
    .needs = {.attributes = attributes, .attribute_count = OG_RECORD_ATTRIBUTE_COUNT},
    .dialect = &(const og_dialect){prefixes, OG_COUNT(prefixes), .has_source_locations = true,
                                   .has_exact_sizes = true, .read_attributes = read_attributes,
                                   .read_comm_name = read_comm_name},
    .traits = {.outside_region_cause = "OpenMP runs them one after another.", .is_recorded = true},
    .prepare = prepare,
    .state_bytes = sizeof(recording),
    .event = translate,
};
