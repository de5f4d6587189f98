#include "view/hierarchy.h"

#include "base/containers/counting_sort.h"
#include "view/topology.h"

typedef struct {
    const og_forest *forest;
    uint32_t *levels;
} leveller;

static void follow_link(void *data, const og_edge *edge)
{
    const leveller *self = data;
    if (edge->kind != OG_EDGE_DEPEND || !og_begins_strand(self->forest, edge->to))
        return;
    const uint32_t before = og_strand_of(self->forest, edge->from);
    const uint32_t after = og_strand_of(self->forest, edge->to);
    if (og_origin_of(self->forest, before) == og_origin_of(self->forest, after))
        self->levels[after] = OG_MAX(self->levels[after], self->levels[before] + 1);
}

static og_hierarchy hierarchy_with_levels(const og_view *view)
{
    const uint32_t count = og_strand_count(view->forest);
    leveller self = {view->forest, og_alloc(count, sizeof(uint32_t))};
    og_each_edge_in_order(view, follow_link, &self);
    uint32_t max = 0;
    for (uint32_t strand = 0; strand < count; strand++)
        max = OG_MAX(max, self.levels[strand]);
    const og_counting_sort by_level = og_counting_sort_new(max + (size_t)1);
    for (uint32_t strand = 0; strand < count; strand++)
        og_count_key(&by_level, self.levels[strand]);
    uint32_t *sorted = og_alloc(og_start_placing(&by_level), sizeof *sorted);
    for (uint32_t strand = 0; strand < count; strand++)
        sorted[og_place_key(&by_level, self.levels[strand])] = strand;
    const og_hierarchy tree = {view->forest, og_pack_indices(self.levels, count),
                               og_children_of(view->forest, sorted), false};
    free(by_level.first);
    free(sorted);
    return tree;
}

og_hierarchy og_hierarchy_of(const og_view *view)
{
    if (view->has_task_links)
        return hierarchy_with_levels(view);
    og_hierarchy tree = {view->forest, og_column_of(og_strand_count(view->forest), 0),
                         view->dag->children, .borrows_children = !view->base};
    if (view->base)
        tree.children = og_children_of(view->forest, NULL);
    return tree;
}

void og_hierarchy_free(og_hierarchy *tree)
{
    og_column_free(&tree->levels);
    if (!tree->borrows_children)
        og_children_free(&tree->children);
}
