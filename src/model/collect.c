#include "model/collect.h"

#include "base/io/files.h"
#include "base/limits.h"
#include "base/text.h"

#include <assert.h>

#define PARADIGM(name, file) extern const og_paradigm name;
#include "model/paradigms.inc"
#undef PARADIGM

static const og_paradigm *const table[] = {
#define PARADIGM(name, file) &(name),
#include "model/paradigms.inc"
#undef PARADIGM
};

enum {
    MAX_PARADIGMS = OG_COUNT(table) + 1
};

typedef struct {
    const og_paradigm *hooks;
    void *state;
    og_record_kind own_kind;
} active_paradigm;

struct og_collection {
    OG_ARRAY(active_paradigm) paradigms;
    active_paradigm by_kind[OG_RECORD_KIND_COUNT];
    og_record_kind next_own_kind;
    og_collector collector;
    uint64_t record_count;
    /* Of the archive that is being read. */
    og_unpacker unpacker;
    size_t first_process;
};

/* One location's, in whichever thread reads it. */
typedef struct {
    og_translator translator;
    active_paradigm readers[MAX_PARADIGMS];
    size_t reader_count;
} translation;

static void activate(og_collection *self, const og_paradigm *hooks)
{
    const active_paradigm added = {hooks, og_alloc(hooks->state_bytes, 1), self->next_own_kind};
    assert(added.own_kind < OG_RECORD_KIND_COUNT);
    if (hooks->open && hooks->record)
        self->by_kind[self->next_own_kind++] = added;
    for (unsigned kind = 0; kind < OG_FIRST_OWN_KIND; kind++)
        if (hooks->record_kinds >> kind & 1)
            self->by_kind[kind] = added;
    OG_PUSH(self->paradigms, added);
}

og_collection *og_collection_new(og_model *model, const og_paradigm *extra)
{
    og_collection *self = og_alloc(1, sizeof *self);
    self->collector.model = model;
    self->next_own_kind = OG_FIRST_OWN_KIND;
    for (size_t i = 0; i < OG_COUNT(table); i++)
        activate(self, table[i]);
    if (extra)
        activate(self, extra);
    return self;
}

static void *open_location(void *data, const og_location *location, og_bytes *output,
                           og_diagnosis *diagnosis)
{
    const og_collection *self = data;
    translation *own = og_alloc(1, sizeof *own);
    og_translator_init(&own->translator, self->collector.archive, location, output, diagnosis);
    for (size_t i = 0; i < self->paradigms.count; i++) {
        const active_paradigm *each = &self->paradigms.items[i];
        if (!each->hooks->open || (location->is_stream && !each->hooks->reads_streams))
            continue;
        void *reader = each->hooks->open(each->state, &own->translator, each->own_kind);
        if (reader)
            own->readers[own->reader_count++] =
                (active_paradigm){each->hooks, reader, each->own_kind};
    }
    return own;
}

static void take_event(void *state, const og_event *event)
{
    translation *own = state;
    og_translator *out = &own->translator;
    out->time = event->time;
    if (event->type == OG_EVENT_BUFFER_FLUSH) {
        og_note_flush(out, event);
        return;
    }
    for (size_t i = 0; i < own->reader_count; i++)
        own->readers[i].hooks->event(own->readers[i].state, event);
    if (out->archive->producer->event && !out->location->is_stream)
        out->archive->producer->event(out, event);
}

static void close_location(void *state, bool is_whole)
{
    translation *own = state;
    for (size_t i = 0; i < own->reader_count; i++)
        own->readers[i].hooks->close(own->readers[i].state, is_whole);
    og_translator_finish(&own->translator);
    free(own);
}

static void end_process(og_collection *self)
{
    OG_EACH (each, self->paradigms)
        if (each->hooks->end_process)
            each->hooks->end_process(each->state, &self->collector);
    OG_EACH (namespace, self->collector.namespaces)
        og_id_map_free(namespace);
    self->collector.namespaces.count = 0;
}

