/* The scenes that the command line can draw too: those of --open and of --process. */
#include "analysis/constructs.h"
#include "explore/scene.h"
#include "layout/cost.h"
#include "layout/one_page.h"
#include "view/fold/fold_names.h"

/* Takes ownership of the view. */
static og_picture fit_to_page(og_view *part, og_view_request request,
                              const og_dot_writer *dot_writer)
{
    /* The constructs are a level of their own. */
    if (request.kind == OG_VIEW_CONSTRUCTS)
        request.kind = OG_VIEW_GRAPH;
    og_picture picture = og_make_one_page(part, &request, dot_writer);
    og_limit_layout_cost(&picture, part, OG_DEFAULT_LAYOUT_COST);
    og_view_free(part);
    return picture;
}

static char *title_of_opened(const og_view *view, uint32_t node)
{
    char *label = og_title_of(view, node);
    const uint32_t tasks = og_summary_of(view, node).tasks;
    if (!tasks || og_ends_with(label, " task") || og_ends_with(label, " tasks"))
        return label;
    char *title = og_format("%s (%s task%s)", label, og_grouped(tasks).text, og_plural(tasks));
    free(label);
    return title;
}

og_scene *og_open_on_own_page(const og_scene *from, uint32_t node, const og_scene_source *source)
{
    og_view *members = og_select_members(source->selected, from->picture.view, node);
    const uint32_t named_as = from->nodes[node].named_as;
    if (named_as != OG_NONE) {
        free(members->recipe);
        members->recipe = og_copy(og_text_or(from->named->recipe, ""));
        og_note_operation(members, OG_OP_OPEN, named_as);
    }
    /* Any fold name marks these nodes as opened, so that they are not merged into one again. */
    const og_view_request request = {.kind = source->request->kind, .fold = ""};
    og_scene *scene =
        og_scene_new(title_of_opened(from->picture.view, node),
                     fit_to_page(members, request, source->dot_writer), named_as != OG_NONE);
    scene->process = from->process;
    return scene;
}

static uint32_t heaviest_node_of(const og_view *view)
{
    uint32_t found = 0;
    for (uint32_t node = 0; node < og_view_size(view); node++)
        if (og_get(&view->forest->work_ns, node) > og_get(&view->forest->work_ns, found))
            found = node;
    return found;
}

og_scene *og_scene_of_process(uint32_t process, const og_scene_source *source)
{
    og_view_request request = *source->request;
    if (request.selection.has_process && request.selection.process != process)
        return NULL;
    request.selection.has_process = true;
    request.selection.process = process;
    og_view *selected = NULL;
    free(og_select(&selected, source->whole, &request.selection));
    if (!selected)
        return NULL;
    og_scene *scene = og_scene_new(og_name_of_process(source->whole->dag, process),
                                   fit_to_page(selected, request, source->dot_writer), true);
    scene->process = process;
    scene->focus = heaviest_node_of(scene->picture.view);
    return scene;
}
