/* Shows any node of the run in one step. Opening fold after fold would take thousands of them in a
 * long chain. */
#include "base/containers/bitset.h"
#include "explore/scene.h"
#include "graph/edges.h"
#include "view/fold/fold.h"
#include "view/partition.h"

#include <inttypes.h>

enum {
    USUAL_NODES = 40,
    MAX_NODES = 640,
    MAX_CLIMBS = 2,
    MAX_NODES_TO_CLIMB_FOR = 20000, /* beyond the parent */
    MAX_NODES_WITH_LINKS = 20000,   /* they go into igraph, which takes seconds for a million */
    STEPS_TO_EACH_SIDE = 2,
    MAX_LINKS_EACH_WAY = 6
};

static uint32_t strand_above(const og_forest *forest, uint32_t strand)
{
    const uint32_t origin = og_origin_of(forest, strand);
    return origin == OG_NONE ? OG_NONE : og_strand_of(forest, origin);
}

/* The strand at the root of the scene. */
static uint32_t choose_top(const og_forest *forest, uint32_t member)
{
    uint32_t *sizes = og_alloc(og_strand_count(forest), sizeof *sizes);
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        sizes[strand] += og_end_of(forest, strand) - og_head_of(forest, strand);
        if (strand_above(forest, strand) != OG_NONE)
            sizes[strand_above(forest, strand)] += sizes[strand];
    }
    uint32_t top = og_strand_of(forest, member);
    for (int climbs = 0; strand_above(forest, top) != OG_NONE; climbs++) {
        const uint32_t size = sizes[strand_above(forest, top)];
        if (climbs && size > (climbs < MAX_CLIMBS ? MAX_NODES_TO_CLIMB_FOR : USUAL_NODES))
            break;
        top = strand_above(forest, top);
    }
    free(sizes);
    return top;
}

/* The nodes on and below a strand, in order. */
static og_indices list_subtree(const og_forest *forest, uint32_t top)
{
    og_indices nodes = {0};
    og_bitset *is_inside = og_bitset_new(og_strand_count(forest));
    for (uint32_t strand = top; strand < og_strand_count(forest); strand++) {
        const uint32_t above = strand_above(forest, strand);
        if (strand != top && (above == OG_NONE || !og_bitset_has(is_inside, above)))
            continue;
        og_bitset_add(is_inside, strand);
        for (uint32_t node = og_head_of(forest, strand); node < og_end_of(forest, strand); node++)
            OG_PUSH(nodes, node);
    }
    free(is_inside);
    return nodes;
}

/* Keeps the `count` nodes that are nearest to `member`, which is one of them. */
static void keep_nearest(og_indices *nodes, uint32_t member, size_t count)
{
    const size_t place = OG_BINARY_SEARCH(i, 0, nodes->count, nodes->items[i] < member);
    const size_t first = OG_MIN(og_saturating_sub(place, count / 2), nodes->count - count);
    memmove(nodes->items, nodes->items + first, count * sizeof *nodes->items);
    nodes->count = count;
}

/* The wanted nodes may lie outside the subtree, as the far end of a message does. */
static og_view *select_part(og_view *whole, const og_indices *subtree, const og_indices *wanted)
{
    og_bitset *is_chosen = og_bitset_new(og_view_size(whole));
    OG_EACH (node, *subtree)
        og_bitset_add(is_chosen, *node);
    OG_EACH (node, *wanted)
        og_bitset_add(is_chosen, *node);
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS,
                              .supernode_of = og_column_of_none(og_view_size(whole))};
    for (uint32_t node = 0; node < og_view_size(whole); node++)
        if (og_bitset_has(is_chosen, node))
            og_set_index(&partition.supernode_of, node, partition.count++);
    free(is_chosen);
    return og_contract(whole, &partition);
}

/* Adds the far ends of the first few links into some nodes, and of those out of them. */
static void add_linked(og_indices *wanted, const og_dag *dag, og_range nodes)
{
    size_t sources = 0;
    size_t targets = 0;
    for (uint32_t from = 0; from + 1 < dag->links.first.count; from++) {
        og_edges out = og_links_from(dag, from);
        const bool leaves = from >= nodes.first && from < nodes.end;
        for (og_edge edge; og_next_edge(&out, &edge);) {
            const bool enters = edge.to >= nodes.first && edge.to < nodes.end;
            if (enters && !leaves && sources++ < MAX_LINKS_EACH_WAY)
                OG_PUSH(*wanted, from);
            if (leaves && !enters && targets++ < MAX_LINKS_EACH_WAY)
                OG_PUSH(*wanted, edge.to);
        }
    }
}