static void begin_process(og_collection *self)
{
    og_model *model = self->collector.model;
    const og_archive *archive = self->collector.archive;
    OG_PUSH(model->processes,
            (og_model_process){
                .clock = {.ticks_per_second = archive->definitions->ticks_per_second},
                .outside_region_cause = archive->producer->outside_region_cause,
                .first_task = (uint32_t)model->tasks.count,
                .initial = OG_NONE,
                .rank = OG_NONE,
                .partner = (uint32_t)model->processes.count,
                .lacks_teams = archive->producer->lacks_teams,
                .is_recorded = archive->producer->threads && archive->producer->threads->extras,
            });
    if (!archive->producer->threads)
        OG_PUSH(self->collector.namespaces, (og_id_map){0});
}

static void begin_location(og_collection *self, const og_location *location)
{
    og_collector *collector = &self->collector;
    og_model *model = collector->model;
    while (model->processes.count <= self->first_process + location->process) {
        end_process(self);
        begin_process(self);
    }
    uint32_t number = 0;
    if (!location->starts_process && location->is_stream == OG_LAST(model->threads).is_stream)
        number = OG_LAST(model->threads).number + 1;
    collector->location = location;
    collector->thread = (uint32_t)model->threads.count;
    collector->first_fragment = 0;
    collector->local_namespaces.count = 0;
    OG_PUSH(model->threads, (og_thread){location->id, (uint32_t)model->processes.count - 1, number,
                                        .is_stream = location->is_stream});
    og_unpacker_begin_location(&self->unpacker);
}

static bool is_within(og_archive *archive, uint64_t count, uint64_t max, const char *things)
{
    if (count <= max)
        return true;
    og_diagnose(archive->diagnosis, OG_LIMIT_EXCEEDED, "more than %s %s", og_grouped(max).text,
                things);
    archive->is_refused = true;
    return false;
}

static bool commit(void *data, const og_location *location, const og_bytes *output)
{
    og_collection *self = data;
    og_collector *collector = &self->collector;
    if (location != collector->location)
        begin_location(self, location);
    const uint8_t *first = output->items;
    for (const uint8_t *at = first; first && at < first + output->count; self->record_count++) {
        og_record record;
        at = og_unpack_record(&self->unpacker, at, &record);
        const active_paradigm *taker = &self->by_kind[record.kind];
        taker->hooks->record(taker->state, collector, &record);
    }
    const og_model *model = collector->model;
    return is_within(collector->archive, model->tasks.count, OG_MAX_TASKS, "tasks") &&
           is_within(collector->archive, self->record_count, OG_MAX_RECORDS,
                     "events about tasks") &&
           is_within(collector->archive, model->history.bytes.count, OG_MAX_HISTORY_BYTES,
                     "bytes of events about tasks");
}

/* For a trace that turns out to have no tasks. */
static void describe_contents(const uint64_t topics[OG_TOPIC_COUNT], og_diagnosis *diagnosis)
{
    static const char *const names[OG_TOPIC_COUNT] = {
        [OG_TOPIC_REGIONS] = "regions", [OG_TOPIC_MPI] = "MPI",
        [OG_TOPIC_THREADS] = "threads", [OG_TOPIC_RMA] = "remote memory",
        [OG_TOPIC_METRICS] = "metrics", [OG_TOPIC_SAMPLES] = "samples",
        [OG_TOPIC_IO] = "I/O",
    };
    og_writer list = {0};
    for (og_topic topic = OG_TOPIC_REGIONS; topic < OG_TOPIC_COUNT; topic++) {
        if (!topics[topic])
            continue;
        if (list.count)
            og_put(&list, ", ");
        og_put_format(&list, "%s (%s)", names[topic], og_grouped(topics[topic]).text);
    }
    if (list.count) {
        diagnosis->contents = og_copy(og_writer_text(&list));
        og_set_cause(diagnosis, OG_NO_TASKS, "Its events are about %s.", diagnosis->contents);
    }
    og_writer_finish(&list);
}

static void begin_archive(og_collection *self, og_archive *archive)
{
    og_model *model = self->collector.model;
    self->collector.archive = archive;
    self->collector.location = NULL;
    self->unpacker = (og_unpacker){&archive->definitions->strings, .names = &model->names};
    self->first_process = model->processes.count;
    model->lacks_waits |= archive->producer->lacks_waits;
    model->lacks_links |= archive->producer->lacks_waits;
    OG_EACH (each, self->paradigms)
        if (each->hooks->begin_archive)
            each->hooks->begin_archive(each->state, archive);
    begin_process(self);
}

