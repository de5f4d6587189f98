/* The global definitions of a recording. */
#include "base/text.h"
#include "journal/archive.h"
#include "journal/record_format.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    MAX_STRING_BYTES = 8192,
    FIRST_MPI_GROUP = 2
};

typedef struct {
    OTF2_GlobalDefWriter *writer;
    og_id_map strings; /* by their hashes */
} definer;

static OTF2_StringRef define_string(definer *self, const char *text)
{
    const size_t known = self->strings.count;
    const OTF2_StringRef string = og_id_map_number(&self->strings, og_hash_text(text, false));
    if (string == known) {
        char *kept = og_format("%.*s", MAX_STRING_BYTES, text);
        OTF2_GlobalDefWriter_WriteString(self->writer, string, kept);
        free(kept);
    }
    return string;
}

/* A caller that does not fit is left out whole. */
static OTF2_StringRef define_canonical_name(definer *self, const char *name, const og_place *place)
{
    og_writer text = {0};
    og_put(&text, name);
    if (place->is_labelled)
        og_put(&text, OG_RECORD_LABEL_MARK);
    OG_EACH (caller, place->callers)
        if (text.count + strlen(OG_RECORD_CALLER_LEAD) + strlen(*caller) < MAX_STRING_BYTES)
            og_put_format(&text, OG_RECORD_CALLER_LEAD "%s", *caller);
    const OTF2_StringRef string = define_string(self, og_writer_text(&text));
    og_writer_finish(&text);
    return string;
}

static void write_region(definer *self, OTF2_RegionRef id, const char *text, OTF2_RegionRole role,
                         OTF2_Paradigm paradigm, const og_place *place)
{
    const OTF2_StringRef name = define_string(self, text);
    const OTF2_StringRef canonical_name = define_canonical_name(self, text, place);
    const OTF2_StringRef function = define_string(self, place->function);
    const OTF2_StringRef file = define_string(self, place->file);
    OTF2_GlobalDefWriter_WriteRegion(self->writer, id, name, canonical_name, function, role,
                                     paradigm, OTF2_REGION_FLAG_NONE, file, place->line,
                                     place->line);
}

