#include "explore/explorer.h"

#include "app/report.h"
#include "explore/drawer.h"
#include "format/graph/dot.h"

og_explorer *og_explorer_new(og_run *run, const char *name, const char *source_folder,
                             og_style_options look)
{
    og_explorer *self = og_alloc(1, sizeof *self);
    self->look = look;
    self->usual_drawer = og_dot_writer_for(&self->look);
    self->drawer = og_drawer_without_names(&self->usual_drawer);
    const og_weights weights = og_traced_weights(&run->dag);
    self->paths = og_find_critical_paths(&weights);
    self->whole = og_whole_view(&run->dag, &self->paths);
    self->report =
        og_make_report(run, &(og_report_request){name, self->whole, &self->request, &self->drawer,
                                                 source_folder, .is_served = true});
    og_put_report(&self->page, self->report);
    self->sheets = (og_sheet_cache){self->report, self->whole, .drawer = &self->drawer};
    self->lanes = og_lanes_of(&run->dag, &run->timeline);
    return self;
}

void og_explorer_free(og_explorer *explorer)
{
    og_lanes_free(&explorer->lanes);
    og_sheet_cache_free(&explorer->sheets);
    og_writer_finish(&explorer->page);
    og_report_free(explorer->report);
    og_view_free(explorer->whole);
    og_critical_paths_free(&explorer->paths);
    free(explorer);
}
