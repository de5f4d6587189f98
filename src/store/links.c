/* Puts the links into the store, sorts its nodes, and takes out the links that keep it from that.
 */
#include "base/bitset.h"
#include "base/counting_sort.h"
#include "base/igraph_calls.h"
#include "base/threads.h"
#include "paradigm/matching.h"
#include "store/builder.h"
#include "store/edges.h"

#include <inttypes.h>

enum {
    NODES_BETWEEN_PAUSES = 512
};

static uint32_t source_of(const og_builder *builder, const og_link *link)
{
    if (link->is_from_point)
        return builder->point_nodes[link->from];
    return builder->last_nodes[link->from];
}

static uint32_t target_of(const og_builder *builder, const og_link *link)
{
    if (link->is_to_point)
        return builder->point_nodes[link->to];
    return builder->first_nodes[link->to];
}

/* A team's member has no one first or last node. */
static bool has_both_ends(const og_builder *builder, const og_link *link)
{
    return source_of(builder, link) != OG_NONE && target_of(builder, link) != OG_NONE;
}

static int compare_targets(const void *left, const void *right)
{
    const og_link *a = left;
    const og_link *b = right;
    if (a->is_to_point != b->is_to_point)
        return OG_COMPARE(b->is_to_point, a->is_to_point);
    return OG_COMPARE(a->to, b->to);
}

static int compare_links(const void *left, const void *right)
{
    const int order = compare_targets(left, right);
    if (order)
        return order;
    return OG_COMPARE(((const og_link *)left)->kind, ((const og_link *)right)->kind);
}

/* Orders the draft's links by source and target, and keeps one of each. */
static void sort_links(const og_builder *builder, og_draft *draft)
{
    const uint32_t nodes = og_node_count(&builder->store->forest);
    const og_counting_sort by_source = og_counting_sort_new(nodes);
    OG_EACH (link, draft->links)
        if (has_both_ends(builder, link))
            og_count_key(&by_source, source_of(builder, link));
    og_link *sorted = og_alloc(og_start_placing(&by_source), sizeof *sorted);
    OG_EACH (link, draft->links)
        if (has_both_ends(builder, link))
            sorted[og_place_key(&by_source, source_of(builder, link))] = *link;
    draft->links.count = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        og_link *own = sorted + by_source.first[node];
        const size_t count = by_source.first[node + 1] - by_source.first[node];
        if (count > 1)
            og_sort(own, count, sizeof *own, compare_links);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || compare_targets(&own[i - 1], &own[i]) != 0)
                OG_PUSH(draft->links, own[i]);
    }
    free(sorted);
    free(by_source.first);
}

static void store_links(const og_builder *builder, const og_draft *draft)
{
    og_links *links = &builder->store->links;
    og_column_free(&links->first);
    og_column_free(&links->target);
    og_column_free(&links->kind);
    og_column_free(&links->variable);
    OG_EACH (link, draft->links) {
        while (links->first.count <= source_of(builder, link))
            og_append(&links->first, links->target.count);
        og_append_index(&links->target, target_of(builder, link));
        og_add_sparse(&links->variable, links->kind.count, link->variable);
        og_append(&links->kind, link->kind);
        builder->store->has_messages |= og_edge_kinds[link->kind].is_of_mpi;
    }
    while (links->target.count && links->first.count <= og_node_count(&builder->store->forest))
        og_append(&links->first, links->target.count);
}

static void reverse(uint32_t *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const uint32_t swapped = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = swapped;
    }
}

/* Ranks hold each other back, so a pass would hop through all of them at every step. It stays in
 * the cache if each has to pause now and then. */
static OG_INLINE void take_node(og_store *store, uint32_t *waiting, og_indices *ready,
                                og_indices *later)
{
    const uint32_t node = ready->items[--ready->count];
    const size_t first_new = ready->count;
    og_append_index(&store->order, node);
    og_edges out = og_edges_from(store, node);
    for (og_edge edge; og_next_edge(&out, &edge);) {
        if (--waiting[edge.to])
            continue;
        if (store->has_messages && edge.to % NODES_BETWEEN_PAUSES == 0)
            OG_PUSH(*later, edge.to);
        else
            OG_PUSH(*ready, edge.to);
    }
    reverse(ready->items + first_new, ready->count - first_new);
}

