#include "layout/cost.h"

#include "base/text.h"
#include "view/fold/fold.h"
#include "view/partition.h"
#include "view/topology.h"

/* A graph of so few nodes is laid out quickly, whatever its edges. */
enum {
    MIN_NODES = 12
};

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

uint64_t og_layout_cost(og_view *view)
{
    og_store_edges(view);
    uint32_t *rows = og_rows_of(view);
    uint64_t length = 0;
    og_view_edges in = og_all_edges(view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        const uint32_t top = OG_MIN(rows[edge.from], rows[edge.to]);
        const uint32_t bottom = OG_MAX(rows[edge.from], rows[edge.to]);
        length += OG_MAX(bottom - top, 1U);
    }
    free(rows);
    /* The labels of edges get rows of their own. */
    return view->is_of_constructs ? 2 * length : length;
}

uint64_t og_max_layout_cost(const og_view_request *request, const og_dot_writer *dot_writer)
{
    if (!request->max_nodes)
        return OG_DEFAULT_LAYOUT_COST;
    return dot_writer->seconds ? UINT64_MAX : OG_HIGH_LAYOUT_COST;
}

static og_view *reduce(og_view *view, og_view *selected, uint32_t nodes)
{
    if (view->is_of_constructs)
        return og_construct_graph(selected, nodes);
    /* Sparing the critical path would make the graph deep, and so its edges long. */
    return og_fold(view, (og_budget){.max_nodes = nodes});
}

void og_limit_layout_cost(og_picture *picture, og_view *selected, uint64_t limit)
{
    og_view *wanted = picture->view;
    picture->view = og_view_keep(wanted);
    uint32_t nodes = og_view_size(wanted);
    while (nodes > MIN_NODES && og_layout_cost(picture->view) > limit) {
        /* The cost is at least one for each node, so more nodes than `limit` cannot fit. */
        nodes = (uint32_t)OG_MIN(nodes - nodes / 5, limit);
        og_view_free(picture->view);
        picture->view = reduce(wanted, selected, nodes);
        picture->is_reduced = true;
    }
    og_view_free(wanted);
    og_store_edges(picture->view);
}

char *og_describe_reduction(const char *subject, const og_picture *picture, bool obeys_options)
{
    const char *remedy = obeys_options ? "; --max-nodes with --layout-timeout lifts the limit" : "";
    return og_format("%s is folded to %s nodes, as the edges of more would take long to lay out%s",
                     subject, og_grouped(og_view_size(picture->view)).text, remedy);
}
