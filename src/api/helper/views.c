/* Checks views, and writes them to files. */
#include "api/helper/worker.h"
#include "base/text.h"
#include "view/labels.h"

#include <errno.h>
#include <sys/stat.h>

void og_read_view(og_worker *worker, og_options *options)
{
    static const char *const known[] = {"view",  "collapse", "depth", "max-nodes", "task",
                                        "phase", "process",  "open",  NULL};
    og_read_options(worker, &worker->view_options, known, options);
    og_need_graph(worker);
    const og_conflict conflict = og_check_conversion(&options->conversion);
    og_refuse_if(worker,
                 conflict.lacks_graphviz ? OTTER_GRAPH_CANNOT_DRAW : OTTER_GRAPH_BAD_ARGUMENT,
                 conflict.for_library);
}

void og_serve_check_view(og_worker *worker)
{
    og_options options = {0};
    og_read_view(worker, &options);
    og_choice choice;
    og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT,
                 og_choose(&choice, &worker->trace->run.dag, &options.conversion.view.selection));
}

void og_convert_view(og_worker *worker, og_writer *out, const og_conversion *conversion)
{
    /* An open trace keeps no times, as they are large and few callers need them. */
    og_run *run = &worker->trace->run;
    const og_build_request build = og_build_request_for(conversion);
    og_run with_times;
    if (build.times != OG_KEEP_NO_TIMES) {
        og_derive_run(&with_times, run, &build);
        run = &with_times;
    }
    og_converted result = og_convert(out, run, worker->trace->name, conversion);
    if (result.dropped_edges)
        OG_PUSH(result.messages, og_describe_dropped_edges(result.dropped_edges));
    OG_EACH (message, result.messages)
        og_remark(worker, *message);
    if (result.drawing == OG_DRAWING_TOO_SLOW)
        og_refuse(worker, OTTER_GRAPH_CANNOT_DRAW,
                  "the layout of %s nodes takes too long; lower max-nodes, or raise layout-timeout",
                  og_grouped(result.nodes).text);
    if (result.drawing == OG_DRAWING_FAILED)
        og_refuse(worker, OTTER_GRAPH_CANNOT_DRAW,
                  "Graphviz cannot draw this as %s; check its plugins with dot -v, or write DOT",
                  conversion->format->name);
    og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT, result.mistake);
}

static og_conversion read_write_options(og_worker *worker)
{
    static const char *const known[] = {"color", "groups", "plain", "only", "layout-timeout", NULL};
    og_options options = {0};
    og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT,
                 og_read_format("format", worker->arguments.items[0], &options.conversion.format));
    og_read_options(worker, &worker->options, known, &options);
    og_read_view(worker, &options);
    return options.conversion;
}

static void check_write_error(og_worker *worker, int error)
{
    if (error == ENOMEM)
        og_out_of_memory();
    if (error)
        og_refuse(worker, OTTER_GRAPH_FILE_ERROR, "cannot write %s: %s", worker->arguments.items[1],
                  strerror(error));
}

void og_serve_check_write(og_worker *worker)
{
    const og_request *request = worker->request;
    read_write_options(worker);
    /* The files are looked up now: one that has been removed may have left its inode to another. */
    struct stat status;
    OG_EACH (file, worker->trace->files)
        if (request->inode && stat(*file, &status) == 0 && status.st_dev == request->device &&
            status.st_ino == request->inode)
            og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT,
                      "%s is a file of the trace, and would be lost; give another path",
                      worker->arguments.items[1]);
    check_write_error(worker, request->write_error);
}

void og_serve_write(og_worker *worker)
{
    const og_conversion conversion = read_write_options(worker);
    og_writer out = og_writer_to(worker->request->descriptors[OG_FILE]);
    if (conversion.format->is_compressed)
        og_writer_compress(&out);
    og_convert_view(worker, &out, &conversion);
    check_write_error(worker, og_writer_finish(&out));
}
