/* The scenes that the command line can draw too: those of --open and of --process. */
#include "analysis/constructs.h"
#include "explore/scene.h"
#include "layout/cost.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

/* og_open_fold gives the same, but replays every step from the whole graph to get there. */
static og_view *select_members(const og_view *view, uint32_t node, og_view *whole)
{
    const og_ranges members = og_members_of(view, node);
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS,
                              .supernode_of = og_column_of_none(og_view_size(whole))};
    OG_EACH (range, members)
        for (uint32_t member = range->first; member < range->end; member++)
            og_set_index(&partition.supernode_of, member, partition.count++);
    free(members.items);
    return og_contract(whole, &partition);
}

/* Takes ownership of the view. */
static og_picture fit_to_page(og_view *part, const og_view_request *request,
                              const og_dot_writer *dot_writer)
{
    og_picture picture = og_make_one_page(part, request, dot_writer);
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

og_scene *og_open_on_own_page(const og_scene *from, uint32_t node, og_view *whole,
                              const og_dot_writer *dot_writer)
{
    og_view *members = select_members(from->picture.view, node, whole);
    const uint32_t named_as = from->nodes[node].named_as;
    if (named_as != OG_NONE) {
        free(members->recipe);
        members->recipe = og_copy(og_text_or(from->named->recipe, ""));
        og_note_operation(members, OG_OP_OPEN, named_as);
    }
    /* Any fold name marks these nodes as opened, so that they are not merged into one again. */
    const og_view_request request = {.fold = ""};
    og_scene *scene = og_scene_new(title_of_opened(from->picture.view, node),
                                   fit_to_page(members, &request, dot_writer), named_as != OG_NONE);
    scene->process = from->process;
    scene->is_part = true;
    return scene;
}

og_scene *og_scene_of_process(uint32_t process, og_view *whole, const og_dot_writer *dot_writer)
{
    const og_view_request request = {.selection = {.has_process = true, .process = process}};
    og_view *selected = NULL;
    free(og_select(&selected, whole, &request.selection));
    if (!selected)
        return NULL;
    og_scene *scene = og_scene_new(og_name_of_process(whole->dag, process),
                                   fit_to_page(selected, &request, dot_writer), true);
    scene->process = process;
    scene->is_part = whole->dag->processes.count > 1;
    return scene;
}
