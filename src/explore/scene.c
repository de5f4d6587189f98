#include "explore/scene.h"

#include "app/report.h"
#include "layout/graphviz.h"
#include "view/fold/fold_names.h"
#include "view/fold/surroundings.h"
#include "view/topology.h"

og_scene *og_scene_new(char *title, og_picture picture, bool has_names)
{
    og_scene *scene = og_alloc(1, sizeof *scene);
    scene->title = title;
    scene->picture = picture;
    scene->process = scene->focus = OG_NONE;
    scene->nodes = og_alloc(og_view_size(picture.view), sizeof *scene->nodes);
    for (uint32_t node = 0; node < og_view_size(picture.view); node++)
        scene->nodes[node].named_as = has_names ? node : OG_NONE;
    if (has_names)
        scene->named = og_view_keep(picture.view);
    og_store_edges(picture.view);
    return scene;
}

og_scene *og_scene_of_level(const og_report_level *level, const og_focus *focus)
{
    og_view_keep(level->picture.view);
    char *part = og_describe_focus(focus);
    og_scene *scene = og_scene_new(part ? og_format("Only %s", part) : og_copy("Whole run"),
                                   level->picture, true);
    free(part);
    scene->has_been_drawn = true;
    if (level->svg)
        scene->svg = og_copy(level->svg);
    if (level->note)
        scene->note = og_copy(level->note);
    return scene;
}

void og_draw_scene(og_scene *scene, const og_dot_writer *dot_writer)
{
    if (scene->has_been_drawn)
        return;
    const og_render_request request = {&scene->picture, dot_writer, "svg"};
    og_isolated_job job = og_render_job(&request);
    og_run_isolated(&job, 1, dot_writer->seconds);
    if (job.outcome == OG_DRAWN)
        scene->svg = og_copy(og_writer_text(&job.result));
    og_writer_finish(&job.result);
    scene->note = og_describe_loss("this part", &scene->picture, job.outcome, false);
    if (!scene->note && scene->nodes_left_out)
        scene->note = og_format("this holds only the nearest nodes, and leaves out about %s others",
                                og_grouped(scene->nodes_left_out).text);
    scene->has_been_drawn = true;
}

void og_scene_free(og_scene *scene)
{
    og_view_free(scene->picture.view);
    og_view_free(scene->named);
    OG_FREE(scene->title, scene->nodes, scene->svg, scene->note, scene);
}

bool og_is_openable(const og_view *view, uint32_t node)
{
    if (node >= og_view_size(view))
        return false;
    const og_view_node shown = og_view_node_at(view, node);
    return og_can_be_opened(&shown);
}

og_scene *og_scene_around(uint32_t member, const og_scene_source *source)
{
    if (member >= og_node_count(&source->selected->dag->forest) ||
        og_node_holding(source->selected, member) == OG_NONE)
        return NULL;
    const og_surroundings around =
        og_surroundings_of(source->selected, member, source->request->kind);
    og_scene *scene = og_scene_new(og_title_around(source->selected, member),
                                   (og_picture){.view = around.view}, true);
    scene->focus = og_node_holding(around.view, member);
    scene->nodes_left_out = around.nodes_left_out;
    return scene;
}
