#include "base/io/files.h"
#include "base/io/output_file.h"
#include "base/text.h"
#include "cli/convert/convert.h"
#include "cli/jobs/runner.h"
#include "view/labels.h"

enum {
    MAX_NODES_TO_DRAW = 2000
};

static og_exit cannot_write(const char *output, int error, og_writer *text)
{
    og_put_message(text, "cannot write %s: %s", og_text_or(output, "to standard output"),
                   strerror(error));
    return OG_EXIT_TROUBLE;
}

static void give_hints(const og_convert_settings *settings, uint32_t nodes, uint32_t asked_nodes,
                       og_writer *text)
{
    const og_conversion *conversion = &settings->options.conversion;
    if (conversion->view.max_nodes || settings->folder || conversion->format->is_for_scripts)
        return;
    const char *collapse = conversion->view.collapsing ? "" : "--collapse, ";
    const int budget = conversion->view.kind == OG_VIEW_CONSTRUCTS ? OG_MAX_CONSTRUCTS_ON_PAGE
                                                                   : OG_MAX_NODES_ON_PAGE;
    if (nodes < asked_nodes)
        og_put_message(text,
                       "drew %s nodes for %s: at most %d, and what fits one page; "
                       "--max-nodes sets another budget",
                       og_grouped(nodes).text, og_grouped(asked_nodes).text, budget);
    else if (conversion->format->content == OG_SHOWS_VIEW && nodes > MAX_NODES_TO_DRAW)
        og_put_message(text,
                       "hint: %s nodes are too many to draw; try %s--max-nodes 200, or -o out.svg",
                       og_grouped(nodes).text, collapse);
}

static og_exit write_run(og_writer *out, const og_convert_settings *settings, og_run *run,
                         const char *name, og_writer *text)
{
    og_converted result = og_convert(out, run, name, &settings->options.conversion);
    OG_EACH (message, result.messages)
        og_put_message(text, "%s: %s", name, *message);
    og_strings_free(&result.messages);
    if (result.dropped_edges) {
        char *dropped = og_describe_dropped_edges(result.dropped_edges);
        og_put_message(text, "%s", dropped);
        free(dropped);
    }
    if (result.mistake) {
        og_put_message(text, "%s: %s", name, result.mistake);
        free(result.mistake);
    } else if (result.drawing == OG_DRAWING_TOO_SLOW) {
        og_put_message(
            text,
            "the layout of %s nodes takes too long; lower --max-nodes, or raise --layout-timeout",
            og_grouped(result.nodes).text);
    } else if (result.drawing == OG_DRAWING_FAILED) {
        og_put_message(
            text, "Graphviz cannot draw this as %s; check its plugins with dot -v, or write DOT",
            settings->options.conversion.format->name);
    } else {
        give_hints(settings, result.nodes, result.asked_nodes, text);
        return OG_EXIT_DONE;
    }
    return OG_EXIT_TROUBLE;
}

/* Whether `path` lies below `folder` and has the name of one of the program's source files. */
static bool is_source_file(const char *path, const char *folder, const og_names *names)
{
    char *file = realpath(path, NULL);
    char *root = realpath(folder, NULL);
    bool is_source = false;
    if (file && root && og_is_within(file, root))
        for (uint32_t site = 0; site < names->sites.count && !is_source; site++)
            is_source = strcmp(og_base_name(og_file_of(names, site)), og_base_name(file)) == 0;
    OG_FREE(root, file);
    return is_source;
}

og_exit og_convert_trace(const og_convert_settings *settings, const og_input *input,
                         const char *output, og_writer *text)
{
    /* The output is opened first, so that a wrong path is reported before any reading. */
    og_output_file file;
    int error = og_output_open(&file, output);
    if (og_current_runner.holds_anywhere(error))
        return cannot_write(output, error, text);

    const og_loading loading = {settings->options.recovers, settings->shows_notes,
                                .build = og_build_request_for(&settings->options.conversion)};
    og_run run;
    const char *sources = settings->options.conversion.source_folder;
    og_exit status = OG_EXIT_TROUBLE;
    if (!og_load_or_refuse(&run, input, loading, text)) {
        status = OG_EXIT_INVALID;
    } else if (output && sources && is_source_file(output, sources, &run.dag.names)) {
        /* This is checked so late because only the trace says which files are source files. */
        og_put_message(text, "%s is code of the program, and would be lost; give -o another name",
                       output);
    } else {
        if (settings->compresses)
            og_writer_compress(&file.writer);
        status = write_run(&file.writer, settings, &run, input->name, text);
    }
    if (status == OG_EXIT_DONE)
        error = og_output_commit(&file);
    else
        og_output_discard(&file);
    if (error)
        status = cannot_write(output, error, text);
    og_run_free(&run);
    return status;
}
