#include "import/import.h"

#include "base/io/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "distributed/pooling.h"
#include "import/read_events.h"
#include "import/shards.h"

typedef struct {
    const og_record_sink *sink;
    og_run_outline *outline;
    og_communicators communicators;
    uint64_t record_count;
} importer;

/* Says what the events are about, in case the trace turns out to have no tasks. */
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
        diagnosis->facts.contents = og_copy(og_writer_text(&list));
        og_set_cause(diagnosis, OG_NO_TASKS, "Its events are about %s.", diagnosis->facts.contents);
    }
    og_writer_finish(&list);
}

/* `analysers` are those that share this one archive. */
static bool read_archive(importer *self, const og_source *source, const og_analysers *analysers,
                         og_diagnosis *diagnosis)
{
    og_trace *trace = og_open_for_all_shards(source, analysers, diagnosis);
    if (!trace)
        return false;
    og_run_outline *outline = self->outline;
    og_archive archive = og_recognise(og_trace_definitions(trace), diagnosis);
    if (analysers)
        outline->own_processes = og_choose_processes(trace, analysers);
    if (archive.producer->dialect) {
        og_read_communicators(&self->communicators, &archive, source->launch);
        archive.communicators = &self->communicators;
        og_current_progress->ranks = self->communicators.ranks_in_worlds;
        outline->has_no_mpi_recording = archive.traits.is_recorded;
    }
    const uint64_t defined_threads = diagnosis->facts.threads;
    og_diagnosis of_tasks = {0};
    outline->process_count =
        og_read_events(trace, &archive, self->sink, (uint32_t)outline->process_count, &of_tasks,
                       &self->record_count);
    og_archive_free(&archive);
    og_pool_trace(trace, analysers);
    describe_contents(trace->topics, diagnosis);
    og_pool_archive(&archive, analysers, defined_threads);
    if (archive.is_refused || (diagnosis->has_unreadable_events && og_has_errors(diagnosis)))
        diagnosis->losses |= OG_LOST_MEANING;
    og_trace_close(trace);

    diagnosis->is_recoverable = !archive.is_refused && diagnosis->facts.events;
    const bool is_usable = diagnosis->is_recoverable || !og_has_errors(diagnosis);
    if (is_usable)
        og_add_pooled(analysers, diagnosis, &of_tasks);
    og_diagnosis_free(&of_tasks);
    return is_usable;
}

/* The archives of a recording have the same file names, so an error also names the folder. */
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
    OG_FREE(tidy, folder);
}

static bool read_source(importer *self, const og_source *source, const og_analysers *analysers,
                        og_diagnosis *diagnosis)
{
    if (source->fault) {
        og_diagnosis_merge(diagnosis, source->fault);
        return false;
    }
    og_diagnosis own = {0};
    const bool is_usable = read_archive(self, source, analysers, &own);
    if (!self->outline->is_one_archive)
        name_process(&own, source);
    og_diagnosis_merge(diagnosis, &own);
    diagnosis->is_recoverable = own.is_recoverable;
    og_diagnosis_free(&own);
    og_return_memory();
    return is_usable;
}

/* Reads on after a bad archive, so that the faults of all are known. Analysers get several archives
 * only from a recording, where each archive is one process. */
static bool read_several(importer *self, const og_source *sources, size_t count,
                         const og_analysers *analysers, og_diagnosis *diagnosis)
{
    const og_record_sink *sink = self->sink;
    og_run_outline *outline = self->outline;
    const og_range own = outline->own_processes = og_choose_archives(sources, count, analysers);
    outline->process_count = own.first;
    bool is_usable = true;
    for (uint32_t i = own.first; i < own.end; i++) {
        const uint64_t tasks = sink->size(sink->data).tasks;
        const size_t processes = outline->process_count;
        if (read_source(self, &sources[i], NULL, diagnosis))
            continue;
        /* Where nothing of a process can be read, the others still give a graph. */
        is_usable &= sink->size(sink->data).tasks == tasks;
        outline->process_count = OG_MAX(outline->process_count, processes + 1);
        diagnosis->losses |= OG_LOST_EVENTS;
    }
    og_pool_diagnosis(analysers, diagnosis);
    og_pool_communicators(&self->communicators, analysers);
    diagnosis->is_recoverable = diagnosis->facts.events &&
                                !og_has_fault(diagnosis, OG_UNSUPPORTED_TRACE) &&
                                !og_has_fault(diagnosis, OG_LIMIT_EXCEEDED);
    is_usable &= diagnosis->is_recoverable || !og_has_errors(diagnosis);
    if (og_any(analysers, analysers && is_usable && outline->process_count > own.end)) {
        diagnosis->is_beyond_analysers = true;
        og_diagnose(diagnosis, OG_LIMIT_EXCEEDED,
                    "an archive of this recording has several processes");
        og_add_advice(diagnosis, OG_LIMIT_EXCEEDED, "read it on one node, or name that archive");
        return false;
    }
    return !og_any(analysers, !is_usable);
}

bool og_import(const og_source *sources, size_t count, const og_analysers *analysers,
               const og_record_sink *sink, og_run_outline *outline, og_diagnosis *diagnosis)
{
    *outline = (og_run_outline){.is_one_archive = count == 1};
    importer self = {sink, .outline = outline};
    const bool is_usable = count == 1 ? read_source(&self, sources, analysers, diagnosis)
                                      : read_several(&self, sources, count, analysers, diagnosis);
    diagnosis->is_recoverable &= is_usable;
    if (!analysers)
        outline->own_processes = (og_range){0, (uint32_t)outline->process_count};
    outline->ranks_seen = self.communicators.ranks_seen;
    outline->ranks_in_worlds = self.communicators.ranks_in_worlds;
    outline->has_no_mpi_recording =
        og_any(analysers, outline->has_no_mpi_recording) && !outline->ranks_seen;
    outline->has_several_launches = self.communicators.has_several_launches;
    outline->has_confused_launches = self.communicators.has_confused_launches;
    og_communicators_free(&self.communicators);
    return is_usable;
}
