#include "journal/archive.h"

#include "base/text.h"
#include "base/threads.h"
#include "journal/checkpoint.h"
#include "journal/event_file.h"
#include "journal/record_format.h"
#include "otf2/encoder.h"

#include <errno.h>
#include <inttypes.h>
#include <otf2/OTF2_Pthread_Locks.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = OG_ENCODED_CHUNK_BYTES
};

static OTF2_ErrorCode on_error(void *data, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code <= OTF2_SUCCESS)
        return code;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EACCES)
        _exit(errno);
    _exit(EIO);
}

/* One chunk for each buffer, so that it is written as soon as it is full. */
static void *allocate_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                            uint64_t size)
{
    (void)data, (void)type, (void)location;
    if (*chunk)
        return NULL;
    return *chunk = og_resize(NULL, size, 1);
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static OTF2_FlushType before_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *writer, bool is_final)
{
    (void)data, (void)type, (void)location, (void)writer, (void)is_final;
    return OTF2_FLUSH;
}

/* Frees the text. */
static void set_property(OTF2_Archive *archive, const char *name, char *text)
{
    OTF2_Archive_SetProperty(archive, name, text, true);
    free(text);
}

/* NULL if the recording never ran out of room. */
static char *describe_limit(const og_journal_head *head)
{
    const int error = (int)head->cause;
    if (head->ending == OG_LIMIT_REACHED && head->cause)
        return og_format("%s has reached its limit of %s bytes", head->program,
                         og_grouped(head->cause).text);
    if (head->ending == OG_LIMIT_REACHED)
        return og_format("%s was to leave half of the free space", head->program);
    if (head->ending == OG_WRITING_FAILED && (error == ENOSPC || error == EDQUOT))
        return og_format("%s ran out of room (%s), and gave back the later part of its recording",
                         head->program, strerror(error));
    if (head->processes_beyond_limit)
        return og_format("there was no room for %s process%s of the run",
                         og_grouped(head->processes_beyond_limit).text,
                         og_one_or_many(head->processes_beyond_limit, "", "es"));
    return NULL;
}

static void state_what_is_lacking(OTF2_Archive *archive, const og_journal *journal)
{
    const og_journal_head *head = &journal->head;
    char *limit = describe_limit(head);
    if (limit)
        set_property(archive, OG_RECORD_LIMIT_PROPERTY, limit);
    og_writer gap = {0};
    if (*head->gaps)
        og_put_format(&gap, "%s may use %s, and any wait there counts as work", head->program,
                      head->gaps);
    if (head->lost_processes)
        og_put_format(&gap, "%sthe run had %s more process%s, which left no trace",
                      gap.count ? "; " : "", og_grouped(head->lost_processes).text,
                      og_one_or_many(head->lost_processes, "", "es"));
    if (gap.count)
        set_property(archive, OG_RECORD_GAP_PROPERTY, og_copy(og_writer_text(&gap)));
    og_writer_finish(&gap);
    if (*head->unsampled)
        set_property(archive, OG_RECORD_UNSAMPLED_PROPERTY,
                     og_format("%s %s", head->program, head->unsampled));
    if (journal->damage)
        set_property(archive,
                     journal->is_file_missing ? OG_RECORD_MISSING_FILE_PROPERTY
                                              : OG_RECORD_DAMAGED_FILE_PROPERTY,
                     og_copy(journal->damage));
}

static void describe_process(OTF2_Archive *archive, const og_journal_head *head)
{
    if (*head->clock)
        OTF2_Archive_SetProperty(archive, OG_RECORD_CLOCK_PROPERTY, head->clock, true);
    if (*head->pid_namespace)
        set_property(archive, OG_RECORD_PROCESS_PROPERTY,
                     og_format("%" PRIu64 " child of %" PRIu64 " in %s", head->pid,
                               head->parent_pid, head->pid_namespace));
    if (head->ending == OG_REPLACED)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_EXEC_PROPERTY, true, true);
    if (head->ending == OG_OUTLIVED)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_OUTLIVED_PROPERTY, true, true);
    if (head->birth_time)
        set_property(archive, OG_RECORD_START_PROPERTY, og_format("%" PRIu64, head->birth_time));
    if (head->cores)
        set_property(archive, OG_RECORD_CORES_PROPERTY, og_format("%" PRIu64, head->cores));
    if (head->is_plain)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_PLAIN_PROPERTY, true, true);
}

