/* Finds and loads a trace. */
#include "api/helper/worker.h"
#include "base/io/scratch.h"
#include "base/threads.h"
#include "input/recordings.h"

#include <sys/stat.h>
#include <unistd.h>

static void explain_no_graph(og_writer *text, const og_kept_trace *trace)
{
    const og_diagnosis *diagnosis = &trace->run.diagnosis;
    og_put_format(text, "%s is invalid", trace->name);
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
}

void og_need_graph(og_worker *worker)
{
    if (worker->trace->run.has_graph)
        return;
    explain_no_graph(&worker->message, worker->trace);
    og_refuse_if(worker, OTTER_GRAPH_INVALID_TRACE, og_writer_text(&worker->message));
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

/* Returns the trace's fingerprint. */
static uint64_t load(og_worker *worker, const og_options *options)
{
    const char *path = worker->arguments.items[0];
    og_sources sources = {0};
    og_refuse_if(worker, OTTER_GRAPH_FILE_ERROR, og_find_sources(path, &sources));
    if (!sources.count)
        og_refuse(worker, OTTER_GRAPH_FILE_ERROR,
                  "%s: no trace in it; a trace is an .otf2 file with a .def file and a folder",
                  path);
    if (sources.count > 1 && !og_are_one_run(&sources))
        og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT, "%s holds %zu traces; name one, such as %s",
                  path, sources.count, sources.items[0].name);
    og_kept_trace *trace = worker->trace = og_alloc(1, sizeof *trace);
    trace->id = worker->request->trace_id;
    trace->name = og_copy(sources.count == 1 ? sources.items[0].name : path);
    trace->jobs = options->jobs;
    og_load_run(&trace->run, sources.items, sources.count,
                &(og_load_request){options->recovers ? OG_LOAD_WHAT_IS_THERE : OG_LOAD_IF_VALID,
                                   .build = {.divides_thread_time = true}});
    const uint64_t fingerprint = note_files(trace, path);
    og_sources_free(&sources);
    og_scratch_remove(0);
    og_return_memory();
    return fingerprint;
}

/* While it loads, the caller's descriptor has its own number here, so that /dev/fd/N names it. */
static uint64_t load_with_callers_file(og_worker *worker, const og_options *options)
{
    const int number = worker->request->file_number;
    const int file = worker->request->descriptors[OG_FILE];
    const int own = dup(number);
    const int reply = worker->reply.descriptor;
    /* A refusal must reach the caller, even if the reply's socket has that number. */
    if (reply == number)
        worker->reply.descriptor = own;
    if (file < 0 || dup2(file, number) < 0)
        close(number);
    const uint64_t fingerprint = load(worker, options);
    worker->reply.descriptor = reply;
    if (own >= 0)
        dup2(own, number);
    close(own >= 0 ? own : number);
    return fingerprint;
}

void og_serve_open(og_worker *worker)
{
    static const char *const known[] = {"recover", "jobs", NULL};
    og_options options = {0};
    og_read_options(worker, &worker->options, known, &options);
    og_set_threads(options.jobs);
    const uint64_t fingerprint = load_with_callers_file(worker, &options);
    og_send_number(worker, OG_RESULT_FOLLOWS);
    og_send_number(worker, fingerprint);
    og_send_diagnostics(worker);
    /* A trace without a graph is not refused: it is kept for its diagnostics. */
    if (!worker->trace->run.has_graph) {
        worker->status = OTTER_GRAPH_INVALID_TRACE;
        explain_no_graph(&worker->message, worker->trace);
    } else if (og_has_errors(&worker->trace->run.diagnosis)) {
        og_remark(worker, "the trace is invalid, so the graph has only what its events allow");
    }
}
