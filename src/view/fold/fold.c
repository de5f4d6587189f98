/* Folding treats a view as a tree of parts:
 *
 * - A strand is a sequence of steps.
 * - A step is a node, with the sequence of levels that hang from the node before it.
 * - A level is a set of sibling strands.
 * - A block is the sequence of steps in a loop or a parallel region. Having blocks keeps every
 * group inside one frame.
 *
 * At first the whole view is one group. Parts are then shown, the heaviest first, while the budget
 * lasts. The hidden members of a set make one group, and those of a sequence one group for each
 * unbroken run. Each group is entered from only one node, which keeps the graph acyclic. A part is
 * divided into its children only when it is about to be shown. */
#include "view/fold/fold.h"

#include "analysis/stats.h"
#include "base/containers/bitset.h"
#include "base/containers/heap.h"
#include "base/threads.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

#include <assert.h>

enum {
    MAX_CLIMBS = 16,
    MAX_STEPS_OF_PLAIN_REGION = 4,
    MAX_STEPS_OF_OUTLINE = 8,
    NEGLIGIBLE_PART = 100, /* of the whole */
    NEGLIGIBLE_RATIO = 4   /* to a sibling */
};

typedef enum {
    STRAND,
    BLOCK,
    STEP,
    LEVEL
} part_kind;

typedef struct {
    uint64_t weight;
    uint64_t block_weight; /* the weight of the children that are blocks */
    uint32_t parent;
    uint32_t first_child, child_count; /* children stand side by side in the array */
    uint32_t hidden_children;
    uint32_t node;    /* of a step, or the first of a block */
    uint32_t end;     /* of a block */
    uint32_t frame;   /* of a block: the innermost loop around all its steps, or OG_NONE */
    og_range strands; /* the part's topmost strands, as indices among the hierarchy's children */
    uint8_t kind;
    bool stays_closed; /* a block that is shown as one group */
    bool is_critical, is_shown;
} part;

typedef struct {
    const og_view *base;
    og_hierarchy tree;
    og_budget budget;
    double wait_factor; /* how much time in MPI and waits for locks weigh, beside work */
    uint64_t total;
    /* By strand, including all that hangs from it: the work, and whether any node is critical. */
    uint64_t *weights;
    og_bitset *has_critical;
    OG_ARRAY(part) parts;
    og_heap offered;
} folding;

static uint64_t waits_of(const og_forest *forest, uint32_t node)
{
    return og_get_sparse(&forest->mpi_ns, node) + og_get_sparse(&forest->lock_wait_ns, node);
}

static OG_INLINE uint64_t weight_of(const folding *self, uint32_t node)
{
    const uint64_t work = og_get(&self->base->forest->work_ns, node);
    if (self->wait_factor > 0)
        return work + (uint64_t)(self->wait_factor * (double)waits_of(self->base->forest, node));
    return work;
}

/* A page shows long waits too, but gives them at most a third of its room. */
static void weigh_waits(folding *self)
{
    uint64_t waits = 0;
    for (uint32_t node = 0; node < og_view_size(self->base); node++) {
        self->total += og_get(&self->base->forest->work_ns, node);
        waits += waits_of(self->base->forest, node);
    }
    self->wait_factor = OG_MIN(og_ratio(self->total, 2 * waits), 1.0);
}

static void weigh_strands(folding *self)
{
    const og_forest *forest = self->base->forest;
    if (self->budget.max_extent.rows)
        weigh_waits(self);
    self->weights = og_alloc(og_strand_count(forest), sizeof *self->weights);
    self->has_critical = og_bitset_new(og_strand_count(forest));
    uint32_t node = og_node_count(forest);
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        for (const uint32_t head = og_head_of(forest, strand); node > head; node--) {
            self->weights[strand] += weight_of(self, node - 1);
            if (self->budget.spares_critical_path &&
                og_marks_of(self->base, node - 1) & OG_IS_CRITICAL)
                og_bitset_add(self->has_critical, strand);
        }
        if (og_origin_of(forest, strand) == OG_NONE)
            continue;
        const uint32_t above = og_strand_of(forest, og_origin_of(forest, strand));
        self->weights[above] += self->weights[strand];
        if (og_bitset_has(self->has_critical, strand))
            og_bitset_add(self->has_critical, above);
    }
}

