/* A view as a file. */
#include "api/call.h"
#include "api/options.h"
#include "api/view.h"
#include "base/io/output_file.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    COLOR,
    GROUPS,
    PLAIN,
    LAYOUT_TIMEOUT,
    OPTION_COUNT
};

static const og_api_option known_options[OPTION_COUNT] = {
    [COLOR] = {"color", .choices = og_colouring_names},
    [GROUPS] = {.name = "groups"},
    [PLAIN] = {.name = "plain"},
    [LAYOUT_TIMEOUT] = {"layout-timeout", .min = 1, .max = OG_MAX_LAYOUT_SECONDS},
};

typedef struct {
    const otter_graph_view *view;
    const char *format, *path;
    const char *const *options;
} writing;

/* NULL, with the refusal worded, if there is none. */
static const og_output_format *find_format(const char *name)
{
    const char **names = og_alloc(og_output_format_count + 1, sizeof *names);
    for (size_t i = 0; i < og_output_format_count; i++)
        names[i] = og_output_formats[i]->name;
    size_t index = 0;
    const bool is_found = og_find_name(name, names, "format", &index);
    free(names);
    if (!is_found)
        return NULL;
    return og_output_formats[index];
}

static const char *find_conflict(const og_conversion *conversion)
{
    const og_content content = conversion->format->content;
    const og_view_request *view = &conversion->view;
    const og_style_options *look = &conversion->style;
    if (look->nests_tasks && !conversion->format->is_for_yed)
        return "groups is for GraphML; leave it out, or write graphml";
    if (look->is_plain && !conversion->format->has_plain_form)
        return "plain is for GraphML and DOT; leave it out, or write one of those";
    if (look->nests_tasks && look->is_plain)
        return "groups are part of yEd's graphics, so give either groups or plain";
    if (content == OG_SHOWS_TIMELINE &&
        (view->kind || view->collapsing || view->depth || view->max_nodes || view->fold))
        return "a timeline cannot be folded; choose its view only by task, phase or process";
    if (content == OG_SHOWS_REPORT && view->fold)
        return "open is for a graph or a picture; narrow a report by task, phase or process";
    if (content == OG_SHOWS_REPORT && view->kind == OG_VIEW_CONSTRUCTS)
        return "a report has the view of constructs already; leave out view";
    return NULL;
}

static bool is_part_of_trace(const otter_graph_trace *trace, const char *path)
{
    struct stat output;
    if (stat(path, &output) != 0)
        return false;
    bool is_part = false;
    og_strings inputs = og_list_input_files(trace->path);
    OG_EACH (each, inputs) {
        struct stat input;
        if (stat(*each, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            is_part = true;
    }
    og_strings_free(&inputs);
    return is_part;
}

static otter_graph_status convert(og_writer *out, otter_graph_trace *trace,
                                  const og_conversion *conversion)
{
    const og_build_request build = og_build_request_for(conversion->format);
    if (build.times == OG_KEEP_NO_TIMES)
        return og_convert_view(out, &trace->run, trace->name, conversion);
    /* An open trace keeps no times, as they are large and few callers need them. */
    og_run again;
    og_derive_run(&again, &trace->run, &build);
    const otter_graph_status status = og_convert_view(out, &again, trace->name, conversion);
    og_run_free(&again);
    return status;
}

static otter_graph_status cannot_write(const char *path, int error)
{
    if (error == ENOMEM)
        og_out_of_memory();
    return og_refuse(OTTER_GRAPH_FILE_ERROR, "cannot write %s: %s", path, strerror(error));
}

static otter_graph_status write_file(const writing *self, const og_conversion *conversion)
{
    og_output_file file;
    int error = og_output_open(&file, self->path);
    if (error)
        return cannot_write(self->path, error);
    if (conversion->format->is_compressed)
        og_writer_compress(&file.writer);
    const otter_graph_status status = convert(&file.writer, self->view->trace, conversion);
    if (status != OTTER_GRAPH_OK) {
        og_output_discard(&file);
        return status;
    }
    og_stop_if_failed();
    error = og_output_commit(&file);
    if (error)
        return cannot_write(self->path, error);
    return OTTER_GRAPH_OK;
}

static otter_graph_status write_view(void *data, const og_host *callers)
{
    (void)callers;
    const writing *self = data;
    const og_output_format *format = find_format(self->format);
    og_api_value values[OPTION_COUNT];
    if (!format || !og_read_options(self->options, known_options, OPTION_COUNT, values))
        return OTTER_GRAPH_BAD_ARGUMENT;
    const og_conversion conversion = {
        format, self->view->request,
        .style = {.colouring = values[COLOR].number,
                  .is_plain = values[PLAIN].is_given,
                  .nests_tasks = values[GROUPS].is_given,
                  .layout_seconds = (unsigned)values[LAYOUT_TIMEOUT].number}};
    const char *conflict = find_conflict(&conversion);
    if (conflict)
        return og_refuse(OTTER_GRAPH_BAD_ARGUMENT, "%s", conflict);
    if (!OG_HAS_GRAPHVIZ && format->needs_graphviz)
        return og_refuse(OTTER_GRAPH_CANNOT_DRAW,
                         "this library was built without Graphviz; write DOT with max-nodes=200, "
                         "and run dot on that");
    if (is_part_of_trace(self->view->trace, self->path))
        return og_refuse(OTTER_GRAPH_BAD_ARGUMENT,
                         "%s is a file of the trace, and would be lost; give another path",
                         self->path);
    return write_file(self, &conversion);
}

otter_graph_status otter_graph_write(const otter_graph_view *view, const char *format,
                                     const char *path, const char *const *options)
{
    if (!view || !format || !path)
        return OG_REFUSE_NULL("view, format and path");
    return og_make_call((og_api_call){write_view, NULL, &(writing){view, format, path, options},
                                      view->trace->threads});
}
