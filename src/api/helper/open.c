/* Finds and loads a trace. */
#include "api/helper/worker.h"
#include "base/io/scratch.h"
#include "base/threads.h"
#include "input/recordings.h"

#include <sys/stat.h>
#include <unistd.h>

otter_graph_status og_need_graph(og_worker *worker)
{
    const og_kept_trace *trace = worker->trace;
    const og_diagnosis *diagnosis = &trace->run.diagnosis;
    if (trace->run.has_graph)
        return OTTER_GRAPH_OK;
    og_refuse(worker, OTTER_GRAPH_INVALID_TRACE, "%s is invalid", trace->name);
    og_writer *text = &worker->message;
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_fault *fault = &diagnosis->faults[code];
        if (!og_has_fault(diagnosis, code) || og_diagnostics[code].severity != OG_ERROR)
            continue;
        og_put_format(text, ": %s", fault->headline);
        if (fault->places.count)
            og_put_format(text, " (%s)", fault->places.items[0]);
        if (fault->advice.count && *fault->advice.items[0])
            og_put_format(text, "; %s", fault->advice.items[0]);
        break;
    }
    if (diagnosis->is_recoverable)
        og_put(text, "; the option recover builds what the events allow");
    return OTTER_GRAPH_INVALID_TRACE;
}

static otter_graph_status find_run(og_worker *worker, const char *path, og_sources *sources)
{
    char *mistake = og_find_sources(path, sources);
    if (mistake)
        return og_refuse_if(worker, OTTER_GRAPH_FILE_ERROR, mistake);
    if (!sources->count)
        return og_refuse(
            worker, OTTER_GRAPH_FILE_ERROR,
            "%s: no trace in it; a trace is an .otf2 file with a .def file and a folder", path);
    if (sources->count > 1 && !og_are_one_run(sources))
        return og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT,
                         "%s holds %zu traces; name one, such as %s", path, sources->count,
                         sources->items[0].name);
    return OTTER_GRAPH_OK;
}

/* Lists the trace's files. Returns a fingerprint, by which the library can tell whether a second
 * reading has found the same trace. */
static uint64_t note_files(og_kept_trace *trace, const char *path)
{
    uint64_t fingerprint = trace->run.diagnosis.facts.events;
    og_strings files = og_list_input_files(path);
    OG_EACH (file, files) {
        struct stat status;
        char *absolute = realpath(*file, NULL);
        if (absolute)
            OG_PUSH(trace->files, absolute);
        else
            og_check_for_lack_of_memory();
        if (stat(*file, &status) != 0)
            continue;
        fingerprint = og_hash(og_hash(fingerprint, status.st_ino), (uint64_t)status.st_size);
        fingerprint = og_hash(og_hash(fingerprint, (uint64_t)status.st_mtim.tv_sec),
                              (uint64_t)status.st_mtim.tv_nsec);
    }
    og_strings_free(&files);
    return fingerprint;
}

static otter_graph_status load(og_worker *worker, const og_options *options, uint64_t *fingerprint)
{
    const char *path = worker->arguments.items[0];
    og_sources sources = {0};
    const otter_graph_status status = find_run(worker, path, &sources);
    if (status == OTTER_GRAPH_OK) {
        og_kept_trace *trace = worker->trace = og_alloc(1, sizeof *trace);
        trace->id = worker->request->trace_id;
        trace->name = og_copy(sources.count == 1 ? sources.items[0].name : path);
        trace->jobs = options->jobs;
        og_load_run(&trace->run, sources.items, sources.count,
                    &(og_load_request){options->recovers ? OG_LOAD_WHAT_IS_THERE : OG_LOAD_IF_VALID,
                                       .build = {.divides_thread_time = true}});
        *fingerprint = note_files(trace, path);
    }
    og_sources_free(&sources);
    og_scratch_remove(0);
    og_return_memory();
    return status;
}

/* While it loads, the caller's descriptor has its own number here, so that /dev/fd/N names it. */
static otter_graph_status load_with_callers_file(og_worker *worker, const og_options *options,
                                                 uint64_t *fingerprint)
{
    const int number = worker->request->file_number;
    const int file = worker->request->descriptors[OG_FILE];
    const int own = dup(number);
    if (file < 0 || dup2(file, number) < 0)
        close(number);
    const otter_graph_status status = load(worker, options, fingerprint);
    if (own >= 0) {
        dup2(own, number);
        close(own);
    } else {
        close(number);
    }
    return status;
}

otter_graph_status og_serve_open(og_worker *worker)
{
    static const char *const known[] = {"recover", "jobs", NULL};
    og_options options = {0};
    otter_graph_status status = og_read_options(worker, &worker->options, known, &options);
    og_set_threads(options.jobs);
    uint64_t fingerprint = 0;
    if (status == OTTER_GRAPH_OK)
        status = load_with_callers_file(worker, &options, &fingerprint);
    if (status != OTTER_GRAPH_OK)
        return status;
    og_send_number(worker, OG_RESULT_FOLLOWS);
    og_send_number(worker, fingerprint);
    og_send_diagnostics(worker);
    if (og_has_errors(&worker->trace->run.diagnosis))
        og_remark(worker, "the trace is invalid, so the graph has only what its events allow");
    return og_need_graph(worker);
}

bool og_is_file_of_trace(const og_kept_trace *trace, uint64_t device, uint64_t inode)
{
    /* The files are looked up now: one that has been removed may have left its inode to another. */
    struct stat status;
    OG_EACH (file, trace->files)
        if (inode && stat(*file, &status) == 0 && status.st_dev == device && status.st_ino == inode)
            return true;
    return false;
}

void og_kept_trace_free(og_kept_trace *trace)
{
    og_run_free(&trace->run);
    og_strings_free(&trace->files);
    free(trace->name);
    free(trace);
}