static void add_part(folding *self, part_kind kind, uint32_t parent, uint32_t node,
                     og_range strands)
{
    part added = {.parent = parent, .node = node, .strands = strands, .kind = kind};
    if (kind == STEP) {
        added.weight = weight_of(self, node);
        added.is_critical =
            self->budget.spares_critical_path && og_marks_of(self->base, node) & OG_IS_CRITICAL;
    }
    for (uint32_t i = strands.first; i < strands.end; i++) {
        const uint32_t strand = og_child_strand(&self->tree, i);
        added.weight += self->weights[strand];
        added.is_critical |= og_bitset_has(self->has_critical, strand);
    }
    OG_PUSH(self->parts, added);
}

static void add_levels(folding *self, uint32_t parent, og_range strands)
{
    while (strands.first < strands.end) {
        const og_range level = og_first_level(&self->tree, strands);
        add_part(self, LEVEL, parent, OG_NONE, level);
        strands.first = level.end;
    }
}

static uint32_t frame_of(const folding *self, uint32_t node)
{
    if (self->base->frames->count == self->base->dag->scopes.count)
        return OG_NONE;
    return og_loop_around(self->base->frames, og_get_index(&self->base->forest->scope, node));
}

/* The outermost loop that contains the node and lies inside the loop `around`, or OG_NONE. */
static uint32_t frame_inside(const folding *self, uint32_t around, uint32_t node)
{
    const og_frames *frames = self->base->frames;
    uint32_t inside = OG_NONE;
    uint32_t frame = frame_of(self, node);
    for (int climbs = 0; frame != around && frame != OG_NONE && climbs < MAX_CLIMBS; climbs++) {
        inside = frame;
        frame = og_loop_around(frames, frames->items[frame].parent);
    }
    return inside;
}

static void add_step(folding *self, uint32_t parent, uint32_t node)
{
    og_range before = {0, 0};
    if (!og_begins_strand(self->base->forest, node))
        before = og_children_at(&self->tree.children, node - 1);
    add_part(self, STEP, parent, node, before);
}

static void add_block(folding *self, uint32_t parent, og_range nodes, uint32_t frame)
{
    part block = {
        .parent = parent, .node = nodes.first, .end = nodes.end, .frame = frame, .kind = BLOCK};
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        add_step(self, parent, node);
        const part *step = &self->parts.items[--self->parts.count];
        block.weight += step->weight;
        block.is_critical |= step->is_critical;
    }
    self->parts.items[parent].block_weight += block.weight;
    OG_PUSH(self->parts, block);
}

/* If the first of `nodes` begins a parallel region that ends among them, and no loop crosses that
 * end, returns the node after the region. Otherwise returns the second of `nodes`. */
static uint32_t end_of_region(const folding *self, og_range nodes, uint32_t around)
{
    const og_forest *forest = self->base->forest;
    if (og_kind_of(forest, nodes.first) != OG_NODE_PARALLEL_BEGIN)
        return nodes.first + 1;
    uint32_t last = nodes.first + 1;
    while (last < nodes.end && og_kind_of(forest, last) == OG_NODE_BARRIER)
        last++;
    if (last == nodes.end || og_kind_of(forest, last) != OG_NODE_PARALLEL_END ||
        frame_inside(self, around, last) != OG_NONE)
        return nodes.first + 1;
    return last + 1;
}

/* Whether a parallel region is short, and its threads create no tasks. One group then says as much
 * as its nodes would. */
static bool is_plain_region(const folding *self, og_range nodes)
{
    if (nodes.end - nodes.first > MAX_STEPS_OF_PLAIN_REGION && !self->base->merges_lines)
        return false;
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        const og_range children = og_children_at(&self->tree.children, node - 1);
        for (uint32_t i = children.first; i < children.end; i++)
            if (og_kind_of(self->base->forest, og_child(&self->tree.children, i)) != OG_NODE_TEAM)
                return false;
    }
    return true;
}

