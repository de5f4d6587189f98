#include "graph/forest.h"

#include "base/containers/counting_sort.h"

_Static_assert((int)OG_NODE_KIND_COUNT <= (int)OG_KIND_LIMIT, "the flags have room for the kind");

uint32_t og_forest_add(og_forest *forest, const og_node *node)
{
    const uint32_t index = og_node_count(forest);
    if (node->begins_strand) {
        og_append_index(&forest->head, index);
        og_append_index(&forest->origin, node->up);
    }
    og_append(&forest->flags, node->kind + node->begins_strand * OG_BEGINS_STRAND +
                                  node->waits_for_descendants * OG_WAITS_FOR_DESCENDANTS +
                                  node->is_incomplete * OG_IS_INCOMPLETE +
                                  node->has_stopped * OG_HAS_STOPPED);
    og_append_index(&forest->task, node->task);
    og_append_index(&forest->site, node->site);
    og_append_index(&forest->scope, node->scope);
    og_append_index(&forest->threads, node->threads);
    og_append(&forest->work_ns, node->work_ns);
    og_append(&forest->longest_ns, node->longest_ns);
    og_append_index(&forest->strand, og_strand_count(forest) - 1);
    return index;
}

og_children og_children_of(const og_forest *forest, const uint32_t *strands)
{
    const uint32_t top = og_node_count(forest);
    const uint32_t count = og_strand_count(forest);
    const og_counting_sort by_origin = og_counting_sort_new(top + (size_t)1);
    for (uint32_t strand = 0; strand < count; strand++)
        og_count_key(&by_origin, OG_MIN(og_origin_of(forest, strand), top));
    uint32_t *heads = og_resize(NULL, og_start_placing(&by_origin), sizeof *heads);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t strand = strands ? strands[i] : i;
        const uint32_t origin = OG_MIN(og_origin_of(forest, strand), top);
        heads[og_place_key(&by_origin, origin)] = og_head_of(forest, strand);
    }
    return (og_children){og_pack_indices(by_origin.first, top + (size_t)2),
                         og_pack_indices(heads, count)};
}

#define COLUMNS_OF(forest)                                                                         \
    {                                                                                              \
        &(forest)->flags, &(forest)->task, &(forest)->site, &(forest)->scope, &(forest)->threads,  \
            &(forest)->work_ns, &(forest)->longest_ns, &(forest)->strand, &(forest)->head,         \
            &(forest)->origin, &(forest)->mpi_ns, &(forest)->lock_wait_ns, &(forest)->device_ns    \
    }

size_t og_forest_bytes(const og_forest *forest)
{
    const og_column *const columns[] = COLUMNS_OF(forest);
    size_t bytes = 0;
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        bytes += og_column_bytes(columns[i]);
    return bytes;
}

void og_forest_free(og_forest *forest)
{
    og_column *const columns[] = COLUMNS_OF(forest);
    for (size_t i = 0; i < OG_COUNT(columns); i++)
        og_column_free(columns[i]);
}

void og_children_free(og_children *children)
{
    og_column_free(&children->first);
    og_column_free(&children->heads);
}