/* The DAG's nodes that must stay unfolded: the member, its neighbours, the nodes linked with it,
 * and its ancestors. */
static og_indices list_wanted(const og_dag *dag, uint32_t member, uint32_t top)
{
    const og_forest *forest = &dag->forest;
    og_range near = og_nodes_of(forest, og_strand_of(forest, member));
    near.first = OG_MAX(near.first, (uint32_t)og_saturating_sub(member, STEPS_TO_EACH_SIDE));
    near.end = OG_MIN(near.end, member + STEPS_TO_EACH_SIDE + 1);
    og_indices wanted = {0};
    for (uint32_t node = near.first; node < near.end; node++)
        OG_PUSH(wanted, node);
    for (uint32_t strand = og_strand_of(forest, member); strand != top;
         strand = strand_above(forest, strand))
        OG_PUSH(wanted, og_origin_of(forest, strand));
    add_linked(&wanted, dag, near);
    return wanted;
}

/* Folding can keep the critical path unfolded. So the wanted nodes are marked as critical while it
 * runs. */
static og_view *fold_sparing(og_view *part, const og_indices *wanted, uint32_t max_nodes)
{
    const og_column true_marks = part->marks;
    part->marks = (og_column){0};
    for (uint32_t node = 0; node < og_view_size(part); node++)
        og_append(&part->marks, og_get(&true_marks, node) & OG_COUNTS_TASK);
    OG_EACH (member, *wanted) {
        const uint32_t node = og_get_index(&part->node_of, *member);
        og_set(&part->marks, node, og_get(&part->marks, node) | OG_IS_CRITICAL);
    }
    og_view *view = og_fold(part, (og_budget){max_nodes, .spares_critical_path = true});
    og_column_free(&part->marks);
    part->marks = true_marks;

    og_column_free(&view->marks);
    view->marks = og_column_of(og_view_size(view), 0);
    for (uint32_t node = 0; node < og_view_size(part); node++) {
        const uint32_t supernode = og_get_index(&view->node_of, node);
        og_set(&view->marks, supernode, og_get(&view->marks, supernode) | og_marks_of(part, node));
    }
    return view;
}

static og_view *fold_around(og_view *part, uint32_t member, const og_indices *wanted)
{
    for (uint32_t nodes = USUAL_NODES;; nodes *= 2) {
        og_view *view = fold_sparing(part, wanted, nodes);
        if (nodes >= MAX_NODES || !og_is_openable(view, og_node_holding(view, member)))
            return view;
        og_view_free(view);
    }
}

static char *title_around(const og_view *whole, uint32_t member)
{
    const og_dag *dag = whole->dag;
    const og_task task = og_task_at(dag, og_get_index(&dag->forest.task, member));
    og_writer title = {0};
    og_put(&title, "Around ");
    if (!og_node_kinds[og_kind_of(&dag->forest, member)].begins_task) {
        char *label = og_title_of(whole, member);
        og_put_format(&title, "%s in ", label);
        free(label);
    }
    og_put_format(&title, "task %" PRIu64, task.id);
    if (dag->processes.count > 1) {
        og_put(&title, " of ");
        og_put_process(&title, task.process, dag->processes.items[task.process].rank);
    }
    return og_take_text(&title);
}

og_scene *og_scene_around(uint32_t member, og_view *whole)
{
    const uint32_t top = choose_top(whole->forest, member);
    const og_indices wanted = list_wanted(whole->dag, member, top);
    og_indices subtree = list_subtree(whole->forest, top);
    const size_t size = subtree.count;
    if (whole->has_links && size > MAX_NODES_WITH_LINKS)
        keep_nearest(&subtree, member, MAX_NODES_WITH_LINKS);
    og_view *part = select_part(whole, &subtree, &wanted);
    const og_picture picture = {.view = fold_around(part, member, &wanted)};
    og_scene *scene = og_scene_new(title_around(whole, member), picture, false);
    scene->focus = og_node_holding(picture.view, member);
    scene->is_part = og_view_size(part) < og_view_size(whole);
    scene->nodes_left_out = (uint32_t)(size - subtree.count);
    OG_FREE(subtree.items, wanted.items);
    og_view_free(part);
    return scene;
}