/* The names are Score-P's where it has one, since other tools know those. */
static void define_region(definer *self, OTF2_RegionRef id, og_site_kind kind,
                          const og_place *place)
{
    static const struct {
        const char *name;
        OTF2_RegionRole role;
    } kinds[OG_SITE_KIND_COUNT] = {
        [OG_SITE_PARALLEL] = {"parallel", OTF2_REGION_ROLE_PARALLEL},
        [OG_SITE_TASK] = {"create task", OTF2_REGION_ROLE_TASK_CREATE},
        [OG_SITE_TASKWAIT] = {"taskwait", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_SITE_TASKWAIT_DEPEND] = {"taskwait depend", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_SITE_TASKGROUP] = {"taskgroup", OTF2_REGION_ROLE_CODE},
        [OG_SITE_TASKGROUP_WAIT] = {"taskgroup wait", OTF2_REGION_ROLE_TASK_WAIT},
        [OG_SITE_BARRIER] = {"barrier", OTF2_REGION_ROLE_BARRIER},
        [OG_SITE_IMPLICIT_BARRIER] = {"implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER},
        [OG_SITE_RUNTIME_WAIT] = {"runtime wait", OTF2_REGION_ROLE_ARTIFICIAL},
        [OG_SITE_LOOP] = {"for", OTF2_REGION_ROLE_LOOP},
        [OG_SITE_SECTIONS] = {"sections", OTF2_REGION_ROLE_SECTIONS},
        [OG_SITE_CRITICAL] = {"critical", OTF2_REGION_ROLE_CRITICAL},
        [OG_SITE_LOCK] = {"set lock", OTF2_REGION_ROLE_WRAPPER},
        [OG_SITE_ORDERED] = {"ordered", OTF2_REGION_ROLE_ORDERED},
    };
    og_writer text = {0};
    og_put_format(&text, "!$omp %s", kinds[kind].name);
    if (*place->file)
        og_put_format(&text, " @%s", og_base_name(place->file));
    if (place->line)
        og_put_format(&text, ":%u", place->line);
    if (place->instance)
        og_put_format(&text, " #%u", place->instance);
    write_region(self, id, og_writer_text(&text), kinds[kind].role, OTF2_PARADIGM_OPENMP, place);
    og_writer_finish(&text);
}

/* The name of MPI's C binding: mpi_send_f08_, PMPI_Send and MPI_Send_c all become MPI_Send. The
 * caller frees it. */
static char *name_of_call(const char *entry_point)
{
    const char *start = og_text_or(strchr(entry_point, '_'), "_");
    char *text = og_format("MPI%s", start);
    char *own = text + strlen("MPI_");
    *own = (char)toupper((unsigned char)*own);
    if (strstr(own, "_f08"))
        *strstr(own, "_f08") = '\0';
    if (og_ends_with(own, "_"))
        *strrchr(own, '_') = '\0';
    if (og_ends_with(own, "_c"))
        *strrchr(own, '_') = '\0';
    return text;
}

static void define_call(definer *self, OTF2_RegionRef id, const char *entry_point,
                        const og_place *place)
{
    char *text = name_of_call(entry_point);
    write_region(self, id, text, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI, place);
    free(text);
}

static void define_call_of_libc(definer *self, OTF2_RegionRef id, const og_journal_site *site,
                                const og_place *place)
{
    static const char *const kinds[] = {OG_RECORD_CALL_KINDS};
    _Static_assert(OG_COUNT(kinds) == OG_SITE_KIND_COUNT - OG_SITE_THREAD_CREATE, "one for each");
    OTF2_RegionRole role = OTF2_REGION_ROLE_WRAPPER;
    if (site->kind == OG_SITE_THREAD_CREATE)
        role = OTF2_REGION_ROLE_THREAD_CREATE;
    else if (site->kind == OG_SITE_THREAD_JOIN)
        role = OTF2_REGION_ROLE_THREAD_WAIT;
    char *text = og_format("%s: %s", kinds[site->kind - OG_SITE_THREAD_CREATE], site->entry_point);
    write_region(self, id, text, role,
                 site->kind < OG_SITE_SPAWN ? OTF2_PARADIGM_PTHREAD : OTF2_PARADIGM_NONE, place);
    free(text);
}

/* A communicator of the first `count` locations needs two groups. Returns the one that the
 * communicator refers to. */
static OTF2_GroupRef define_groups(definer *self, OTF2_GroupRef first, const char *text,
                                   OTF2_Paradigm paradigm, uint32_t count)
{
    uint64_t *members = og_alloc(count, sizeof *members);
    for (uint32_t i = 0; i < count; i++)
        members[i] = i;
    const OTF2_StringRef name = define_string(self, text);
    OTF2_GlobalDefWriter_WriteGroup(self->writer, first, name, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    paradigm, OTF2_GROUP_FLAG_NONE, count, members);
    OTF2_GlobalDefWriter_WriteGroup(self->writer, first + 1, name, OTF2_GROUP_TYPE_COMM_GROUP,
                                    paradigm, OTF2_GROUP_FLAG_NONE, count, members);
    free(members);
    return first + 1;
}

/* One communicator holds every thread, so a thread's rank in it is its location. */
static void define_threads(definer *self, const og_journal *journal, const uint64_t *event_counts)
{
    const OTF2_StringRef host = define_string(self, journal->head.host);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(self->writer, 0, host, define_string(self, "node"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        self->writer, 0, define_string(self, journal->head.program),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        char *name = og_format("thread %u", i);
        OTF2_GlobalDefWriter_WriteLocation(self->writer, i, define_string(self, name),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, event_counts[i], 0);
        free(name);
    }
    const OTF2_GroupRef group =
        define_groups(self, 0, "all threads", OTF2_PARADIGM_OPENMP, journal->thread_count);
    OTF2_GlobalDefWriter_WriteComm(self->writer, OG_ALL_THREADS_COMM,
                                   define_string(self, "all threads"), group, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
}

/* Only the messages about a run that was cut short name a comm. The caller frees the title. */
static char *title_of(const og_journal_comm *comm, const og_journal *journal,
                      const og_survey *survey, const og_place *places)
{
    const uint32_t number = og_id_map_get(&survey->title_numbers, comm->number);
    og_writer text = {0};
    if (number == OG_NONE || !survey->stop_cause)
        return og_copy("");
    const og_comm_title *title = &survey->titles.items[number];
    if (*title->name)
        return og_format(OG_RECORD_COMM_TITLE_LEAD "\"%s\"", title->name);
    if (title->origin >= journal->sites.count ||
        journal->sites.items[title->origin].kind != OG_SITE_MPI)
        return og_copy("");
    char *call = name_of_call(journal->sites.items[title->origin].entry_point);
    const og_place *place = &places[title->origin];
    og_put_format(&text, OG_RECORD_COMM_TITLE_LEAD "the communicator of %s", call);
    if (place->line)
        og_put_format(&text, " at %s:%u", og_base_name(place->file), place->line);
    free(call);
    return og_take_text(&text);
}

/* The other members are in other archives, so each group has this process alone. */
static void define_mpi_comms(definer *self, const og_journal *journal, const og_survey *survey,
                             const og_place *places)
{
    static const char *const kinds[OG_COMM_KIND_COUNT] = {OG_RECORD_COMM_KINDS};
    const OTF2_GroupRef group =
        define_groups(self, FIRST_MPI_GROUP, "this process", OTF2_PARADIGM_MPI, 1);
    for (uint32_t i = 0; i < survey->comms.count; i++) {
        const og_journal_comm *comm = &survey->comms.items[i];
        char *title = title_of(comm, journal, survey, places);
        char *name = og_format("%s %" PRIu64 " rank %u of %u%s", kinds[comm->kind], comm->key,
                               comm->rank, comm->size, title);
        free(title);
        OTF2_GlobalDefWriter_WriteComm(self->writer, OG_FIRST_MPI_COMM + i,
                                       define_string(self, name), group, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
        /* The journal does not say which comms are windows. */
        if (survey->has_epochs)
            OTF2_GlobalDefWriter_WriteRmaWin(self->writer, i, define_string(self, name),
                                             OG_FIRST_MPI_COMM + i, OTF2_RMA_WIN_FLAG_NONE);
        free(name);
    }
}

static void define_values(definer *self)
{
    static const struct {
        const char *name;
        bool is_string;
    } attributes[OG_RECORD_ATTRIBUTE_COUNT] = {OG_RECORD_ATTRIBUTES};
    static const char *const clauses[OG_DEPEND_TYPE_COUNT] = {
        "depend(in)",    "depend(out)",           "depend(inoutset)", "depend(mutexinoutset)",
        "depend(other)", "depend(omp_all_memory)"};
    OTF2_GlobalDefWriter *writer = self->writer;
    for (uint32_t i = 0; i < OG_RECORD_ATTRIBUTE_COUNT; i++) {
        const OTF2_Type type = attributes[i].is_string ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64;
        OTF2_GlobalDefWriter_WriteAttribute(writer, i, define_string(self, attributes[i].name), 0,
                                            type);
    }
    for (uint32_t i = 0; i < OG_DEPEND_TYPE_COUNT; i++)
        OTF2_GlobalDefWriter_WriteParameter(writer, i, define_string(self, clauses[i]),
                                            OTF2_PARAMETER_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteParameter(writer, OG_RECORD_STOPPED_PARAMETER,
                                        define_string(self, "stopped"), OTF2_PARAMETER_TYPE_STRING);
    OTF2_GlobalDefWriter_WriteParameter(writer, OG_RECORD_SEMAPHORE_PARAMETER,
                                        define_string(self, "semaphore"),
                                        OTF2_PARAMETER_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteParameter(writer, OG_RECORD_UNCONTENDED_PARAMETER,
                                        define_string(self, "uncontended"),
                                        OTF2_PARAMETER_TYPE_UINT64);
}

static void define_metrics(definer *self)
{
    static const char *const texts[OG_METRIC_COUNT][2] = {
        [OG_METRIC_PREEMPTED] = {"preempted", "time ready without a core"},
        [OG_METRIC_BLOCKED] = {"blocked", "time asleep or in I/O, outside any recorded wait"},
        [OG_METRIC_ON_PIPES] = {"on pipes", "blocked time that may have gone to pipes or sockets"},
        [OG_METRIC_HANDING_OUT] = {"handing out", "sampled time in the runtime, within loops"}};
    for (OTF2_MetricMemberRef id = 0; id < OG_METRIC_COUNT; id++) {
        const OTF2_StringRef name = define_string(self, texts[id][0]);
        const OTF2_StringRef meaning = define_string(self, texts[id][1]);
        OTF2_GlobalDefWriter_WriteMetricMember(
            self->writer, id, name, meaning, OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ACCUMULATED_START,
            OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, -9, define_string(self, "s"));
        OTF2_GlobalDefWriter_WriteMetricClass(self->writer, id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    }
}

/* All are defined, since OTF2's tools expect no gap among the ids. */
static void define_later_parameters(definer *self)
{
    static const char *const names[] = {
        "awaited comm", "awaited request", "awaited peer", "awaited tag", "awaited",
        "sources",      "part comm",       "part request", "part round",  "part offset",
        "part bytes",   "small team",      "single"};
    for (uint32_t id = OG_AWAITED_COMM_PARAMETER; id < OG_AWAITED_COMM_PARAMETER + OG_COUNT(names);
         id++)
        OTF2_GlobalDefWriter_WriteParameter(
            self->writer, id, define_string(self, names[id - OG_AWAITED_COMM_PARAMETER]),
            id < OG_RECORD_SMALL_TEAM_PARAMETER ? OTF2_PARAMETER_TYPE_INT64
                                                : OTF2_PARAMETER_TYPE_UINT64);
}

static void define_functions(definer *self, const og_function_table *table, OTF2_RegionRef first)
{
    for (uint32_t i = 0; i < table->functions.count; i++) {
        const og_sampled_function *function = &table->functions.items[i];
        const OTF2_StringRef name = define_string(self, function->name);
        const OTF2_StringRef module = define_string(self, function->module);
        const OTF2_StringRef file = define_string(self, og_text_or(function->declaration.file, ""));
        const uint32_t line = function->declaration.line;
        OTF2_GlobalDefWriter_WriteRegion(self->writer, first + i, name, name, module,
                                         OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING,
                                         OTF2_REGION_FLAG_NONE, file, line, line);
    }
}

/* The timer's period is the mean one, since the kernel's tick may lengthen it. */
static void define_samples(definer *self, const og_journal_samples *samples, OTF2_RegionRef first)
{
    _Static_assert(OG_NONE == OTF2_UNDEFINED_UINT32, "for a context's parent and line");
    const og_call_tree *tree = &samples->tree;
    define_functions(self, &tree->names, first);
    for (uint32_t i = 0; i < tree->lines.count; i++)
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(self->writer, i,
                                                     define_string(self, tree->lines.items[i].file),
                                                     tree->lines.items[i].line);
    for (uint32_t i = 0; i < tree->contexts.count; i++) {
        const og_context *context = &tree->contexts.items[i];
        OTF2_GlobalDefWriter_WriteCallingContext(self->writer, i, first + context->function,
                                                 context->line, context->parent);
    }
    OTF2_GlobalDefWriter_WriteInterruptGenerator(
        self->writer, OG_SAMPLE_TIMER, define_string(self, "CPU time"),
        OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9,
        samples->cpu_ns / samples->count);
}

void og_write_definitions(OTF2_GlobalDefWriter *writer, const og_journal *journal,
                          const og_survey *survey, const og_place *places,
                          const uint64_t *event_counts)
{
    definer self = {.writer = writer};
    const uint64_t start = survey->start_time;
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, start, survey->end_time - start,
                                              OTF2_UNDEFINED_TIMESTAMP);
    define_string(&self, "");
    if (survey->stop_cause)
        define_string(&self, survey->stop_cause);
    OG_EACH (name, survey->variables.names)
        define_string(&self, *name);
    define_values(&self);
    define_metrics(&self);
    define_threads(&self, journal, event_counts);
    if (survey->comms.count)
        define_mpi_comms(&self, journal, survey, places);
    define_later_parameters(&self);
    for (uint32_t i = 0; i < journal->sites.count; i++) {
        const og_journal_site *site = &journal->sites.items[i];
        if (site->kind == OG_SITE_MPI)
            define_call(&self, i, site->entry_point, &places[i]);
        else if (og_is_call_of_libc(site->kind))
            define_call_of_libc(&self, i, site, &places[i]);
        else
            define_region(&self, i, site->kind, &places[i]);
    }
    if (survey->samples.count)
        define_samples(&self, &survey->samples, (uint32_t)journal->sites.count);
    og_id_map_free(&self.strings);
}
