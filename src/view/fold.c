/* Folds a graph to a budget of nodes.
 *
 * The graph is a tree of parts: a strand is a sequence of steps; a step is a node, and a sequence
 * of levels that hang from the node before; a level is a set of strands. At first all is one
 * group. Parts are then shown, the heaviest first, while the budget lasts. The hidden members of a
 * set make one group, and those of a sequence one for each unbroken run. Each such group is
 * entered from one node only, which keeps the graph acyclic. */
#include "partition.h"

typedef enum {
    STRAND,
    STEP,
    LEVEL
} part_kind;

typedef struct {
    uint64_t weight;
    uint32_t parent;
    uint32_t first_child, child_count; /* children stand side by side in the array */
    uint32_t hidden_children;
    uint32_t index; /* a step's node, a strand's head, or a level's start in strands.children */
    uint32_t end;   /* of a level there */
    uint8_t kind;
    bool is_critical, is_shown;
} part;

typedef struct {
    const og_graph *graph;
    og_strands strands;
    og_budget budget;
    OG_ARRAY(part) parts;
    og_indices heap;
} folder;

static void add_part(folder *self, part_kind kind, uint32_t parent, uint32_t index, uint32_t end)
{
    OG_PUSH(self->parts, (part){.parent = parent, .index = index, .end = end, .kind = kind});
}

static void add_levels(folder *self, uint32_t parent, uint32_t origin)
{
    const og_strands *strands = &self->strands;
    const uint32_t end = strands->first_child[origin + 1];
    for (uint32_t first = strands->first_child[origin], next = first; first < end; first = next) {
        while (next < end &&
               strands->level[strands->children[next]] == strands->level[strands->children[first]])
            next++;
        add_part(self, LEVEL, parent, first, next);
    }
}

static void add_children(folder *self, uint32_t index)
{
    const part parent = self->parts.items[index];
    const size_t first = self->parts.count;
    if (parent.kind == LEVEL) {
        for (uint32_t i = parent.index; i < parent.end; i++)
            add_part(self, STRAND, index, self->strands.children[i], 0);
    } else if (parent.kind == STRAND) {
        uint32_t last = parent.index;
        for (uint32_t n = parent.index; n != OG_NONE; n = self->strands.next[n])
            add_part(self, STEP, index, last = n, 0);
        /* In the creation tree, and in a selection, children hang from a strand's last node. */
        add_levels(self, index, last);
    } else if (!self->graph->nodes.items[parent.index].begins_strand) {
        add_levels(self, index, self->graph->nodes.items[parent.index].up);
    }
    part *done = &self->parts.items[index];
    done->first_child = (uint32_t)first;
    done->hidden_children = done->child_count = (uint32_t)(self->parts.count - first);
}

/* Part 0 is a made-up strand, from which the roots hang. */
static void list_parts(folder *self)
{
    add_part(self, STRAND, OG_NONE, OG_NONE, 0);
    add_levels(self, 0, (uint32_t)self->graph->nodes.count);
    self->parts.items[0].first_child = 1;
    self->parts.items[0].child_count = (uint32_t)self->parts.count - 1;
    for (uint32_t i = 1; i < self->parts.count; i++)
        add_children(self, i);
    for (size_t i = self->parts.count; i-- > 1;) {
        part *each = &self->parts.items[i];
        if (each->kind == STEP) {
            each->weight += self->graph->nodes.items[each->index].work_ns;
            each->is_critical |= self->graph->nodes.items[each->index].is_critical;
        }
        self->parts.items[each->parent].weight += each->weight;
        self->parts.items[each->parent].is_critical |= each->is_critical;
    }
}

static double priority(const folder *self, const part *each)
{
    const part *parent = &self->parts.items[each->parent];
    double weight = (double)each->weight;
    /* A light node on a short strand is worth its place: it shows the task's outline. */
    if (each->kind == STEP)
        weight = OG_MAX(weight, (double)parent->weight / parent->child_count);
    return weight;
}

static bool comes_first(const folder *self, uint32_t left, uint32_t right)
{
    const part *a = &self->parts.items[left];
    const part *b = &self->parts.items[right];
    if (self->budget.spares_critical_path && a->is_critical != b->is_critical)
        return a->is_critical;
    return priority(self, a) != priority(self, b) ? priority(self, a) > priority(self, b)
                                                  : left < right;
}