static bool has_several_regions(const og_forest *forest, og_range nodes)
{
    uint32_t regions = 0;
    for (uint32_t node = nodes.first; node < nodes.end && regions < 2; node++)
        regions += og_kind_of(forest, node) == OG_NODE_PARALLEL_BEGIN;
    return regions >= 2;
}

/* Adds a part for each step, loop and parallel region among `nodes`, which lie in the loop
 * `around`. A single parallel region is not made a block, so that its steps compete with the steps
 * around it. */
static void add_steps(folding *self, uint32_t parent, og_range nodes, uint32_t around)
{
    const og_forest *forest = self->base->forest;
    const bool divides_by_region = has_several_regions(forest, nodes);
    for (og_range next = {nodes.first, 0}; next.first < nodes.end; next.first = next.end) {
        next.end = next.first + 1;
        if (og_begins_strand(forest, next.first)) {
            add_step(self, parent, next.first);
            continue;
        }
        const uint32_t frame = frame_inside(self, around, next.first);
        while (frame != OG_NONE && next.end < nodes.end &&
               frame_inside(self, around, next.end) == frame)
            next.end++;
        if (frame == OG_NONE && divides_by_region)
            next.end = end_of_region(self, (og_range){next.first, nodes.end}, around);
        if (next.end == next.first + 1) {
            add_step(self, parent, next.first);
        } else if (frame != OG_NONE) {
            add_block(self, parent, next, frame);
        } else {
            add_block(self, parent, next, around);
            part *region = &OG_LAST(self->parts);
            region->stays_closed = is_plain_region(self, next) &&
                                   !(region->is_critical && self->budget.opens_critical_regions);
        }
    }
}

static void divide_strand(folding *self, uint32_t parent, uint32_t strand)
{
    const og_range nodes = og_nodes_of(self->base->forest, strand);
    add_steps(self, parent, nodes, frame_of(self, nodes.first));
    /* In the creation tree, and in a selection, children hang from a strand's last node. */
    add_levels(self, parent, og_children_at(&self->tree.children, nodes.end - 1));
}

static void divide(folding *self, uint32_t index)
{
    const part whole = self->parts.items[index];
    const size_t first = self->parts.count;
    if (whole.kind == STRAND)
        divide_strand(self, index, og_child_strand(&self->tree, whole.strands.first));
    else if (whole.kind == BLOCK)
        add_steps(self, index, (og_range){whole.node, whole.end}, whole.frame);
    else if (whole.kind == STEP)
        add_levels(self, index, whole.strands);
    else
        for (uint32_t i = whole.strands.first; i < whole.strands.end; i++)
            add_part(self, STRAND, index, OG_NONE, (og_range){i, i + 1});
    part *done = &self->parts.items[index];
    done->first_child = (uint32_t)first;
    done->hidden_children = done->child_count = (uint32_t)(self->parts.count - first);
}

static double priority(const folding *self, const part *each)
{
    const part *parent = &self->parts.items[each->parent];
    /* A step counts at least as much as the average step of its strand, so that the light nodes of
     * a short strand are shown too: they give the task its outline. Blocks are left out of the
     * average. */
    const double average =
        (double)og_saturating_sub(parent->weight, parent->block_weight) / parent->child_count;
    return each->kind == STEP ? OG_MAX((double)each->weight, average) : (double)each->weight;
}

/* Queues a part. Critical parts come first, and then those of high priority. The bits of positive
 * doubles sort as their values do, and leave the sign bit free. */
static void offer(folding *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const double value = priority(self, each);
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits |= (uint64_t)each->is_critical << 63;
    og_heap_push(&self->offered, (og_heap_entry){~bits, index, index});
}

static bool is_hidden_sibling(const folding *self, uint32_t index, uint32_t other)
{
    return other < self->parts.count && !self->parts.items[other].is_shown &&
           self->parts.items[other].parent == self->parts.items[index].parent;
}

