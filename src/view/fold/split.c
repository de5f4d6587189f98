/* Cuts a flat view into a few groups of one size, so that any member is a few openings away.
 *
 * The cuts lie between root strands. If one root has most of the nodes, they lie between its steps
 * or, if it is a single node, between its children. */
#include "view/fold/fold.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

enum {
    EVEN_PARTS = 10 /* less than the smallest budget */
};

typedef struct {
    const og_forest *forest;
    uint32_t *sizes; /* by strand: its nodes, and those below it */
    og_range trunk;  /* the nodes of the root that has most of the view; may be empty */
    uint8_t *parts;  /* by node */
} splitter;

static uint32_t part_at(const splitter *self, uint64_t nodes_before)
{
    return (uint32_t)(nodes_before * EVEN_PARTS / OG_MAX(og_node_count(self->forest), 1U));
}

static bool is_in_trunk(const splitter *self, uint32_t node)
{
    return node >= self->trunk.first && node < self->trunk.end;
}

static void find_trunk(splitter *self)
{
    const og_forest *forest = self->forest;
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        self->sizes[strand] += og_end_of(forest, strand) - og_head_of(forest, strand);
        if (og_origin_of(forest, strand) != OG_NONE)
            self->sizes[og_strand_of(forest, og_origin_of(forest, strand))] += self->sizes[strand];
        else if (self->sizes[strand] > og_node_count(forest) / 2)
            self->trunk = og_nodes_of(forest, strand);
    }
}

/* As in folding, a strand goes with the step after its origin. */
static uint32_t step_of(const splitter *self, uint32_t origin)
{
    return OG_MIN(origin + 1, self->trunk.end - 1);
}

static void cut_trunk(const splitter *self)
{
    const uint32_t first = self->trunk.first;
    uint32_t *below = og_alloc(self->trunk.end - first, sizeof *below);
    for (uint32_t strand = 0; strand < og_strand_count(self->forest); strand++)
        if (is_in_trunk(self, og_origin_of(self->forest, strand)))
            below[step_of(self, og_origin_of(self->forest, strand)) - first] += self->sizes[strand];
    for (uint32_t node = first, before = 0; node < self->trunk.end; node++) {
        self->parts[node] = (uint8_t)part_at(self, before);
        before += 1 + below[node - first];
    }
    free(below);
}

/* The roots beside a trunk stay in the first part. */
static void place_strands(const splitter *self)
{
    const og_forest *forest = self->forest;
    const uint32_t steps = self->trunk.end - self->trunk.first;
    for (uint32_t strand = 0, before = 0; strand < og_strand_count(forest); strand++) {
        const uint32_t origin = og_origin_of(forest, strand);
        const og_range nodes = og_nodes_of(forest, strand);
        uint32_t part = 0;
        if (steps ? steps == 1 && origin == self->trunk.first : origin == OG_NONE) {
            part = part_at(self, before);
            before += self->sizes[strand];
        } else if (origin != OG_NONE) {
            part = self->parts[is_in_trunk(self, origin) ? step_of(self, origin) : origin];
        }
        if (!is_in_trunk(self, nodes.first))
            memset(self->parts + nodes.first, (int)part, nodes.end - nodes.first);
    }
}

og_view *og_split_evenly(og_view *base)
{
    splitter self = {base->forest, og_alloc(og_strand_count(base->forest), sizeof(uint32_t)),
                     .parts = og_alloc(og_view_size(base), 1)};
    find_trunk(&self);
    cut_trunk(&self);
    place_strands(&self);
    og_partition partition = {.merge_kind = OG_MERGE_INTO_GROUPS};
    uint32_t *supernodes = og_alloc_none(EVEN_PARTS);
    for (uint32_t node = 0; node < og_view_size(base); node++)
        og_add_to_supernode(&partition, &supernodes[self.parts[node]]);
    OG_FREE(supernodes, self.sizes, self.parts);
    /* Summing up the groups needs the children, but not their levels. */
    og_hierarchy tree = {base->forest, .children = og_children_of(base->forest, NULL)};
    og_view *view = og_contract_into_groups(base, &tree, &partition);
    og_hierarchy_free(&tree);
    og_note_operation(view, OG_OP_SPLIT, 0);
    return view;
}

/* The node of `view` that stands for most nodes of `base`, and its share of them. */
static double find_largest(const og_view *view, const og_view *base, uint32_t *largest)
{
    og_view_chain chain = {0};
    for (const og_view *each = view; each != base; each = each->base)
        OG_PUSH(chain, each);
    uint32_t *counts = og_alloc(og_view_size(view), sizeof *counts);
    *largest = 0;
    for (uint32_t member = 0; member < og_view_size(base); member++) {
        const uint32_t node = og_node_in_view(&chain, member);
        if (node != OG_NONE && ++counts[node] > counts[*largest])
            *largest = node;
    }
    const double share = (double)counts[*largest] / og_view_size(base);
    OG_FREE(counts, chain.items);
    return share;
}

bool og_split_if_lopsided(og_view **view, og_view *base)
{
    const double lopsided_share = 0.8;
    uint32_t node = 0;
    if (find_largest(*view, base, &node) < lopsided_share)
        return false;
    /* A merged node within a larger whole is a true summary, and is split when it is opened. */
    if (og_kind_of((*view)->forest, node) != OG_NODE_GROUP &&
        og_view_size(base) != og_strand_count(base->forest))
        return false;
    og_view *split = og_split_evenly(base);
    const bool is_better = find_largest(split, base, &node) < lopsided_share / 2 &&
                           split->dropped_edges == base->dropped_edges;
    og_view_free(is_better ? *view : split);
    if (is_better)
        *view = split;
    return is_better;
}
