#include "view/view.h"

/* Of a vertex or an edge, with its attributes. */
enum {
    IGRAPH_BYTES_PER_ELEMENT = 100
};

og_view *og_whole_view(const og_dag *dag, const og_critical_paths *paths)
{
    og_view *view = og_alloc(1, sizeof *view);
    *view = (og_view){1,
                      dag,
                      paths,
                      .forest = &dag->forest,
                      .scopes = &dag->scopes,
                      .has_links = dag->links.first.count};
    return view;
}

og_view *og_view_keep(og_view *view)
{
    view->references++;
    return view;
}

size_t og_view_bytes(const og_view *view)
{
    size_t bytes = og_forest_bytes(&view->own_forest) + og_column_bytes(&view->node_of) +
                   og_column_bytes(&view->rule.first_members) + og_column_bytes(&view->marks) +
                   og_column_bytes(&view->code_examples) + og_column_bytes(&view->summary_places) +
                   view->summaries.count * sizeof *view->summaries.items +
                   view->own_scopes.count * sizeof *view->own_scopes.items;
    if (view->has_graph)
        bytes += (size_t)(igraph_vcount(&view->graph) + igraph_ecount(&view->graph)) *
                 IGRAPH_BYTES_PER_ELEMENT;
    return bytes;
}

void og_view_free(og_view *view)
{
    while (view && --view->references == 0) {
        free(view->recipe);
        og_column_free(&view->node_of);
        og_column_free(&view->rule.first_members);
        og_forest_free(&view->own_forest);
        free(view->own_scopes.items);
        og_column_free(&view->marks);
        og_column_free(&view->code_examples);
        og_column_free(&view->summary_places);
        free(view->summaries.items);
        if (view->has_graph) {
            og_enter_igraph();
            igraph_destroy(&view->graph);
            og_leave_igraph();
        }
        og_view *base = view->base;
        free(view);
        view = base;
    }
}

og_stages og_stages_of(const og_view *view)
{
    og_stages stages = {0};
    for (const og_view *stage = view; stage->base; stage = stage->base)
        OG_PUSH(stages, stage);
    return stages;
}

og_ranges og_members_of(const og_view *view, uint32_t node)
{
    const og_stages stages = og_stages_of(view);
    og_ranges members = {0};
    for (uint32_t member = 0; member < og_node_count(&view->dag->forest); member++) {
        if (og_shown_as(&stages, member) != node)
            continue;
        if (members.count && OG_LAST(members).end == member)
            OG_LAST(members).end++;
        else
            OG_PUSH(members, (og_range){member, member + 1});
    }
    free(stages.items);
    return members;
}