/* How many nodes the graph gains if a part is shown. */
static uint64_t cost_of(const folding *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const uint64_t own = (uint64_t)(each->kind == STEP || each->kind == BLOCK) +
                         (each->strands.end > each->strands.first);
    if (each->kind == STRAND)
        return own - (self->parts.items[each->parent].hidden_children == 1);
    return own + is_hidden_sibling(self, index, index - 1) +
           is_hidden_sibling(self, index, index + 1) - 1;
}

static void put_beside(og_extent *whole, og_extent added)
{
    whole->rows = OG_MAX(whole->rows, added.rows);
    whole->columns += added.columns;
}

static void put_below(og_extent *whole, og_extent added)
{
    whole->rows += added.rows;
    whole->columns = OG_MAX(whole->columns, added.columns);
}

/* The members of a set stand side by side, and those of a sequence one below another. */
static og_extent measure_shown(const folding *self)
{
    static const og_extent one_node = {1, 1};
    og_extent *extents = og_alloc(self->parts.count, sizeof *extents);
    for (uint32_t i = (uint32_t)self->parts.count - 1; i > 0; i--) {
        const part *each = &self->parts.items[i];
        const part *parent = &self->parts.items[each->parent];
        og_extent *whole = &extents[each->parent];
        if (each->is_shown && each->kind == STEP)
            put_below(&extents[i], one_node);
        if (each->is_shown && each->kind == STRAND)
            put_beside(whole, extents[i]);
        else if (each->is_shown)
            put_below(whole, extents[i]);
        else if (each->kind != STRAND && !is_hidden_sibling(self, i, i + 1))
            put_below(whole, one_node);
        if (each->kind == STRAND && i == parent->first_child && parent->hidden_children)
            put_beside(whole, one_node);
    }
    const og_extent result = extents[0];
    free(extents);
    return result;
}

static bool has_extent_for(folding *self, uint32_t index)
{
    const og_extent extent = self->budget.max_extent;
    if (!extent.rows)
        return true;
    part *each = &self->parts.items[index];
    each->is_shown = true;
    self->parts.items[each->parent].hidden_children--;
    const og_extent needed = measure_shown(self);
    each->is_shown = false;
    self->parts.items[each->parent].hidden_children++;
    return needed.rows <= extent.rows && needed.columns <= extent.columns;
}

/* Whether a light step would be shown only for the outline, while all other steps of its strand are
 * hidden. */
static bool is_mere_outline(const folding *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const part *parent = &self->parts.items[each->parent];
    return each->kind == STEP && parent->hidden_children == parent->child_count &&
           (double)each->weight < priority(self, each) && !each->is_critical;
}

/* Whether a part of a long sequence is so light that a page is clearer without it. */
static bool is_negligible(const folding *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const part *parent = &self->parts.items[each->parent];
    if (each->kind == STRAND || parent->child_count <= MAX_STEPS_OF_OUTLINE ||
        each->weight >= self->total / NEGLIGIBLE_PART)
        return false;
    for (uint32_t i = 0; i < parent->child_count; i++)
        if (each->weight < self->parts.items[parent->first_child + i].weight / NEGLIGIBLE_RATIO)
            return true;
    return false;
}

static void show(folding *self, uint32_t index)
{
    part *each = &self->parts.items[index];
    each->is_shown = true;
    if (index)
        self->parts.items[each->parent].hidden_children--;
    for (uint32_t i = 0; i < each->child_count && !each->stays_closed; i++)
        offer(self, each->first_child + i);
}

