#include "analysis/compare/fingerprint.h"

#include "graph/edges.h"

static uint32_t head_above(const og_forest *forest, uint32_t node)
{
    return og_head_of(forest, og_strand_of(forest, node));
}

/* Each strand gets a hash of the links that lead to it, and of those that lead from it. */
static void hash_links(og_fingerprint *self)
{
    const og_dag *dag = self->dag;
    const og_forest *forest = &dag->forest;
    uint64_t *before = og_alloc(og_node_count(forest), sizeof *before);
    uint64_t *after = og_alloc(og_node_count(forest), sizeof *after);
    for (size_t i = 0; i < dag->order.count; i++) {
        og_edges out = og_links_from(dag, og_get_index(&dag->order, i));
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (!og_edge_kinds[edge.kind].is_between_peers)
                before[edge.to] += og_hash(1, before[head_above(forest, edge.from)]);
    }
    for (size_t i = dag->order.count; i-- > 0;) {
        og_edges out = og_links_from(dag, og_get_index(&dag->order, i));
        for (og_edge edge; og_next_edge(&out, &edge);)
            if (!og_edge_kinds[edge.kind].is_between_peers)
                after[head_above(forest, edge.from)] += og_hash(before[edge.to], after[edge.to]);
    }
    for (uint32_t strand = 0; strand < og_strand_count(forest); strand++) {
        const uint32_t head = og_head_of(forest, strand);
        if (before[head] || after[head])
            self->hashes[strand] = og_hash(after[head], before[head]);
    }
    free(before);
    free(after);
}

/* No trace tells which receives had a wildcard, so only a message's destination is hashed. Receives
 * in a row count as one, since MPI_Waitsome shares messages among them by chance. */
static void hash_messages(og_fingerprint *self)
{
    const og_dag *dag = self->dag;
    self->messages = og_alloc(og_node_count(&dag->forest), sizeof *self->messages);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        og_edges out = og_links_from(dag, node);
        for (og_edge edge; og_next_edge(&out, &edge);) {
            if (edge.kind == OG_EDGE_MESSAGE || edge.kind == OG_EDGE_COLLECTIVE)
                self->messages[node] += (uint32_t)og_hash(edge.kind, og_process_of(dag, edge.to));
            if (edge.kind == OG_EDGE_COLLECTIVE)
                self->messages[edge.to] +=
                    (uint32_t)og_hash(og_kind_of(&dag->forest, node), og_process_of(dag, node));
        }
    }
}

static bool is_needless_call(const og_forest *forest, uint32_t node, og_node_kind last_counted)
{
    const og_node_kind kind = og_kind_of(forest, node);
    return kind == OG_NODE_POST ||
           ((kind == OG_NODE_RECEIVE || kind == OG_NODE_PROCESS_JOIN) && last_counted == kind);
}

static bool starts_tasks(const og_fingerprint *self, uint32_t node)
{
    const og_dag *dag = self->dag;
    const og_range children = og_children_at(&dag->children, node);
    for (uint32_t i = children.first; i < children.end; i++)
        if (og_bitset_has(self->has_tasks, og_strand_of(&dag->forest, og_child(&dag->children, i))))
            return true;
    return false;
}

/* The nodes that join a child of their own strand. */
static og_bitset *find_joins(const og_dag *dag)
{
    const og_forest *forest = &dag->forest;
    og_bitset *joins = og_bitset_new(og_node_count(forest));
    for (uint32_t strand = 0; strand < og_strand_count(forest); strand++) {
        const uint32_t exit = og_get_index(&dag->exit, strand);
        if (exit != OG_NONE &&
            og_node_kinds[og_kind_of(forest, og_head_of(forest, strand))].begins_task &&
            og_strand_of(forest, exit) == og_strand_of(forest, og_origin_of(forest, strand)))
            og_bitset_add(joins, exit);
    }
    return joins;
}