/* Kahn's algorithm with a stack, which keeps later passes close to the order of the nodes in
 * memory. igraph would need a copy of ten times the store's size. False if there is a cycle. */
static bool sort_nodes(og_store *store)
{
    const uint32_t count = og_node_count(&store->forest);
    uint32_t *waiting = og_count_in_degrees(store);
    og_column_free(&store->order);
    og_indices ready = {0};
    og_indices later = {0};
    for (uint32_t node = 0; node < count; node++)
        if (!waiting[node])
            OG_PUSH(later, node);
    while (later.count) {
        while (later.count)
            OG_PUSH(ready, later.items[--later.count]);
        while (ready.count)
            take_node(store, waiting, &ready, &later);
    }
    free(ready.items);
    free(later.items);
    free(waiting);
    return store->order.count == count;
}

/* Between og_enter_igraph and og_leave_igraph. */
static void find_strong_components(const og_store *store, igraph_vector_int_t *components)
{
    igraph_vector_int_t ends;
    og_check_igraph(igraph_vector_int_init(&ends, 0));
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++) {
        og_edges out = og_edges_from(store, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            og_check_igraph(igraph_vector_int_push_back(&ends, edge.from));
            og_check_igraph(igraph_vector_int_push_back(&ends, edge.to));
        }
    }
    igraph_t graph;
    og_check_igraph(igraph_create(&graph, &ends, og_node_count(&store->forest), IGRAPH_DIRECTED));
    igraph_vector_int_destroy(&ends);
    og_check_igraph(igraph_vector_int_init(components, 0));
    og_check_igraph(igraph_connected_components(&graph, components, NULL, NULL, IGRAPH_STRONG));
    igraph_destroy(&graph);
}

static bool is_of_device(const og_draft *draft, const og_link *link)
{
    return !link->is_from_point && draft->tasks.items[link->from].type == OG_TASK_DEVICE;
}

/* Whether the run itself shows that the successor did not wait, or the link is only a match. */
static bool is_contradicted(const og_draft *draft, const og_link *link)
{
    og_action first;
    if (og_edge_kinds[link->kind].is_of_mpi || is_of_device(draft, link))
        return true;
    return !link->is_from_point && !link->is_to_point &&
           og_first_action(&draft->history, draft->tasks.items[link->to].actions, &first) &&
           first.time < og_get(&draft->end_times, link->from);
}

/* Marks the node's task, counts it if it was whole, and returns its id. */
static uint64_t break_task_of(const og_store *store, uint32_t node, og_bitset *broken,
                              og_diagnosis *diagnosis)
{
    const og_node own = og_node_at(&store->forest, node);
    if (!own.is_incomplete && !og_bitset_has(broken, own.task) &&
        og_type_of(store, own.task) == OG_TASK_EXPLICIT)
        diagnosis->incomplete_tasks++;
    og_bitset_add(broken, own.task);
    return og_get(&store->tasks.id, own.task);
}

static void report_cyclic_match(og_store *store, const og_draft *draft, const og_link *link,
                                uint32_t target, og_diagnosis *diagnosis)
{
    if (link->kind == OG_EDGE_MESSAGE)
        store->usage.messages--;
    og_report_unmatched(draft, diagnosis, og_process_of(store, target),
                        og_get_index(&store->forest.site, target),
                        "its match would close a cycle, and is dropped");
}