static void show_heaviest(folding *self)
{
    /* Part 0 is a made-up step, from which the roots hang. */
    const og_range roots = og_children_at(&self->tree.children, og_view_size(self->base));
    OG_PUSH(self->parts, (part){.strands = roots, .kind = STEP});
    divide(self, 0);
    show(self, 0);
    for (uint64_t nodes = 1; self->offered.count;) {
        const uint32_t index = og_heap_pop(&self->offered).value;
        const uint64_t cost = cost_of(self, index);
        if (nodes + cost > self->budget.max_nodes ||
            (cost && (is_mere_outline(self, index) || is_negligible(self, index))))
            continue;
        const size_t undivided = self->parts.count;
        divide(self, index);
        if (cost && !has_extent_for(self, index)) {
            self->parts.count = undivided;
            continue;
        }
        nodes += cost;
        show(self, index);
    }
}

static void hide_strands(const folding *self, og_column *groups, og_range strands, uint32_t group)
{
    for (uint32_t child = strands.first; child < strands.end; child++)
        og_set_index(groups, og_child(&self->tree.children, child), group);
}

/* By node: its group, named by the group's first part. OG_NONE means the group of the node that it
 * hangs from. */
static og_column group_nodes(const folding *self)
{
    og_column groups = og_column_of_none(og_view_size(self->base));
    uint32_t hidden = OG_NONE; /* the group that the next hidden sibling joins */
    for (uint32_t i = 1; i < self->parts.count; i++) {
        const part *each = &self->parts.items[i];
        if (i == self->parts.items[each->parent].first_child ||
            (each->is_shown && each->kind != STRAND))
            hidden = OG_NONE;
        if (each->is_shown && each->kind == STEP)
            og_set_index(&groups, each->node, i);
        if (each->is_shown)
            continue;
        hidden = OG_MIN(hidden, i);
        if (each->kind == STEP)
            og_set_index(&groups, each->node, hidden);
        hide_strands(self, &groups, each->strands, hidden);
        for (uint32_t node = each->node; each->kind == BLOCK && node < each->end; node++) {
            og_set_index(&groups, node, hidden);
            hide_strands(self, &groups, og_children_at(&self->tree.children, node - 1), hidden);
        }
    }
    return groups;
}

static og_partition partition_by_group(const folding *self)
{
    const og_forest *forest = self->base->forest;
    og_column groups = group_nodes(self);
    uint32_t *supernode_of_group = og_alloc_none(self->parts.count);
    og_partition partition = {.merge_kind = OG_MERGE_INTO_GROUPS};
    uint32_t supernode = OG_NONE;
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const uint32_t group = og_get_index(&groups, node);
        if (group != OG_NONE) {
            og_add_to_supernode(&partition, &supernode_of_group[group]);
            supernode = supernode_of_group[group];
            continue;
        }
        if (og_begins_strand(forest, node)) {
            const uint32_t up = og_up_of(forest, node);
            assert(up < partition.supernode_of.count);
            supernode = og_get_index(&partition.supernode_of, up);
        }
        og_add_to_supernode(&partition, &supernode);
    }
    free(supernode_of_group);
    og_column_free(&groups);
    return partition;
}

static void prepare(void *data, size_t job)
{
    folding *self = data;
    if (job == 0)
        self->tree = og_hierarchy_of(self->base);
    else
        weigh_strands(self);
}

og_view *og_fold(og_view *base, og_budget budget)
{
    folding self = {base, .budget = budget};
    og_parallel_for(2, og_range_count(og_view_size(base)), prepare, &self);
    show_heaviest(&self);
    OG_FREE(self.weights, self.has_critical, self.offered.items);
    og_partition partition = partition_by_group(&self);
    free(self.parts.items);
    og_view *view = og_contract_into_groups(base, &self.tree, &partition);
    og_hierarchy_free(&self.tree);
    if (budget.max_extent.rows) {
        og_note_operation(view, OG_OP_ROWS, budget.max_extent.rows);
        og_note_operation(view, OG_OP_COLUMNS, budget.max_extent.columns);
    }
    og_note_operation(view, budget.spares_critical_path ? OG_OP_FOLD_SPARING : OG_OP_FOLD,
                      budget.max_nodes);
    return view;
}

void og_fold_in_place(og_view **view, og_budget budget)
{
    og_view *folded = og_fold(*view, budget);
    og_view_free(*view);
    *view = folded;
}
