#include "view/implied_edges.h"

enum {
    NEEDS_NO_SPAWN = 1, /* the strand depends on a sibling */
    NEEDS_NO_JOIN = 2   /* a strand with the same join depends on it */
};

/* By strand: the target of its join; OG_NONE if it has none; or its own last node if it has
 * several. */
static uint32_t *find_joins(const og_view *view)
{
    uint32_t *joins = og_alloc_none(og_strand_count(view->forest));
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        uint32_t *own = &joins[og_strand_of(view->forest, edge.from)];
        if (edge.kind == OG_EDGE_JOIN)
            *own = *own == OG_NONE || *own == edge.to ? edge.to : edge.from;
    }
    return joins;
}

uint8_t *og_find_implied_edges(const og_view *view)
{
    const og_forest *forest = view->forest;
    if (!view->has_task_links)
        return NULL;
    uint8_t *implied = og_alloc(og_strand_count(forest), sizeof *implied);
    uint32_t *joins = find_joins(view);
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        const uint32_t before = og_strand_of(forest, edge.from);
        const uint32_t after = og_strand_of(forest, edge.to);
        if (edge.kind != OG_EDGE_DEPEND || !og_begins_strand(forest, edge.to))
            continue;
        if (og_origin_of(forest, before) == og_origin_of(forest, after))
            implied[after] |= NEEDS_NO_SPAWN;
        if (joins[before] == joins[after] && og_next_on_strand(forest, edge.from) == OG_NONE)
            implied[before] |= NEEDS_NO_JOIN;
    }
    free(joins);
    return implied;
}

bool og_is_implied(const og_view *view, const uint8_t *implied, const og_view_edge *edge)
{
    if (!implied || edge->is_critical)
        return false;
    if (edge->kind == OG_EDGE_SPAWN && edge->is_tree_edge)
        return implied[og_strand_of(view->forest, edge->to)] & NEEDS_NO_SPAWN;
    return edge->kind == OG_EDGE_JOIN &&
           implied[og_strand_of(view->forest, edge->from)] & NEEDS_NO_JOIN;
}