static void end_archive(og_collection *self)
{
    end_process(self);
    og_unpacker_free(&self->unpacker);
    self->collector.archive = NULL;
    self->collector.diagnosis = NULL;
}

/* Every analyser has counted what the definitions tell, and some may have refused the archive. */
static void pool_archive(const og_analysers *analysers, og_archive *archive, uint64_t threads)
{
    og_diagnosis *diagnosis = archive->diagnosis;
    const uint32_t first_to_refuse = og_first_with(analysers, archive->is_refused);
    archive->is_refused = first_to_refuse != OG_NONE;
    if (first_to_refuse < og_own_number(analysers))
        og_forget_fault(diagnosis, OG_UNSUPPORTED_TRACE);
    if (og_own_number(analysers)) {
        diagnosis->processes = diagnosis->streams = 0;
        diagnosis->threads -= threads;
    }
    og_pool_diagnosis(analysers, diagnosis);
}

/* A file system may fail one analyser and not the others. */
static og_trace *open_for_all(const og_source *source, const og_analysers *analysers,
                              og_diagnosis *diagnosis)
{
    og_trace *trace = og_trace_open(source, diagnosis);
    const uint32_t first_to_fail = og_first_with(analysers, !trace);
    if (first_to_fail == OG_NONE)
        return trace;
    if (trace)
        og_trace_close(trace);
    if (first_to_fail != og_own_number(analysers))
        og_diagnosis_free(diagnosis);
    og_pool_diagnosis(analysers, diagnosis);
    return NULL;
}

/* `analysers` are those that share this archive. */
static bool read_archive(og_collection *self, const og_source *source,
                         const og_analysers *analysers, og_diagnosis *diagnosis)
{
    og_trace *trace = open_for_all(source, analysers, diagnosis);
    if (!trace)
        return false;
    og_archive archive = og_recognise(og_trace_definitions(trace), diagnosis);
    archive.launch = source->launch;
    if (analysers)
        self->collector.model->own_processes = og_trace_divide(trace, analysers);
    const uint64_t defined_threads = diagnosis->threads;
    og_diagnosis of_tasks = {0};
    self->collector.diagnosis = &of_tasks;
    self->collector.losses = og_losses_of_process(trace);
    begin_archive(self, &archive);
    const og_event_sink sink = {self,       archive.needs,  open_location,
                                take_event, close_location, commit};
    uint64_t topics[OG_TOPIC_COUNT];
    og_trace_read(trace, &sink, topics);
    describe_contents(topics, diagnosis);
    end_archive(self);
    og_archive_free(&archive);
    pool_archive(analysers, &archive, defined_threads);
    if (archive.is_refused || (diagnosis->has_unreadable_events && og_has_errors(diagnosis)))
        diagnosis->losses |= OG_LOST_MEANING;
    og_trace_close(trace);

    diagnosis->is_recoverable = !archive.is_refused && diagnosis->events;
    const bool is_usable = diagnosis->is_recoverable || !og_has_errors(diagnosis);
    if (is_usable)
        og_add_pooled(analysers, diagnosis, &of_tasks);
    og_diagnosis_free(&of_tasks);
    return is_usable;
}

/* The archives of a recording have the same names, in a folder for each process. */
static void name_process(og_diagnosis *diagnosis, const og_source *source)
{
    char *folder = og_parent_path(source->name);
    char *tidy = og_tidy_path(folder);
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        OG_EACH (place, diagnosis->faults[code].places) {
            if (og_diagnostics[code].severity != OG_ERROR)
                continue;
            char *named = og_format("%s: %s", og_base_name(tidy), *place);
            free(*place);
            *place = named;
        }
    }
    free(tidy);
    free(folder);
}

static bool collect(og_collection *self, const og_source *source, const og_analysers *analysers,
                    og_diagnosis *diagnosis)
{
    if (source->fault) {
        og_diagnosis_add_archive(diagnosis, source->fault);
        return false;
    }
    og_diagnosis own = {0};
    const bool is_usable = read_archive(self, source, analysers, &own);
    if (!self->collector.model->is_one_archive)
        name_process(&own, source);
    og_diagnosis_add_archive(diagnosis, &own);
    og_diagnosis_free(&own);
    og_return_memory();
    return is_usable;
}

