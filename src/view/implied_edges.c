#include "view/implied_edges.h"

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

og_implied_edges og_find_implied_edges(const og_view *view)
{
    const og_forest *forest = view->forest;
    if (!view->has_task_links)
        return (og_implied_edges){0};
    const og_implied_edges self = {forest, og_bitset_new(og_strand_count(forest)),
                                   og_bitset_new(og_strand_count(forest))};
    uint32_t *joins = find_joins(view);
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        const uint32_t before = og_strand_of(forest, edge.from);
        const uint32_t after = og_strand_of(forest, edge.to);
        if (edge.kind != OG_EDGE_DEPEND || !og_begins_strand(forest, edge.to))
            continue;
        if (og_origin_of(forest, before) == og_origin_of(forest, after))
            og_bitset_add(self.needs_no_spawn, after);
        if (joins[before] == joins[after] && og_next_on_strand(forest, edge.from) == OG_NONE)
            og_bitset_add(self.needs_no_join, before);
    }
    free(joins);
    return self;
}

bool og_is_implied(const og_implied_edges *implied, const og_view_edge *edge)
{
    if (!implied->forest || edge->is_critical)
        return false;
    if (edge->kind == OG_EDGE_SPAWN && edge->is_tree_edge)
        return og_bitset_has(implied->needs_no_spawn, og_strand_of(implied->forest, edge->to));
    return edge->kind == OG_EDGE_JOIN &&
           og_bitset_has(implied->needs_no_join, og_strand_of(implied->forest, edge->from));
}

void og_implied_edges_free(og_implied_edges *implied)
{
    free(implied->needs_no_spawn);
    free(implied->needs_no_join);
}
