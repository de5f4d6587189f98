#include "explore/explorer.h"

#include "app/report.h"
#include "format/graph/dot.h"
#include "view/labels.h"

/* In DOT, a later label of a node replaces the earlier one. */
static void put_plain_labels(og_writer *out, const og_view *view)
{
    og_writer label = {0};
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        if (og_kind_of(view->forest, node) != OG_NODE_GROUP)
            continue;
        const og_view_node shown = og_view_node_at(view, node);
        label.count = 0;
        og_put_label(&label, view, &shown);
        og_put_format(out, "  n%u [label=\"", node);
        og_put_text(out, og_writer_text(&label), OG_TEXT_DOT_LABEL);
        og_put(out, "\"];\n");
    }
    og_writer_finish(&label);
}

/* Writes DOT as the report does, but leaves the names of folds out of the labels. Those names are
 * for --open, and get longer with each fold that is opened. `style` is the report's writer. */
static void write_plain_dot(og_writer *out, const og_picture *picture, const void *style)
{
    const og_dot_writer *usual = style;
    og_writer dot = {0};
    usual->write_dot(&dot, picture, usual->style);
    const char *text = og_writer_text(&dot);
    const char *last_brace = strrchr(text, '}');
    og_put_bytes(out, text, (size_t)(last_brace - text));
    put_plain_labels(out, picture->view);
    og_put(out, last_brace);
    og_writer_finish(&dot);
}

char *og_explorer_new(og_explorer **explorer, og_run *run, const char *name,
                      const og_conversion *asked)
{
    og_explorer *self = *explorer = og_alloc(1, sizeof *self);
    self->style = asked->style;
    self->request = asked->view;
    self->report_dot_writer = og_dot_writer_for(&self->style);
    self->dot_writer =
        (og_dot_writer){write_plain_dot, &self->report_dot_writer, self->report_dot_writer.seconds};
    const og_weights weights = og_traced_weights(&run->dag);
    self->paths = og_find_critical_paths(&weights);
    self->whole = og_whole_view(&run->dag, &self->paths);
    char *mistake = og_select(&self->selected, self->whole, &self->request.selection);
    if (mistake)
        return mistake;
    self->report = og_make_report(run, &(og_report_request){name, self->selected, &self->request,
                                                            &self->dot_writer, asked->source_folder,
                                                            .is_served = true});
    og_put_report(&self->page, self->report);
    self->scenes = (og_scene_cache){
        self->report, .source = {self->whole, self->selected, &self->request, &self->dot_writer}};
    self->lanes = og_lanes_of(self->report->analysis.stats->dag, &run->timeline);
    return NULL;
}

void og_explorer_free(og_explorer *explorer)
{
    og_lanes_free(&explorer->lanes);
    og_scene_cache_free(&explorer->scenes);
    og_writer_finish(&explorer->page);
    if (explorer->report)
        og_report_free(explorer->report);
    og_view_free(explorer->selected);
    og_view_free(explorer->whole);
    og_critical_paths_free(&explorer->paths);
    free(explorer);
}
