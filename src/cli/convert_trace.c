#include "analysis/analysis.h"
#include "base/output_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/convert.h"

enum {

    MAX_NODES_TO_DRAW = 2000
};

typedef struct {
    const og_conversion *settings;
    const char *name, *output;
    og_output_file file;
    og_writer *text;
    og_look look;
} job;

static og_exit cannot_write(const job *self, int error)
{
    og_put_message(self->text, "cannot write %s: %s",
                   self->output ? self->output : "to standard output", strerror(error));
    return OG_EXIT_TROUBLE;
}

static bool is_picture(og_graph_format format)
{
    return format == OG_FORMAT_SVG || format == OG_FORMAT_PNG || format == OG_FORMAT_PDF;
}

static og_exit draw(job *self, const og_graph *view, size_t whole_nodes)
{
    const og_conversion *settings = self->settings;
    const bool fits_page = !settings->view.max_nodes;
    const size_t drawn = view->nodes.count;
    const og_drawing outcome =
        og_write_picture(&self->file.writer, view, &self->look, og_format_names[settings->format]);
    if (outcome == OG_DRAWING_TOO_SLOW)
        og_put_message(self->text,
                       "the layout of %s nodes takes too long; lower --max-nodes, or "
                       "raise --layout-timeout",
                       og_grouped(view->nodes.count).text);
    else if (outcome == OG_DRAWING_FAILED)
        og_put_message(self->text,
                       "Graphviz cannot draw this as %s; check its plugins with dot -v, "
                       "or write DOT",
                       og_format_names[settings->format]);
    else if (fits_page && drawn < whole_nodes && !settings->folder)
        og_put_message(self->text,
                       "drew %s nodes for %s: at most %d, and what fits one page; "
                       "--max-nodes sets another budget",
                       og_grouped(drawn).text, og_grouped(whole_nodes).text, OG_MAX_NODES_ON_PAGE);
    return outcome == OG_DRAWN ? OG_EXIT_DONE : OG_EXIT_TROUBLE;
}

static og_exit write_view(job *self, const og_graph *view, size_t whole_nodes)
{
    const og_conversion *settings = self->settings;
    og_current_progress->stage = OG_WRITING;
    if (view->dropped_edges)
        og_put_message(self->text,
                       "%s edge%s between merged nodes would close a cycle, and %s left out",
                       og_grouped(view->dropped_edges).text, og_plural(view->dropped_edges),
                       view->dropped_edges == 1 ? "is" : "are");
    if (is_picture(settings->format))
        return draw(self, view, whole_nodes);
    if (settings->format == OG_FORMAT_JSON) {
        og_write_node_link(&self->file.writer, view, &settings->look);
        return OG_EXIT_DONE;
    }
    (settings->format == OG_FORMAT_DOT ? og_write_dot : og_write_graphml)(&self->file.writer, view,
                                                                          &settings->look);
    if (view->nodes.count > MAX_NODES_TO_DRAW && !settings->view.max_nodes && !settings->folder)
        og_put_message(
            self->text, "hint: %s nodes are too many to draw; try %s--max-nodes 200, or -o out.svg",
            og_grouped(view->nodes.count).text, settings->view.collapsing ? "" : "--collapse, ");
    return OG_EXIT_DONE;
}

static og_exit write_graph(job *self, og_graph *graph)
{
    const og_view_request *request = &self->settings->view;
    og_mark_critical_path(graph);
    og_current_progress->stage = OG_FOLDING;
    og_graph view = {0};
    char *mistake = is_picture(self->settings->format) && !request->max_nodes
                        ? og_make_page(&view, graph, request, &self->look)
                        : og_make_view(&view, graph, request);
    og_exit status = OG_EXIT_TROUBLE;
    if (mistake)
        og_put_message(self->text, "%s: %s", self->name, mistake);
    else
        status = write_view(self, &view, graph->nodes.count);
    free(mistake);
    og_graph_free(&view);
    return status;
}

/* For the formats that show when tasks ran. */
static og_exit write_run(job *self, og_loaded *trace)
{
    og_current_progress->stage = OG_WRITING;
    char *mistake =
        self->settings->format == OG_FORMAT_HTML
            ? og_write_html(&self->file.writer, self->name, trace->diagnosis, &trace->graph,
                            &self->settings->view, &self->look)
            : og_write_perfetto(&self->file.writer, &trace->graph, &self->settings->view.selection);
    if (!mistake)
        return OG_EXIT_DONE;
    og_put_message(self->text, "%s: %s", self->name, mistake);
    free(mistake);
    return OG_EXIT_TROUBLE;
}

og_exit og_convert_trace(const og_conversion *settings, const og_source *source, const char *output,
                         og_writer *text)
{
    job self = {settings, source->name, output, .text = text, .look = settings->look};
    /* First, so that a wrong path costs no reading. */
    int error = og_output_open(&self.file, output);
    if (error)
        return cannot_write(&self, error);

    const bool shows_run =
        settings->format == OG_FORMAT_HTML || settings->format == OG_FORMAT_PERFETTO;
    og_loaded trace = {.graph.keeps_times = shows_run};
    og_exit status = OG_EXIT_INVALID;
    if (og_load_or_refuse(&trace, source, settings->recovers, settings->shows_notes, text)) {
        if (settings->compresses)
            og_writer_compress(&self.file.writer);
        status = shows_run ? write_run(&self, &trace) : write_graph(&self, &trace.graph);
    }
    if (status != OG_EXIT_DONE)
        og_output_discard(&self.file);
    else if ((error = og_output_commit(&self.file)))
        status = cannot_write(&self, error);
    og_loaded_free(&trace);
    return status;
}
