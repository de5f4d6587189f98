#include "layout/rows.h"

#include "view/topology.h"

static void put_below_source(void *data, const og_edge *edge)
{
    uint32_t *rows = data;
    rows[edge->to] = OG_MAX(rows[edge->to], rows[edge->from] + 1);
}

uint32_t *og_rows_of(const og_view *view)
{
    uint32_t *rows = og_alloc(og_view_size(view), sizeof *rows);
    og_each_edge_in_order(view, put_below_source, rows);
    /* A node lies below the node that it hangs from, even if the view has no edge between them. */
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const uint32_t up = og_up_of(view->forest, node);
        if (up != OG_NONE)
            rows[node] = OG_MAX(rows[node], rows[up] + 1);
    }
    return rows;
}