static void remove_cyclic_links(const og_builder *builder, og_draft *draft, bool spares_plausible,
                                og_diagnosis *diagnosis)
{
    og_store *store = builder->store;
    og_bitset *broken = og_bitset_new(og_task_count(store));
    igraph_vector_int_t components;
    og_enter_igraph();
    find_strong_components(store, &components);
    size_t kept = 0;
    OG_EACH (link, draft->links) {
        const uint32_t from = source_of(builder, link);
        const uint32_t to = target_of(builder, link);
        /* A cycle through a meeting is cut where it leaves, so that the others still meet. */
        if (VECTOR(components)[from] != VECTOR(components)[to] ||
            og_kind_of(&store->forest, to) == OG_NODE_MEETING ||
            (spares_plausible && !is_contradicted(draft, link))) {
            draft->links.items[kept++] = *link;
            continue;
        }
        if (og_edge_kinds[link->kind].is_of_mpi) {
            report_cyclic_match(store, draft, link, to, diagnosis);
            continue;
        }
        if (is_of_device(draft, link)) {
            og_add_caveat(diagnosis,
                          "a lower bound: some ties between host and device would close a cycle");
            continue;
        }
        /* Only a broken trace has a pthread wait for itself, and it has a graph all the same. */
        if (link->kind == OG_EDGE_JOIN) {
            og_add_caveat(diagnosis, "a lower bound: some pthreads wait for each other in a cycle");
            continue;
        }
        const uint64_t before = break_task_of(store, from, broken, diagnosis);
        const uint64_t after = break_task_of(store, to, broken, diagnosis);
        og_diagnose(diagnosis, OG_CYCLE,
                    "task %" PRIu64 " depends on task %" PRIu64 ", which must follow it", after,
                    before);
    }
    draft->links.count = kept;
    igraph_vector_int_destroy(&components);
    og_leave_igraph();
    for (uint32_t node = 0; node < og_node_count(&store->forest); node++)
        if (og_bitset_has(broken, og_get(&store->forest.task, node)))
            og_add_flags(&store->forest, node, OG_IS_INCOMPLETE);
    free(broken);
    store_links(builder, draft);
}

/* A node that has lost all who wait for it leads to the end of its initial task. */
static void tie_if_loose(og_store *store, uint32_t node)
{
    const og_forest *forest = &store->forest;
    if (node == OG_NONE)
        return;
    og_edges out = og_edges_from(store, node);
    if (og_next_edge(&out, &(og_edge){0}))
        return;
    uint32_t root = og_strand_of(forest, node);
    while (og_origin_of(forest, root) != OG_NONE)
        root = og_strand_of(forest, og_origin_of(forest, root));
    og_set_index(&store->exit, og_strand_of(forest, node), og_end_of(forest, root) - 1);
}

static void tie_loose_ends(const og_builder *builder)
{
    const og_draft *draft = builder->draft;
    OG_EACH (meeting, draft->meetings)
        tie_if_loose(builder->store, builder->point_nodes[meeting->point]);
    for (uint32_t task = 0; task < draft->tasks.count && draft->has_call_links; task++)
        if (draft->tasks.items[task].is_joined)
            tie_if_loose(builder->store, builder->last_nodes[task]);
}

/* With no links, every edge that is not the tree's leads to a later node of a strand above. */
static void list_depth_first(og_store *store)
{
    og_indices stack = {0};
    uint32_t node = og_node_count(&store->forest);
    for (;;) {
        const og_range children = og_children_at(&store->children, node);
        for (uint32_t place = children.end; place-- > children.first;)
            OG_PUSH(stack, og_child(&store->children, place));
        if (!stack.count)
            break;
        node = stack.items[--stack.count];
        og_append_index(&store->order, node);
        if (og_next_on_strand(&store->forest, node) != OG_NONE)
            OG_PUSH(stack, node + 1);
    }
    free(stack.items);
}

typedef struct {
    const og_builder *builder;
    og_draft *draft;
} linker;

static void list_children_or_links(void *data, size_t job)
{
    const linker *self = data;
    og_store *store = self->builder->store;
    if (job == 0) {
        sort_links(self->builder, self->draft);
        store_links(self->builder, self->draft);
    } else {
        store->children = og_children_of(&store->forest, NULL);
    }
}

void og_link_and_sort(const og_builder *builder, og_draft *draft, og_diagnosis *diagnosis)
{
    if (!draft->links.count) {
        builder->store->children = og_children_of(&builder->store->forest, NULL);
        list_depth_first(builder->store);
        return;
    }
    og_share_work(2, 2, list_children_or_links, &(linker){builder, draft});
    tie_loose_ends(builder);
    /* Only links can close a cycle, so this comes to an end. */
    for (bool is_first = true; !sort_nodes(builder->store); is_first = false) {
        remove_cyclic_links(builder, draft, is_first, diagnosis);
        tie_loose_ends(builder);
    }
}
