/* Puts the links into the DAG, and sorts its nodes. */
#include "base/containers/counting_sort.h"
#include "base/threads.h"
#include "graph/builder.h"
#include "graph/edges.h"
#include "graph/shard/ghosts.h"

OG_COMPARATOR(compare_targets, og_link, OG_DESCENDING(is_to_point), OG_ASCENDING(to))

OG_COMPARATOR(compare_links, og_link, compare_targets(a, b), OG_ASCENDING(kind))

/* Leaves all links with the builder, ordered by source and target, and each only once. An implicit
 * task has no single first or last node, so a link to it is dropped. */
static void sort_links(og_builder *builder)
{
    const uint32_t nodes = og_node_count(&builder->dag->forest);
    const og_counting_sort by_source = og_counting_sort_new(nodes);
    OG_EACH_LINK (link, builder) {
        const uint32_t source = og_source_of(builder, link);
        if (source != OG_NONE)
            og_count_key(&by_source, source);
    }
    og_link *sorted = og_alloc(og_start_placing(&by_source), sizeof *sorted);
    OG_EACH_LINK (link, builder) {
        const uint32_t source = og_source_of(builder, link);
        if (source != OG_NONE)
            sorted[og_place_key(&by_source, source)] = *link;
    }
    size_t kept = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        og_link *own = sorted + by_source.first[node];
        const size_t count = by_source.first[node + 1] - by_source.first[node];
        if (count > 1)
            og_sort(own, count, sizeof *own, compare_links);
        for (size_t i = 0; i < count; i++)
            if ((i == 0 || compare_targets(&own[i - 1], &own[i]) != 0) &&
                og_target_of(builder, &own[i]) != OG_NONE)
                sorted[kept++] = own[i];
    }
    free(builder->links.items);
    builder->links.items = sorted;
    builder->links.count = builder->links.capacity = kept;
    free(by_source.first);
}

/* Where a ghost has no link, the links of its twin are dropped too. */
static void drop_half_links(og_builder *builder)
{
    const og_model *model = builder->model;
    const og_dag *dag = builder->dag;
    const uint32_t first = dag->shard.first_ghost;
    if (!og_is_shard(dag))
        return;
    uint64_t *has_link = og_alloc(model->ghosts.nodes.count, sizeof *has_link);
    OG_EACH (link, builder->links) {
        const uint32_t end = OG_MAX(og_source_of(builder, link), og_target_of(builder, link));
        if (end != OG_NONE && end >= first)
            has_link[end - first] = true;
    }
    og_swap_with_twins(dag, has_link);
    size_t kept = 0;
    OG_EACH (link, builder->links) {
        const uint32_t end = OG_MAX(og_source_of(builder, link), og_target_of(builder, link));
        if (end < first || (end != OG_NONE && has_link[end - first]))
            builder->links.items[kept++] = *link;
    }
    builder->links.count = kept;
    free(has_link);
}

static void keep_links(const og_builder *builder)
{
    og_links *links = &builder->dag->links;
    og_column_free(&links->first);
    og_column_free(&links->target);
    og_column_free(&links->kind);
    og_column_free(&links->variable);
    OG_EACH (link, builder->links) {
        for (const uint32_t source = og_source_of(builder, link); links->first.count <= source;)
            og_append(&links->first, links->target.count);
        og_append_index(&links->target, og_target_of(builder, link));
        og_add_sparse(&links->variable, links->kind.count, link->variable);
        og_append(&links->kind, link->kind);
        builder->dag->has_messages |= og_edge_kinds[link->kind].is_of_mpi;
        builder->dag->has_wakes |= link->kind == OG_EDGE_WAKE;
    }
    while (links->target.count && links->first.count <= og_node_count(&builder->dag->forest))
        og_append(&links->first, links->target.count);
}

/* A node that has lost all its successors is given an edge to the end of its initial task. */
static void tie_if_loose(og_dag *dag, uint32_t node)
{
    const og_forest *forest = &dag->forest;
    if (node == OG_NONE || og_origin_of(forest, og_strand_of(forest, node)) == OG_NONE)
        return;
    og_edges out = og_edges_from(dag, node);
    if (og_next_edge(&out, &(og_edge){0}))
        return;
    uint32_t root = og_strand_of(forest, node);
    while (og_origin_of(forest, root) != OG_NONE)
        root = og_strand_of(forest, og_origin_of(forest, root));
    og_set_index(&dag->exit, og_strand_of(forest, node), og_end_of(forest, root) - 1);
}

static void tie_loose_ends(const og_builder *builder)
{
    const og_model *model = builder->model;
    OG_EACH (join_point, model->join_points)
        tie_if_loose(builder->dag, og_node_of_point(builder, join_point->point));
    for (uint32_t task = 0; task < model->tasks.count && model->has_call_links; task++)
        if (model->tasks.items[task].is_joined)
            tie_if_loose(builder->dag, builder->last_nodes[task]);
}

/* Job 0 is the calling thread's, so it may talk to other shards. */
static void list_links_or_children(void *data, size_t job)
{
    og_builder *builder = data;
    if (job == 0) {
        sort_links(builder);
        drop_half_links(builder);
        keep_links(builder);
    } else {
        builder->dag->children = og_children_of(&builder->dag->forest, NULL);
    }
}

void og_link_and_sort(og_builder *builder, og_diagnosis *diagnosis)
{
    og_dag *dag = builder->dag;
    if (!builder->point_nodes) {
        dag->children = og_children_of(&dag->forest, NULL);
        og_list_depth_first(dag);
        return;
    }
    og_parallel_for(2, 2, list_links_or_children, builder);
    dag->has_messages = og_run_any(dag, dag->has_messages);
    dag->has_wakes = og_run_any(dag, dag->has_wakes);
    tie_loose_ends(builder);
    /* Only links can close a cycle, so this comes to an end. */
    for (bool is_first = true; !og_sort_nodes(dag); is_first = false) {
        if (!og_cut_cycles(builder, is_first, diagnosis))
            return;
        drop_half_links(builder);
        keep_links(builder);
        tie_loose_ends(builder);
    }
}
