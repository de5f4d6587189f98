/* Applies what a request asks for, in order: select, collapse, fold by depth, fold by size. */
#include "view/partition.h"

static og_graph borrow(const og_graph *graph)
{
    og_graph view = *graph;
    view.borrows = OG_BORROWS_ALL;
    return view;
}

static void replace(og_graph *view, og_graph next)
{
    og_graph_free(view);
    *view = next;
}

static og_graph reduce(const og_graph *base, const og_view_request *request,
                       og_collapsing collapsing)
{
    og_graph view = collapsing ? og_collapse(base, collapsing) : borrow(base);
    if (request->depth)
        replace(&view, og_fold_at_depth(&view, request->depth, !request->selection.has_task));
    return view;
}

/* Merging repeats loses less than folding does, so it is tried first. */
static og_graph collapse_to_fit(const og_graph *base, const og_view_request *request)
{
    og_graph view = reduce(base, request, request->collapsing);
    if (!request->max_nodes || view.nodes.count <= request->max_nodes || request->collapsing)
        return view;
    og_graph_free(&view);
    /* The stronger way first, since for most large graphs the weaker then need not be tried. */
    view = reduce(base, request, OG_COLLAPSE_ALL);
    if (view.nodes.count > request->max_nodes)
        return view;
    og_graph weaker = reduce(base, request, OG_COLLAPSE_SIBLINGS);
    const bool is_enough = weaker.nodes.count <= request->max_nodes;
    og_graph_free(is_enough ? &view : &weaker);
    return is_enough ? weaker : view;
}

static og_graph fit(const og_graph *base, const og_view_request *request)
{
    og_graph view = collapse_to_fit(base, request);
    if (request->max_nodes && view.nodes.count > request->max_nodes)
        replace(&view,
                og_fold(&view, (og_budget){request->max_nodes, .spares_critical_path = true}));
    return view;
}

char *og_make_view(og_graph *view, const og_graph *graph, const og_view_request *request)
{
    const og_selection *selection = &request->selection;
    og_graph base = borrow(graph);
    if (selection->has_task || selection->has_process || selection->phase) {
        char *message = og_select(&base, graph, selection);
        if (message)
            return message;
    }
    if (request->kind == OG_VIEW_TREE)
        replace(&base, og_creation_tree(&base));
    *view = request->kind == OG_VIEW_CONSTRUCTS ? og_construct_graph(&base, request->max_nodes)
                                                : fit(&base, request);
    if (view->borrows == OG_BORROWS_ALL)
        *view = base;
    else
        og_graph_free(&base);
    return NULL;
}
