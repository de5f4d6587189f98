#include "explore/explorer.h"

#include "app/report.h"
#include "explore/plain_labels.h"
#include "format/graph/dot.h"

og_explorer *og_explorer_new(og_run *run, const char *name, const char *source_folder,
                             og_style_options style)
{
    og_explorer *self = og_alloc(1, sizeof *self);
    self->style = style;
    self->report_dot_writer = og_dot_writer_for(&self->style);
    self->dot_writer = og_without_fold_names(&self->report_dot_writer);
    const og_weights weights = og_traced_weights(&run->dag);
    self->paths = og_find_critical_paths(&weights);
    self->whole = og_whole_view(&run->dag, &self->paths);
    self->report = og_make_report(run, &(og_report_request){name, self->whole, &self->request,
                                                            &self->dot_writer, source_folder,
                                                            .is_served = true});
    og_put_report(&self->page, self->report);
    self->scenes = (og_scene_cache){self->report, self->whole, .dot_writer = &self->dot_writer};
    self->lanes = og_lanes_of(&run->dag, &run->timeline);
    return self;
}

void og_explorer_free(og_explorer *explorer)
{
    og_lanes_free(&explorer->lanes);
    og_scene_cache_free(&explorer->scenes);
    og_writer_finish(&explorer->page);
    og_report_free(explorer->report);
    og_view_free(explorer->whole);
    og_critical_paths_free(&explorer->paths);
    free(explorer);
}
