#include "explore/scene.h"

#include "app/report.h"
#include "layout/graphviz.h"
#include "view/fold/fold_names.h"
#include "view/labels.h"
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

og_scene *og_scene_of_level(const og_report_level *level)
{
    og_view_keep(level->picture.view);
    og_scene *scene = og_scene_new(og_copy("Whole run"), level->picture, true);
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

uint32_t og_node_holding(const og_view *view, uint32_t member)
{
    const og_view_chain chain = og_view_chain_of(view);
    const uint32_t node = og_node_in_view(&chain, member);
    free(chain.items);
    return node;
}

char *og_title_of(const og_view *view, uint32_t node)
{
    const og_view_node shown = og_view_node_at(view, node);
    og_writer label = {0};
    og_put_label(&label, view, &shown);
    char *title = og_take_text(&label);
    title[strcspn(title, "\n")] = '\0';
    return title;
}
