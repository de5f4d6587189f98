#include "api/trace.h"

#include "api/call.h"
#include "api/options.h"
#include "base/hash.h"
#include "base/io/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "input/recordings.h"

#include <sys/stat.h>

enum {
    RECOVER,
    JOBS,
    OPTION_COUNT
};

static const og_api_option known_options[OPTION_COUNT] = {
    [RECOVER] = {.name = "recover"},
    [JOBS] = {"jobs", .min = 1, .max = 1024},
};

const char *otter_graph_version(void)
{
    return OG_VERSION;
}

/* The caller may change its folder before the trace is read again. */
static void make_absolute(char **path)
{
    if (!*path || **path == '/')
        return;
    char *here = realpath(".", NULL);
    if (here) {
        char *absolute = og_join_path(here, *path);
        free(*path);
        *path = absolute;
    }
    free(here);
}

static uint64_t stamp_of(const og_sources *sources)
{
    uint64_t stamp = 0;
    OG_EACH (source, *sources) {
        char *definitions = og_format("%s.def", og_text_or(source->stem, ""));
        const char *const paths[] = {source->anchor, source->stem, definitions};
        for (size_t i = 0; i < OG_COUNT(paths); i++) {
            struct stat status;
            if (!paths[i] || stat(paths[i], &status) != 0)
                continue;
            stamp = og_hash(stamp, status.st_ino);
            stamp = og_hash(stamp, (uint64_t)status.st_mtim.tv_sec);
            stamp = og_hash(stamp, (uint64_t)status.st_mtim.tv_nsec);
        }
        free(definitions);
    }
    return stamp;
}

otter_graph_status og_need_same_files(const otter_graph_trace *trace)
{
    if (stamp_of(&trace->sources) == trace->stamp)
        return OTTER_GRAPH_OK;
    return og_refuse(OTTER_GRAPH_FILE_ERROR,
                     "%s has changed or gone since it was opened; open it again", trace->name);
}

otter_graph_status og_need_graph(const otter_graph_trace *trace)
{
    const og_diagnosis *diagnosis = &trace->run.diagnosis;
    if (trace->run.has_graph)
        return OTTER_GRAPH_OK;
    og_writer text = {0};
    og_put_format(&text, "%s is invalid", trace->name);
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_fault *fault = &diagnosis->faults[code];
        if (!og_has_fault(diagnosis, code) || og_diagnostics[code].severity != OG_ERROR)
            continue;
        og_put_format(&text, ": %s", fault->headline);
        if (fault->places.count)
            og_put_format(&text, " (%s)", fault->places.items[0]);
        if (fault->advice.count && *fault->advice.items[0])
            og_put_format(&text, "; %s", fault->advice.items[0]);
        break;
    }
    if (diagnosis->is_recoverable)
        og_put(&text, "; the option recover builds what the events allow");
    og_refuse(OTTER_GRAPH_INVALID_TRACE, "%s", og_writer_text(&text));
    og_writer_finish(&text);
    return OTTER_GRAPH_INVALID_TRACE;
}

static otter_graph_table *list_diagnostics(const og_diagnosis *diagnosis)
{
    otter_graph_table *table = og_table_new();
    for (og_code code = 0; code < OG_CODE_COUNT; code++) {
        const og_fault *fault = &diagnosis->faults[code];
        if (!og_has_fault(diagnosis, code))
            continue;
        og_table_add_row(table);
        og_table_add_text(table, "code", og_diagnostics[code].name);
        og_table_add_text(table, "severity", og_severity_name(og_diagnostics[code].severity));
        og_table_add_number(table, "count", fault->count);
        og_table_add_text(table, "message", fault->headline);
        og_table_add_lines(table, "places", &fault->places);
        og_table_add_text(table, "cause", og_text_or(fault->cause, ""));
        og_table_add_lines(table, "help", &fault->advice);
    }
    return table;
}

static otter_graph_status find_run(const char *path, og_sources *sources)
{
    char *mistake = og_find_sources(path, sources);
    if (mistake)
        return og_refuse_with(OTTER_GRAPH_FILE_ERROR, mistake);
    if (!sources->count)
        return og_refuse(
            OTTER_GRAPH_FILE_ERROR,
            "%s: no trace in it; a trace is an .otf2 file with a .def file and a folder", path);
    if (sources->count > 1 && !og_are_one_run(sources))
        return og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "%s holds %zu traces; name one, such as %s",
                         path, sources->count, sources->items[0].name);
    OG_EACH (source, *sources) {
        make_absolute(&source->anchor);
        make_absolute(&source->stem);
        make_absolute(&source->stray_events);
    }
    return OTTER_GRAPH_OK;
}

/* Takes over the sources. */
static otter_graph_trace *load(const char *path, og_sources sources, bool recovers)
{
    otter_graph_trace *trace = og_alloc(1, sizeof *trace);
    trace->references = 1;
    trace->path = og_copy(path);
    make_absolute(&trace->path);
    trace->name = og_copy(sources.count == 1 ? sources.items[0].name : path);
    trace->sources = sources;
    trace->stamp = stamp_of(&sources);
    og_load_request request = {OG_LOAD_IF_VALID, .build = {.divides_thread_time = true}};
    if (recovers)
        request.mode = OG_LOAD_WHAT_IS_THERE;
    og_load_run(&trace->run, sources.items, sources.count, &request);
    trace->diagnostics = list_diagnostics(&trace->run.diagnosis);
    return trace;
}

typedef struct {
    const char *path;
    const char *const *options;
    otter_graph_trace *made, **result;
} opening;

static otter_graph_status open_trace(void *data, const og_host *callers)
{
    (void)callers;
    opening *self = data;
    og_api_value values[OPTION_COUNT];
    if (!og_read_options(self->options, known_options, OPTION_COUNT, values))
        return OTTER_GRAPH_BAD_ARGUMENT;
    og_set_threads(values[JOBS].number);
    og_sources sources = {0};
    const otter_graph_status status = find_run(self->path, &sources);
    if (status != OTTER_GRAPH_OK) {
        og_sources_free(&sources);
        og_scratch_remove(0);
        return status;
    }
    self->made = load(self->path, sources, values[RECOVER].is_given);
    self->made->threads = values[JOBS].number;
    if (og_has_errors(&self->made->run.diagnosis))
        og_remark("the trace is invalid, so the graph has only what its events allow");
    return og_need_graph(self->made);
}

static void keep_trace(void *data)
{
    const opening *self = data;
    if (self->made)
        self->made->scratch = og_scratch_take();
    *self->result = self->made;
}

otter_graph_status otter_graph_open(const char *path, const char *const *options,
                                    otter_graph_trace **trace)
{
    if (trace)
        *trace = NULL;
    if (!path || !trace)
        return OG_REFUSE_NULL("path and trace");
    return og_make_call(
        (og_api_call){open_trace, keep_trace, .data = &(opening){path, options, NULL, trace}});
}

void otter_graph_close(otter_graph_trace *trace)
{
    if (!trace || --trace->references > 0)
        return;
    og_table_free(trace->results.caveats);
    og_table_free(trace->results.findings);
    og_table_free(trace->results.notes);
    og_table_free(trace->diagnostics);
    og_run_free(&trace->run);
    og_scratch_remove_taken(trace->scratch);
    og_sources_free(&trace->sources);
    free(trace->name);
    free(trace->path);
    free(trace);
}
