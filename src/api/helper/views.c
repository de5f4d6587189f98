/* Checks views, and writes them to files. */
#include "api/helper/worker.h"
#include "base/text.h"
#include "view/labels.h"

#include <errno.h>

otter_graph_status og_read_view(og_worker *worker, og_options *options)
{
    static const char *const known[] = {"view",  "collapse", "depth", "max-nodes", "task",
                                        "phase", "process",  "open",  NULL};
    otter_graph_status status = og_read_options(worker, &worker->view_options, known, options);
    if (status == OTTER_GRAPH_OK)
        status = og_need_graph(worker);
    if (status != OTTER_GRAPH_OK)
        return status;
    const og_conflict conflict = og_check_conversion(&options->conversion);
    if (!conflict.for_library)
        return OTTER_GRAPH_OK;
    return og_refuse(worker,
                     conflict.lacks_graphviz ? OTTER_GRAPH_CANNOT_DRAW : OTTER_GRAPH_BAD_ARGUMENT,
                     "%s", conflict.for_library);
}

otter_graph_status og_serve_check_view(og_worker *worker)
{
    og_options options = {0};
    const otter_graph_status status = og_read_view(worker, &options);
    if (status != OTTER_GRAPH_OK)
        return status;
    og_choice choice;
    char *mistake = og_choose(&choice, &worker->trace->run.dag, &options.conversion.view.selection);
    free(choice.has_scope);
    return og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT, mistake);
}

otter_graph_status og_convert_view(og_worker *worker, og_writer *out,
                                   const og_conversion *conversion)
{
    /* An open trace keeps no times, as they are large and few callers need them. */
    og_run *run = &worker->trace->run;
    const og_build_request build = og_build_request_for(conversion->format);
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
    og_strings_free(&result.messages);
    if (result.drawing == OG_DRAWING_TOO_SLOW)
        return og_refuse(
            worker, OTTER_GRAPH_CANNOT_DRAW,
            "the layout of %s nodes takes too long; lower max-nodes, or raise layout-timeout",
            og_grouped(result.nodes).text);
    if (result.drawing == OG_DRAWING_FAILED)
        return og_refuse(
            worker, OTTER_GRAPH_CANNOT_DRAW,
            "Graphviz cannot draw this as %s; check its plugins with dot -v, or write DOT",
            conversion->format->name);
    return og_refuse_if(worker, OTTER_GRAPH_BAD_ARGUMENT, result.mistake);
}

static otter_graph_status read_write_options(og_worker *worker, og_options *options)
{
    static const char *const known[] = {"color", "groups", "plain", "layout-timeout", NULL};
    otter_graph_status status = og_refuse_if(
        worker, OTTER_GRAPH_BAD_ARGUMENT,
        og_read_format("format", worker->arguments.items[0], &options->conversion.format));
    if (status == OTTER_GRAPH_OK)
        status = og_read_options(worker, &worker->options, known, options);
    return status == OTTER_GRAPH_OK ? og_read_view(worker, options) : status;
}

static otter_graph_status check_write_error(og_worker *worker, int error)
{
    if (error == ENOMEM)
        og_out_of_memory();
    if (!error)
        return OTTER_GRAPH_OK;
    return og_refuse(worker, OTTER_GRAPH_FILE_ERROR, "cannot write %s: %s",
                     worker->arguments.items[1], strerror(error));
}

otter_graph_status og_serve_check_write(og_worker *worker)
{
    const og_request *request = worker->request;
    og_options options = {0};
    const otter_graph_status status = read_write_options(worker, &options);
    if (status != OTTER_GRAPH_OK)
        return status;
    if (og_is_file_of_trace(worker->trace, request->device, request->inode))
        return og_refuse(worker, OTTER_GRAPH_BAD_ARGUMENT,
                         "%s is a file of the trace, and would be lost; give another path",
                         worker->arguments.items[1]);
    return check_write_error(worker, request->write_error);
}

otter_graph_status og_serve_write(og_worker *worker)
{
    og_options options = {0};
    otter_graph_status status = read_write_options(worker, &options);
    if (status != OTTER_GRAPH_OK)
        return status;
    og_writer out = og_writer_to(worker->request->descriptors[OG_FILE]);
    if (options.conversion.format->is_compressed)
        og_writer_compress(&out);
    status = og_convert_view(worker, &out, &options.conversion);
    return status == OTTER_GRAPH_OK ? check_write_error(worker, og_writer_finish(&out)) : status;
}
