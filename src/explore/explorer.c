#include "explore/explorer.h"

#include "app/report.h"
#include "format/graph/dot.h"

char *og_explorer_new(og_explorer **explorer, og_run *run, const char *name,
                      const og_conversion *asked)
{
    og_explorer *self = *explorer = og_alloc(1, sizeof *self);
    self->style = asked->style;
    self->request = asked->view;
    self->style.hides_fold_names = true; /* they get longer with each fold that is opened */
    self->dot_writer = og_dot_writer_for(&self->style);
    const og_weights weights = og_traced_weights(&run->dag);
    self->paths = og_find_critical_paths(&weights);
    self->whole = og_whole_view(&run->dag, &self->paths);
    char *mistake = og_select(&self->selected, self->whole, &self->request.selection);
    if (mistake)
        return mistake;
    self->report = og_make_report(run, &(og_report_request){name, self->selected, &self->request,
                                                            &self->dot_writer, asked->source_folder,
                                                            .is_served = true,
                                                            .marked = &self->style.analysis});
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