static og_range share_archives(const og_analysers *analysers, const og_source *sources,
                               size_t count)
{
    uint64_t *sizes = og_alloc(count, sizeof *sizes);
    for (og_range own = og_share_evenly(analysers, count); analysers && own.first < own.end;
         own.first++)
        sizes[own.first] = og_size_of_events(&sources[own.first]);
    og_reduce(analysers, sizes, count, OG_SUM);
    const og_range share = og_share_out(analysers, sizes, count);
    free(sizes);
    return share;
}

/* Reads on after a bad archive, so that the faults of all are known. Only a recording has several
 * that analysers could share, and there each is one process. */
static bool collect_several(og_collection *self, const og_source *sources, size_t count,
                            og_diagnosis *diagnosis)
{
    og_model *model = self->collector.model;
    const og_range own = model->own_processes = share_archives(model->analysers, sources, count);
    og_skip_processes(model, own.first);
    bool is_usable = true;
    for (uint32_t i = own.first; i < own.end; i++) {
        const size_t tasks = model->tasks.count;
        const size_t processes = model->processes.count;
        if (collect(self, &sources[i], NULL, diagnosis))
            continue;
        /* Where nothing of a process can be read, the others still give a graph. */
        is_usable &= model->tasks.count == tasks;
        og_skip_processes(model, processes + 1);
        diagnosis->losses |= OG_LOST_EVENTS;
    }
    og_pool_diagnosis(model->analysers, diagnosis);
    diagnosis->is_recoverable = diagnosis->events &&
                                !og_has_fault(diagnosis, OG_UNSUPPORTED_TRACE) &&
                                !og_has_fault(diagnosis, OG_LIMIT_EXCEEDED);
    is_usable &= diagnosis->is_recoverable || !og_has_errors(diagnosis);
    if (og_any(model->analysers,
               model->analysers && is_usable && model->processes.count > own.end)) {
        diagnosis->is_beyond_analysers = true;
        og_diagnose(diagnosis, OG_LIMIT_EXCEEDED,
                    "an archive of this recording has several processes");
        og_add_advice(diagnosis, OG_LIMIT_EXCEEDED, "read it on one node, or name that archive");
        return false;
    }
    return !og_any(model->analysers, !is_usable);
}

bool og_collect(og_collection *collection, const og_source *sources, size_t count,
                og_diagnosis *diagnosis)
{
    og_model *model = collection->collector.model;
    model->is_one_archive = count == 1;
    const bool is_usable = count == 1 ? collect(collection, sources, model->analysers, diagnosis)
                                      : collect_several(collection, sources, count, diagnosis);
    if (is_usable)
        og_join_models(model);
    else
        diagnosis->is_recoverable = false;
    return is_usable;
}

void og_check_model(og_collection *collection, og_diagnosis *diagnosis)
{
    og_model *model = collection->collector.model;
    OG_EACH (each, collection->paradigms)
        if (each->hooks->complete)
            each->hooks->complete(each->state, model);
    model->may_have_cycle = og_any(model->analysers, model->may_have_cycle);
    model->has_call_links = og_any(model->analysers, model->has_call_links);
    OG_EACH (each, collection->paradigms)
        if (each->hooks->check)
            each->hooks->check(each->state, model, diagnosis);
    OG_EACH (task, model->tasks)
        if (task->is_incomplete && task->type == OG_TASK_EXPLICIT)
            diagnosis->incomplete_tasks++;
    OG_REDUCE(model->analysers, OG_SUM, &diagnosis->incomplete_tasks);
}

void og_link_model(og_collection *collection)
{
    OG_EACH (each, collection->paradigms)
        if (each->hooks->link)
            each->hooks->link(each->state, collection->collector.model);
}

void og_collection_free(og_collection *collection)
{
    OG_EACH (each, collection->paradigms) {
        if (each->hooks->free_state)
            each->hooks->free_state(each->state);
        free(each->state);
    }
    free(collection->paradigms.items);
    free(collection->collector.namespaces.items);
    free(collection->collector.local_namespaces.items);
    free(collection);
}
