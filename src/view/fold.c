/* Folds a graph to a budget of nodes.
 *
 * The graph is a tree of parts: a strand is a sequence of steps; a step is a node, and a sequence
 * of levels that hang from the node before; a level is a set of strands. At first all is one
 * group. Parts are then shown, the heaviest first, while the budget lasts. The hidden members of a
 * set make one group, and those of a sequence one for each unbroken run. Each such group is
 * entered from one node only, which keeps the graph acyclic. A part is divided only when it may be
 * shown. */
#include "view/partition.h"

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
    uint32_t node;       /* of a step */
    uint32_t first, end; /* its topmost strands, in strands.children */
    uint8_t kind;
    bool is_critical, is_shown;
} part;

typedef struct {
    const og_graph *graph;
    og_strands strands;
    og_budget budget;
    /* By node: the work of it, of the rest of its strand and of all that hangs from them. */
    uint64_t *work_from;
    bool *leads_to_critical;
    OG_ARRAY(part) parts;
    og_indices heap;
} folder;

static void weigh_nodes(folder *self)
{
    const size_t count = self->graph->nodes.count;
    self->work_from = og_alloc(count, sizeof *self->work_from);
    self->leads_to_critical = og_alloc(count, sizeof *self->leads_to_critical);
    for (size_t n = count; n-- > 0;) {
        const og_node *node = &self->graph->nodes.items[n];
        self->work_from[n] += node->work_ns;
        self->leads_to_critical[n] |= node->is_critical;
        if (node->up != OG_NONE) {
            self->work_from[node->up] += self->work_from[n];
            self->leads_to_critical[node->up] |= self->leads_to_critical[n];
        }
    }
}

static void add_part(folder *self, part_kind kind, uint32_t parent, uint32_t node, uint32_t first,
                     uint32_t end)
{
    part added = {.parent = parent, .node = node, .first = first, .end = end, .kind = kind};
    if (kind == STEP) {
        added.weight = self->graph->nodes.items[node].work_ns;
        added.is_critical = self->graph->nodes.items[node].is_critical;
    }
    for (uint32_t i = first; i < end; i++) {
        added.weight += self->work_from[self->strands.children[i]];
        added.is_critical |= self->leads_to_critical[self->strands.children[i]];
    }
    OG_PUSH(self->parts, added);
}

static void add_levels(folder *self, uint32_t parent, uint32_t first, uint32_t end)
{
    const og_strands *strands = &self->strands;
    for (uint32_t next = first; first < end; first = next) {
        while (next < end &&
               strands->level[strands->children[next]] == strands->level[strands->children[first]])
            next++;
        add_part(self, LEVEL, parent, OG_NONE, first, next);
    }
}

static void add_steps(folder *self, uint32_t parent, uint32_t head)
{
    const uint32_t *first_child = self->strands.first_child;
    uint32_t last = head;
    add_part(self, STEP, parent, head, 0, 0);
    for (uint32_t n = self->strands.next[head]; n != OG_NONE; last = n, n = self->strands.next[n])
        add_part(self, STEP, parent, n, first_child[last], first_child[last + 1]);
    /* In the creation tree, and in a selection, children hang from a strand's last node. */
    add_levels(self, parent, first_child[last], first_child[last + 1]);
}

static void divide(folder *self, uint32_t index)
{
    const part whole = self->parts.items[index];
    const size_t first = self->parts.count;
    if (whole.kind == STRAND)
        add_steps(self, index, self->strands.children[whole.first]);
    else if (whole.kind == STEP)
        add_levels(self, index, whole.first, whole.end);
    else
        for (uint32_t i = whole.first; i < whole.end; i++)
            add_part(self, STRAND, index, OG_NONE, i, i + 1);
    part *done = &self->parts.items[index];
    done->first_child = (uint32_t)first;
    done->hidden_children = done->child_count = (uint32_t)(self->parts.count - first);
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
    const uint64_t own = (uint64_t)(each->kind == STEP) + (each->end > each->first);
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
    const og_extent room = self->budget.max_room;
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

static void show_heaviest(folder *self)
{
    /* Part 0 is a made-up step, from which the roots hang. */
    const uint32_t *roots = self->strands.first_child + self->graph->nodes.count;
    OG_PUSH(self->parts, (part){.first = roots[0], .end = roots[1], .kind = STEP});
    divide(self, 0);
    show(self, 0);
    for (uint64_t nodes = 1; self->heap.count;) {
        const uint32_t index = take_first(self);
        const uint64_t cost = cost_of(self, index);
        if (nodes + cost > self->budget.max_nodes || (cost && is_mere_outline(self, index)))
            continue;
        const size_t undivided = self->parts.count;
        divide(self, index);
        if (cost && !has_room_for(self, index)) {
            self->parts.count = undivided;
            continue;
        }
        nodes += cost;
        show(self, index);
    }
}

/* The group of each node, named by its first part. OG_NONE stands for that of the node above. */
static uint32_t *group_nodes(const folder *self)
{
    uint32_t *groups = og_alloc_none(self->graph->nodes.count);
    uint32_t hidden = OG_NONE; /* the group that the next hidden sibling joins */
    for (uint32_t i = 1; i < self->parts.count; i++) {
        const part *each = &self->parts.items[i];
        if (i == self->parts.items[each->parent].first_child ||
            (each->is_shown && each->kind != STRAND))
            hidden = OG_NONE;
        if (!each->is_shown)
            hidden = OG_MIN(hidden, i);
        if (each->kind == STEP)
            groups[each->node] = each->is_shown ? i : hidden;
        for (uint32_t child = each->first; child < each->end && !each->is_shown; child++)
            groups[self->strands.children[child]] = hidden;
    }
    return groups;
}

og_graph og_fold(const og_graph *graph, og_budget budget)
{
    folder self = {graph, og_strands_of(graph), .budget = budget};
    weigh_nodes(&self);
    show_heaviest(&self);
    uint32_t *groups = group_nodes(&self);
    uint32_t *class_of_group = og_alloc_none(self.parts.count);
    free(self.work_from);
    free(self.leads_to_critical);
    free(self.parts.items);
    free(self.heap.items);
    og_strands_free(&self.strands);

    og_partition partition = og_partition_new(graph, OG_CLASSES_FOLD);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        if (groups[n] == OG_NONE)
            groups[n] = groups[graph->nodes.items[n].up];
        uint32_t *class = &class_of_group[groups[n]];
        if (*class == OG_NONE)
            *class = og_start_class(&partition, graph, n);
        partition.class_of[n] = *class;
    }
    free(class_of_group);
    free(groups);
    return og_contract_into_groups(graph, &partition);
}