static void offer(folder *self, uint32_t index)
{
    OG_PUSH(self->heap, index);
    size_t at = self->heap.count - 1;
    for (; at && comes_first(self, index, self->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        self->heap.items[at] = self->heap.items[(at - 1) / 2];
    self->heap.items[at] = index;
}

static uint32_t take_first(folder *self)
{
    uint32_t *heap = self->heap.items;
    const uint32_t first = heap[0];
    const uint32_t last = heap[--self->heap.count];
    size_t at = 0;
    for (size_t child = 1; child < self->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->heap.count && comes_first(self, heap[child + 1], heap[child]);
        if (!comes_first(self, heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static bool is_hidden_sibling(const folder *self, uint32_t index, uint32_t other)
{
    return other < self->parts.count && !self->parts.items[other].is_shown &&
           self->parts.items[other].parent == self->parts.items[index].parent;
}

/* How many nodes the graph gains if a part is shown. */
static uint64_t cost_of(const folder *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const uint64_t own = (uint64_t)(each->kind == STEP) + (each->child_count > 0);
    if (each->kind == STRAND)
        return own - (self->parts.items[each->parent].hidden_children == 1);
    return own + is_hidden_sibling(self, index, index - 1) +
           is_hidden_sibling(self, index, index + 1) - 1;
}

/* The members of a set stand side by side, and those of a sequence one below another. */
static og_extent measure_shown(const folder *self)
{
    og_extent *extents = og_alloc(self->parts.count, sizeof *extents);
    for (uint32_t i = (uint32_t)self->parts.count - 1; i > 0; i--) {
        const part *each = &self->parts.items[i];
        const part *parent = &self->parts.items[each->parent];
        og_extent own = each->is_shown ? extents[i] : (og_extent){1, 1};
        og_extent *whole = &extents[each->parent];
        if (each->is_shown && each->kind == STEP)
            own = (og_extent){own.rows + 1, OG_MAX(own.columns, 1U)};
        if (each->kind != STRAND) {
            whole->rows += each->is_shown || !is_hidden_sibling(self, i, i + 1) ? own.rows : 0;
            whole->columns = OG_MAX(whole->columns, own.columns);
        } else if (each->is_shown) {
            *whole = (og_extent){OG_MAX(whole->rows, own.rows), whole->columns + own.columns};
        }
        if (each->kind == STRAND && i == parent->first_child && parent->hidden_children)
            *whole = (og_extent){OG_MAX(whole->rows, 1U), whole->columns + 1};
    }
    const og_extent result = extents[0];
    free(extents);
    return result;
}

static bool has_room_for(folder *self, uint32_t index)
{
    const og_extent room = self->budget.most_room;
    if (!room.rows)
        return true;
    part *each = &self->parts.items[index];
    each->is_shown = true;
    self->parts.items[each->parent].hidden_children--;
    const og_extent needed = measure_shown(self);
    each->is_shown = false;
    self->parts.items[each->parent].hidden_children++;
    return needed.rows <= room.rows && needed.columns <= room.columns;
}

/* A task's outline is of no use around steps that all stay hidden. */
static bool is_mere_outline(const folder *self, uint32_t index)
{
    const part *each = &self->parts.items[index];
    const part *parent = &self->parts.items[each->parent];
    return each->kind == STEP && parent->hidden_children == parent->child_count &&
           (double)each->weight < priority(self, each) &&
           !(self->budget.spares_critical_path && each->is_critical);
}

static void show(folder *self, uint32_t index)
{
    part *each = &self->parts.items[index];
    each->is_shown = true;
    if (index)
        self->parts.items[each->parent].hidden_children--;
    for (uint32_t i = 0; i < each->child_count; i++)
        offer(self, each->first_child + i);
}

/* The group of each part, named by its first part; a shown part is a group of its own. */
static uint32_t *group_parts(const folder *self)
{
    uint32_t *groups = og_alloc(self->parts.count, sizeof *groups);
    uint32_t rest_of_set = OG_NONE;
    for (uint32_t i = 1; i < self->parts.count; i++) {
        const part *each = &self->parts.items[i];
        const part *parent = &self->parts.items[each->parent];
        if (i == parent->first_child)
            rest_of_set = OG_NONE;
        if (each->is_shown)
            groups[i] = i;
        else if (!parent->is_shown)
            groups[i] = groups[each->parent];
        else if (each->kind == STRAND)
            groups[i] = rest_of_set = OG_MIN(rest_of_set, i);
        else
            groups[i] = is_hidden_sibling(self, i, i - 1) ? groups[i - 1] : i;
    }
    return groups;
}

og_graph og_fold(const og_graph *graph, og_budget budget)
{
    folder self = {graph, og_strands_of(graph), .budget = budget};
    list_parts(&self);
    show(&self, 0);
    for (uint64_t nodes = 1; self.heap.count;) {
        const uint32_t index = take_first(&self);
        const uint64_t cost = cost_of(&self, index);
        if (nodes + cost <= budget.most_nodes &&
            (!cost || (!is_mere_outline(&self, index) && has_room_for(&self, index)))) {
            nodes += cost;
            show(&self, index);
        }
    }

    uint32_t *groups = group_parts(&self);
    uint32_t *group_of_node = og_alloc(graph->nodes.count, sizeof *group_of_node);
    for (uint32_t i = 1; i < self.parts.count; i++)
        if (self.parts.items[i].kind == STEP)
            group_of_node[self.parts.items[i].index] = groups[i];
    uint32_t *class_of_group = og_alloc_none(self.parts.count);
    free(groups);
    free(self.parts.items);
    free(self.heap.items);
    og_strands_free(&self.strands);

    og_partition partition = og_partition_new(graph, OG_CLASSES_FOLD);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        uint32_t *class = &class_of_group[group_of_node[n]];
        if (*class == OG_NONE)
            *class = og_start_class(&partition, graph, n);
        partition.class_of[n] = *class;
    }
    free(class_of_group);
    free(group_of_node);
    return og_contract_into_groups(graph, &partition);
}