static void number_nodes(og_fingerprint *self, uint32_t strand, const og_bitset *joins)
{
    const og_forest *forest = &self->dag->forest;
    uint32_t position = 0;
    bool has_tasks_before = false;
    og_node_kind last_counted = OG_NO_NODE; /* unless tasks have been created since */
    for (uint32_t node = og_head_of(forest, strand); node < og_end_of(forest, strand); node++) {
        const og_node_kind kind = og_kind_of(forest, node);
        const bool has_tasks_after = starts_tasks(self, node);
        const bool is_needless_barrier = kind == OG_NODE_BARRIER && !og_bitset_has(joins, node) &&
                                         !(has_tasks_before && has_tasks_after);
        if (!is_needless_barrier && !is_needless_call(forest, node, last_counted)) {
            og_set_index(&self->position, node, position++);
            last_counted = kind;
        }
        if (has_tasks_after)
            last_counted = OG_NO_NODE;
        has_tasks_before = (has_tasks_before && kind == OG_NODE_BARRIER) || has_tasks_after;
        if (has_tasks_after || og_node_kinds[kind].begins_task ||
            (og_node_kinds[kind].is_of_mpi && !og_node_kinds[kind].is_borrowed))
            og_bitset_add(self->has_tasks, strand);
    }
}

static uint32_t distance_to_join(const og_fingerprint *self, uint32_t origin, uint32_t head)
{
    const og_forest *forest = &self->dag->forest;
    const uint32_t exit = og_get_index(&self->dag->exit, og_strand_of(forest, head));
    if (!og_node_kinds[og_kind_of(forest, head)].begins_task || exit == OG_NONE ||
        og_strand_of(forest, exit) != og_strand_of(forest, origin))
        return 0;
    return og_get_index(&self->position, exit) - og_get_index(&self->position, origin);
}

uint32_t og_gather_children(const og_fingerprint *fingerprint, uint32_t node,
                            og_hashed_children *found)
{
    const og_dag *dag = fingerprint->dag;
    const uint32_t first = node;
    found->count = 0;
    do {
        const og_range children = og_children_at(&dag->children, node);
        for (uint32_t i = children.first; i < children.end; i++) {
            const uint32_t head = og_child(&dag->children, i);
            const uint32_t strand = og_strand_of(&dag->forest, head);
            const uint64_t hash =
                og_hash(fingerprint->hashes[strand], distance_to_join(fingerprint, first, head));
            if (og_bitset_has(fingerprint->has_tasks, strand))
                OG_PUSH(*found, (og_hashed_child){hash, head});
        }
        if (node == og_node_count(&dag->forest))
            return OG_NONE;
        node = og_next_on_strand(&dag->forest, node);
    } while (node != OG_NONE && og_get_index(&fingerprint->position, node) == OG_NONE);
    return node;
}

uint64_t og_fingerprint_kind(const og_fingerprint *fingerprint, uint32_t node)
{
    if (node == OG_NONE)
        return 0;
    const og_node own = og_node_at(&fingerprint->dag->forest, node);
    uint64_t kind = 1 + own.kind + ((uint64_t)own.waits_for_descendants << 16);
    if (og_is_end_of_task(own.kind))
        kind += (uint64_t)og_type_of(fingerprint->dag, own.task) << 8;
    if (fingerprint->messages)
        kind += (uint64_t)fingerprint->messages[node] << 32;
    return kind;
}

og_fingerprint og_fingerprint_of(const og_dag *dag)
{
    const og_forest *forest = &dag->forest;
    og_fingerprint self = {dag, og_alloc(og_strand_count(forest), sizeof(uint64_t)),
                           og_bitset_new(og_strand_count(forest)),
                           .position = og_column_of_none(og_node_count(forest))};
    if (dag->has_messages)
        hash_messages(&self);
    if (dag->links.first.count)
        hash_links(&self);
    og_bitset *joins = find_joins(dag);
    og_hashed_children found = {0};
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        number_nodes(&self, strand, joins);
        for (uint32_t node = og_head_of(forest, strand); node != OG_NONE;) {
            uint64_t sum = og_fingerprint_kind(&self, node);
            node = og_gather_children(&self, node, &found);
            OG_EACH (child, found)
                sum += child->hash;
            self.hashes[strand] = og_hash(self.hashes[strand], sum);
        }
    }
    free(found.items);
    free(joins);
    return self;
}

void og_fingerprint_free(og_fingerprint *fingerprint)
{
    OG_FREE(fingerprint->hashes, fingerprint->messages, fingerprint->has_tasks);
    og_column_free(&fingerprint->position);
}
