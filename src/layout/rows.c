#include "layout/rows.h"

#include "view/topology.h"

static void put_below_source(void *data, const og_view_edge *edge)
{
    uint32_t *rows = data;
    rows[edge->to] = OG_MAX(rows[edge->to], rows[edge->from] + 1);
}

static int compare_sources(const void *left, const void *right)
{
    const og_view_edge *a = left;
    const og_view_edge *b = right;
    return OG_COMPARE(a->from, b->from);
}

/* A graph with cycles has no topological order, so only edges to higher node numbers count. */
static void follow_rising_edges(const og_view *view, uint32_t *rows)
{
    OG_ARRAY(og_view_edge) rising = {0};
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);)
        if (edge.from < edge.to)
            OG_PUSH(rising, edge);
    OG_SORT(rising, compare_sources);
    OG_EACH (edge, rising)
        put_below_source(rows, edge);
    free(rising.items);
}

uint32_t *og_rows_of(const og_view *view)
{
    uint32_t *rows = og_alloc(og_view_size(view), sizeof *rows);
    if (view->rule.may_have_cycles)
        follow_rising_edges(view, rows);
    else
        og_each_edge_in_order(view, put_below_source, rows);
    /* A node lies below the node that it hangs from, even if the view has no edge between them. */
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const uint32_t up = og_up_of(view->forest, node);
        if (up != OG_NONE)
            rows[node] = OG_MAX(rows[node], rows[up] + 1);
    }
    return rows;
}
