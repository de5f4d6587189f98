#include "view/fold/surroundings.h"

#include "base/containers/bitset.h"
#include "graph/edges.h"
#include "view/fold/fold.h"
#include "view/fold/fold_names.h"
#include "view/labels.h"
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

/* The strand at the root of the view. */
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

/* The DAG's selected nodes on and below a strand, in order. */
static og_indices list_subtree(const og_forest *forest, const og_view_chain *selected, uint32_t top)
{
    og_indices nodes = {0};
    og_bitset *is_inside = og_bitset_new(og_strand_count(forest));
    for (uint32_t strand = top; strand < og_strand_count(forest); strand++) {
        const uint32_t above = strand_above(forest, strand);
        if (strand != top && (above == OG_NONE || !og_bitset_has(is_inside, above)))
            continue;
        og_bitset_add(is_inside, strand);
        for (uint32_t node = og_head_of(forest, strand); node < og_end_of(forest, strand); node++)
            if (og_node_in_view(selected, node) != OG_NONE)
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
static og_view *select_part(og_view *selected, const og_view_chain *chain,
                            const og_indices *subtree, const og_indices *wanted)
{
    og_bitset *is_chosen = og_bitset_new(og_view_size(selected));
    OG_EACH (member, *subtree)
        og_bitset_add(is_chosen, og_node_in_view(chain, *member));
    OG_EACH (member, *wanted)
        if (og_node_in_view(chain, *member) != OG_NONE)
            og_bitset_add(is_chosen, og_node_in_view(chain, *member));
    og_partition partition = {.merge_kind = OG_MERGE_REPEATS,
                              .supernode_of = og_column_of_none(og_view_size(selected))};
    for (uint32_t node = 0; node < og_view_size(selected); node++)
        if (og_bitset_has(is_chosen, node))
            og_set_index(&partition.supernode_of, node, partition.count++);
    free(is_chosen);
    return og_contract(selected, &partition);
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
        const uint32_t node = og_node_holding(part, *member);
        if (node != OG_NONE)
            og_set(&part->marks, node, og_get(&part->marks, node) | OG_IS_CRITICAL);
    }
    og_view *view = og_fold(
        part, (og_budget){max_nodes, .spares_critical_path = true, .opens_critical_regions = true});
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
        const og_view_node shown = og_view_node_at(view, og_node_holding(view, member));
        if (nodes >= MAX_NODES || !og_can_be_opened(&shown))
            return view;
        og_view_free(view);
    }
}

og_surroundings og_surroundings_of(og_view *selected, uint32_t member, og_view_kind kind)
{
    const og_dag *dag = selected->dag;
    const uint32_t top = choose_top(&dag->forest, member);
    const og_indices wanted = list_wanted(dag, member, top);
    const og_view_chain chain = og_view_chain_of(selected);
    og_indices subtree = list_subtree(&dag->forest, &chain, top);
    const size_t size = subtree.count;
    if (selected->has_links && size > MAX_NODES_WITH_LINKS)
        keep_nearest(&subtree, member, MAX_NODES_WITH_LINKS);
    og_view *part = select_part(selected, &chain, &subtree, &wanted);
    og_candidates of_kind = og_candidates_of(part, &(og_view_request){.kind = kind});
    og_view *base = og_node_holding(of_kind.base, member) == OG_NONE ? part : of_kind.base;
    const og_surroundings found = {fold_around(base, member, &wanted),
                                   (uint32_t)(size - subtree.count)};
    free(found.view->recipe);
    found.view->recipe = og_copy(og_text_or(selected->recipe, ""));
    og_note_operation(found.view, OG_OP_AROUND, (uint64_t)member * OG_VIEW_KIND_COUNT + kind);
    og_candidates_free(&of_kind);
    OG_FREE(subtree.items, wanted.items, chain.items);
    og_view_free(part);
    return found;
}

char *og_name_of_member(const og_view *view, uint32_t member)
{
    while (view->base)
        view = view->base;
    const og_dag *dag = view->dag;
    const og_task task = og_task_at(dag, og_get_index(&dag->forest.task, member));
    og_writer name = {0};
    if (!og_node_kinds[og_kind_of(&dag->forest, member)].begins_task) {
        char *label = og_title_of(view, member);
        og_put_format(&name, "%s in ", label);
        free(label);
    }
    og_put_format(&name, "task %" PRIu64, task.id);
    if (dag->processes.count > 1) {
        og_put(&name, " of ");
        og_put_process(&name, task.process, dag->processes.items[task.process].rank);
    }
    return og_take_text(&name);
}

char *og_title_around(const og_view *view, uint32_t member)
{
    char *name = og_name_of_member(view, member);
    char *title = og_format("Around %s", name);
    free(name);
    return title;
}
