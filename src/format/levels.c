#include "format/levels.h"

#include "format/node_link.h"

/* These keep the file small, whatever the trace. */
enum {
    OUTLINE_NODES = 24,
    DETAIL_NODES = 400,
    DETAIL_ROWS = 120, /* Graphviz needs minutes for the long edges of a deeper graph */
    MAX_CONSTRUCTS = 60
};

/* The least collapsed view that is small enough or, if none is, the smallest. */
static const og_graph *choose_detail(og_candidates *candidates)
{
    const og_graph *chosen = og_candidate(candidates, candidates->request.collapsing);
    if (chosen->nodes.count <= DETAIL_NODES || !og_may_collapse_more(candidates))
        return chosen;
    chosen = og_candidate(candidates, OG_COLLAPSE_LOOSELY);
    for (og_collapsing weaker = OG_COLLAPSE_ALL;
         weaker && chosen->nodes.count <= DETAIL_NODES &&
         og_candidate(candidates, weaker)->nodes.count <= DETAIL_NODES;
         weaker--)
        chosen = og_candidate(candidates, weaker);
    return chosen;
}

char *og_prepare_levels(og_levels *levels, const og_graph *graph, const og_view_request *request)
{
    char *mistake = og_candidates_init(&levels->candidates, graph, request);
    if (mistake)
        return mistake;
    if (request->max_nodes)
        return og_make_view(&levels->detail, graph, request);
    og_graph folded = {0};
    const og_graph *chosen = choose_detail(&levels->candidates);
    if (chosen->nodes.count > DETAIL_NODES) {
        folded = og_fold(chosen, (og_budget){DETAIL_NODES, .spares_critical_path = true});
        chosen = &folded;
    }
    levels->detail =
        og_fold(chosen, (og_budget){DETAIL_NODES, .max_room = {DETAIL_ROWS, DETAIL_NODES}});
    og_graph_free(&folded);
    return NULL;
}

void og_prepare_constructs(og_levels *levels, const og_graph *graph, const og_selection *selection)
{
    free(og_make_view(
        &levels->constructs, graph,
        &(og_view_request){*selection, OG_VIEW_CONSTRUCTS, .max_nodes = MAX_CONSTRUCTS}));
}

static void put_level(og_json *json, const char *name, const og_graph *view, og_look look,
                      const og_stats *stats)
{
    og_writer svg = {0};
    og_json_open(json, NULL, '{');
    og_json_text(json, "name", name);
    const size_t longest = json->max_text_length;
    json->max_text_length = 0;
    og_json_text(json, "svg",
                 og_write_picture(&svg, view, &look, "svg") == OG_DRAWN ? og_writer_text(&svg)
                                                                        : NULL);
    json->max_text_length = longest;
    og_put_nodes_and_links(json, view);
    og_json_open(json, "rows", '[');
    OG_EACH (node, view->nodes)
        og_json_number(json, NULL, og_row_of(stats, view, node));
    og_json_close(json, ']');
    og_json_close(json, '}');
    og_writer_finish(&svg);
}

void og_put_levels(og_json *json, og_levels *levels, const og_stats *stats, og_look look)
{
    look.has_no_tooltips = true;
    og_look turned = look;
    og_graph page = og_choose_page(&levels->candidates, &turned);
    og_graph outline =
        og_fold(&levels->detail, (og_budget){OUTLINE_NODES, .spares_critical_path = false});
    og_json_open(json, "levels", '[');
    put_level(json, "Outline", &outline, look, stats);
    put_level(json, "One page", &page, turned, stats);
    put_level(json, "Detail", &levels->detail, look, stats);
    put_level(json, "Constructs", &levels->constructs, look, stats);
    og_json_close(json, ']');
    og_graph_free(&outline);
    og_graph_free(&page);
}

void og_levels_free(og_levels *levels)
{
    og_candidates_free(&levels->candidates);
    og_graph_free(&levels->detail);
    og_graph_free(&levels->constructs);
}