static OTF2_Archive *open_archive(const og_journal *journal, const og_survey *survey,
                                  const char *folder)
{
    static const OTF2_FlushCallbacks flush = {before_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    OTF2_Error_RegisterCallback(on_error, NULL);
    /* A definition must fit one chunk, and one of them lists every thread. */
    const uint64_t definition_bytes = CHUNK_BYTES + 16 * (uint64_t)journal->thread_count;
    OTF2_Archive *archive = OTF2_Archive_Open(
        folder, OG_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, CHUNK_BYTES,
        definition_bytes / CHUNK_BYTES * CHUNK_BYTES, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL);
    OTF2_Archive_SetCreator(archive, "otter-graph record " OG_VERSION);
    set_property(archive, OG_RECORD_VERSION_PROPERTY, og_format("%d", OG_RECORD_VERSION));
    if (journal->head.world_size)
        set_property(
            archive, OG_RECORD_RANK_PROPERTY,
            og_format("%" PRIu64 " of %" PRIu64, journal->head.rank, journal->head.world_size));
    if (*journal->head.launch)
        OTF2_Archive_SetProperty(archive, OG_RECORD_LAUNCH_PROPERTY, journal->head.launch, true);
    describe_process(archive, &journal->head);
    char *binding = og_describe_bindings(&survey->bindings);
    if (binding)
        set_property(archive, OG_RECORD_BINDING_PROPERTY, binding);
    state_what_is_lacking(archive, journal);
    if (survey->samples.count || survey->samples.recorder_ns)
        set_property(archive, OG_RECORD_COST_PROPERTY,
                     og_format("%" PRIu64 " on all threads, %" PRIu64 " on one",
                               survey->samples.recorder_ns, survey->samples.busiest_recorder_ns));
    if (journal->head.skips_clauses)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_SKIPS_CLAUSES_PROPERTY, true, true);
    if (survey->windows.is_windowed)
        set_property(archive, OG_RECORD_WINDOWS_PROPERTY,
                     og_describe_windows(&survey->windows, &journal->head));
    if (*journal->head.run)
        OTF2_Archive_SetProperty(archive, OG_RECORD_RUN_PROPERTY, journal->head.run, true);
    if (survey->comms.count)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_MPI_PROPERTY, true, true);
    if (survey->has_sizes)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_SIZES_PROPERTY, true, true);
    if (survey->stop_cause)
        OTF2_Archive_SetProperty(archive, OG_RECORD_STOP_PROPERTY, survey->stop_cause, true);
    if (journal->head.discards_tasks)
        OTF2_Archive_SetBoolProperty(archive, OG_RECORD_DISCARDS_PROPERTY, true, true);
    return archive;
}

typedef struct {
    OTF2_Archive *archive;
    og_event_files files;
    uint64_t *event_counts;
    _Atomic int error;
} shared_work;

static void write_location(void *data, size_t thread)
{
    shared_work *work = data;
    if (work->error)
        return;
    const int error =
        og_write_event_file(&work->files, (uint32_t)thread, &work->event_counts[thread]);
    if (error)
        work->error = error;
    else
        OTF2_Archive_CloseDefWriter(work->archive,
                                    OTF2_Archive_GetDefWriter(work->archive, thread));
}

static int write_all(og_event_files files, const og_place *places, const char *missing)
{
    const og_journal *journal = files.journal;
    OTF2_Archive *archive = open_archive(journal, files.survey, files.folder);
    shared_work work = {archive, files, og_alloc(journal->thread_count, sizeof(uint64_t)), 0};
    OTF2_Archive_OpenDefFiles(archive);
    og_parallel_for(journal->thread_count, OG_MAX_JOURNAL_READERS, write_location, &work);
    OTF2_Archive_CloseDefFiles(archive);
    og_write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), journal, files.survey, places,
                         work.event_counts);
    if (missing)
        set_property(
            archive, OG_RECORD_MISSING_MODULE_PROPERTY,
            og_format("%.4096s or its debug file is gone, or has been built anew", missing));
    OTF2_Archive_Close(archive);
    free(work.event_counts);
    return work.error;
}

/* A journal whose program is away is kept, and has to give the names of functions later. */
static int write_surveyed(og_journal *journal, og_survey *survey, const og_archive_request *request,
                          bool goes_on)
{
    const char *missing = NULL;
    og_place *places = og_find_places(journal, &missing);
    const bool consumes =
        request->may_consume && (goes_on || (!missing && og_is_worth_consuming(journal)));
    int error = 0;
    if (consumes && !goes_on) {
        og_remove_checkpoints(journal);
        error = og_save_survey(survey, journal);
    }
    if (!error)
        error = write_all((og_event_files){journal, survey, request->folder, goes_on, consumes},
                          places, missing);
    og_free_places(places, journal->sites.count);
    return error;
}

int og_write_archive(og_journal *journal, const og_archive_request *request)
{
    og_survey survey;
    const bool goes_on = og_is_partly_consumed(journal);
    int error = goes_on ? og_load_survey(&survey, journal)
                        : og_survey_journal(&survey, journal, request->state);
    if (!error && journal->damage && request->needs_whole_journal)
        error = journal->is_file_missing ? ENOENT : EBADMSG;
    if (!error)
        error = write_surveyed(journal, &survey, request, goes_on);
    og_survey_free(&survey);
    return error;
}
