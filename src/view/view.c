#include "view/view.h"

static bool has_task_links(const og_dag *dag)
{
    for (size_t link = 0; link < dag->links.kind.count; link++)
        if (!og_edge_kinds[og_get(&dag->links.kind, link)].is_between_peers)
            return true;
    return false;
}

og_view *og_whole_view(const og_dag *dag, const og_critical_paths *paths)
{
    og_view *view = og_alloc(1, sizeof *view);
    *view = (og_view){1,
                      dag,
                      paths,
                      .forest = &dag->forest,
                      .frames = &view->own_frames,
                      .is_subgraph = true,
                      .has_links = dag->links.first.count,
                      .has_task_links = has_task_links(dag)};
    OG_EACH (scope, dag->scopes)
        OG_PUSH(view->own_frames, (og_frame){scope->parent, scope->phase, scope->process,
                                             .times = 1, .kind = scope->kind});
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
                   og_column_bytes(&view->preempted_ns) + og_column_bytes(&view->code_examples) +
                   og_column_bytes(&view->summary_index) +
                   view->summaries.count * sizeof *view->summaries.items +
                   view->own_frames.count * sizeof *view->own_frames.items;
    if (view->function_times)
        bytes += view->function_times->count * sizeof(og_function_time);
    return bytes + view->edges.count * sizeof *view->edges.items;
}

static void free_nodes(og_view *view)
{
    og_forest_free(&view->own_forest);
    og_column_free(&view->rule.first_members);
    og_column_free(&view->marks);
    og_column_free(&view->preempted_ns);
    og_column_free(&view->code_examples);
    og_column_free(&view->summary_index);
    free(view->summaries.items);
    view->summaries.items = NULL;
}

void og_trim_bases(og_view *view, const og_view *kept)
{
    for (; view != kept; view = view->base)
        if (!view->stores_edges)
            free_nodes(view);
}

void og_view_free(og_view *view)
{
    while (view && --view->references == 0) {
        free_nodes(view);
        og_column_free(&view->node_of);
        og_view *base = view->base;
        if (view->function_times)
            OG_FREE(view->function_times->items, view->function_times);
        OG_FREE(view->recipe, view->own_frames.items, view->edges.items, view);
        view = base;
    }
}

og_view_chain og_view_chain_of(const og_view *view)
{
    og_view_chain views = {0};
    for (const og_view *each = view; each->base; each = each->base)
        OG_PUSH(views, each);
    return views;
}

uint32_t og_node_holding(const og_view *view, uint32_t member)
{
    const og_view_chain chain = og_view_chain_of(view);
    const uint32_t node = og_node_in_view(&chain, member);
    free(chain.items);
    return node;
}

og_ranges og_members_of(const og_view *view, uint32_t node)
{
    const og_view_chain views = og_view_chain_of(view);
    og_ranges members = {0};
    for (uint32_t member = 0; member < og_node_count(&view->dag->forest); member++) {
        if (og_node_in_view(&views, member) != node)
            continue;
        if (members.count && OG_LAST(members).end == member)
            OG_LAST(members).end++;
        else
            OG_PUSH(members, (og_range){member, member + 1});
    }
    free(views.items);
    return members;
}
