#include "view/request.h"

#include "view/fold/fold.h"
#include "view/partition.h"

enum {
    LONG_STRAND = 100 /* nodes */
};

const char *const og_view_kind_names[OG_VIEW_KIND_COUNT + 1] = {
    [OG_VIEW_GRAPH] = "graph",
    [OG_VIEW_TREE] = "tree",
    [OG_VIEW_CONSTRUCTS] = "constructs",
    [OG_VIEW_DEPENDENCES] = "dependences",
};
const char *const og_collapsing_names[OG_COLLAPSING_COUNT] = {"siblings", "all", "loose", "ranks",
                                                              "lines"};

void og_settle_request(og_view_request *request)
{
    if (request->fold && request->kind == OG_VIEW_CONSTRUCTS)
        request->kind = OG_VIEW_TREE;
}

og_candidates og_candidates_of(og_view *selected, const og_view_request *request)
{
    if (request->kind == OG_VIEW_TREE)
        return (og_candidates){*request, .base = og_creation_tree(selected)};
    if (request->kind == OG_VIEW_DEPENDENCES)
        return (og_candidates){*request, .base = og_dependence_graph(selected)};
    return (og_candidates){*request, .base = og_view_keep(selected)};
}

void og_candidates_free(og_candidates *candidates)
{
    og_view_free(candidates->base);
    for (og_collapsing collapsing = 0; collapsing < OG_COLLAPSING_COUNT; collapsing++)
        og_view_free(candidates->made[collapsing]);
    *candidates = (og_candidates){0};
}

/* Collapses the base. The contents of an opened node must not end up as one node again. */
static og_view *collapse(const og_candidates *self, og_collapsing collapsing)
{
    og_view *view = og_collapse(self->base, collapsing);
    if (!self->request.fold || og_view_size(view) > 1)
        return view;
    og_view_free(view);
    if (og_view_size(self->base) != og_strand_count(self->base->forest) ||
        (self->request.collapsing && !self->request.max_nodes))
        return og_view_keep(self->base);
    return og_split_evenly(self->base);
}

static og_view *candidate(og_candidates *self, og_collapsing collapsing)
{
    og_view **view = &self->made[collapsing];
    if (*view)
        return *view;
    *view = collapsing ? collapse(self, collapsing) : og_view_keep(self->base);
    if (self->request.depth) {
        og_view *folded = og_fold_at_depth(
            *view, self->request.depth, !self->request.selection.has_task && !self->request.fold);
        og_view_free(*view);
        *view = folded;
    }
    return *view;
}

og_view *og_candidate(og_candidates *candidates, og_collapsing collapsing)
{
    return og_view_keep(candidate(candidates, collapsing));
}

static bool is_small_enough(og_candidates *self, const og_fit *fit, og_collapsing collapsing)
{
    return og_view_size(candidate(self, collapsing)) <= fit->max_nodes;
}

static bool fits(og_candidates *self, const og_fit *fit, og_collapsing collapsing)
{
    return is_small_enough(self, fit, collapsing) &&
           (!fit->fits || fit->fits(fit->data, candidate(self, collapsing)));
}

/* Strands this long come from loops, so merging iterations is likely to be enough. */
static bool has_long_strands(const og_view *view)
{
    return og_view_size(view) / LONG_STRAND > og_strand_count(view->forest);
}

og_view *og_choose_collapsing(og_candidates *candidates, const og_fit *fit, bool *does_fit)
{
    og_collapsing chosen = candidates->request.collapsing;
    *does_fit = fits(candidates, fit, chosen);
    if (*does_fit || chosen)
        return og_view_keep(candidate(candidates, chosen));
    /* A weaker way never gives a smaller graph, so the search for the weakest one that is small
     * enough may start at either end. Each try takes long, so it starts at the likelier one. */
    chosen = fit->strongest;
    if (fit->weakest >= OG_COLLAPSE_ALL && has_long_strands(candidates->base) &&
        is_small_enough(candidates, fit, fit->weakest))
        chosen = fit->weakest;
    while (chosen > fit->weakest && is_small_enough(candidates, fit, chosen))
        chosen--;
    *does_fit = fits(candidates, fit, chosen);
    while (!*does_fit && chosen < fit->strongest)
        *does_fit = fits(candidates, fit, ++chosen);
    return og_view_keep(candidate(candidates, chosen));
}

/* Merging repeats loses less than folding does, so it is tried first. */
og_view *og_fit_budget(og_candidates *candidates, og_collapsing strongest, uint64_t max_nodes)
{
    const og_fit fit = {OG_COLLAPSE_SIBLINGS, strongest, .max_nodes = max_nodes};
    bool does_fit = false;
    og_view *view = og_choose_collapsing(candidates, &fit, &does_fit);
    if (!does_fit)
        og_fold_in_place(&view, (og_budget){max_nodes, .spares_critical_path = true});
    return view;
}

og_view *og_make_view(og_view *selected, const og_view_request *request)
{
    if (request->kind == OG_VIEW_CONSTRUCTS)
        return og_construct_graph(selected, request->max_nodes);
    og_candidates candidates = og_candidates_of(selected, request);
    og_view *view = og_fit_budget(&candidates, OG_COLLAPSE_ALL,
                                  request->max_nodes ? request->max_nodes : UINT64_MAX);
    og_candidates_free(&candidates);
    return view;
}
