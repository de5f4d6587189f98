/* Collapsing merges siblings of one shape, and the iterations of a loop.
 *
 * Strands are visited from the top down. Two strands share their supernodes if they have the same
 * shape, and their origins are in one supernode. A later iteration of a loop goes into the
 * supernodes of the first iteration, and so do the strands that hang from it. Among siblings with
 * dependences, a sequence of levels that repeats counts as a loop too. */
#include "view/collapse/frames.h"
#include "view/collapse/ranks.h"
#include "view/collapse/repeats.h"
#include "view/collapse/shapes.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

enum {
    /* Most supernodes have few kinds of strand hanging from them. A short list finds those faster
     * than a large hash table. */
    MAX_LIST_LENGTH = 4,
    MAX_RANKS_KEPT_APART = 8,
    MAX_CHILDREN_KEPT_APART = 32
};

/* What a strand inherits from its origin. */
typedef struct {
    uint32_t origin; /* a supernode */
    uint32_t level;  /* after the levels that repeat are merged */
    uint32_t loop;
    bool is_in_loop_of_levels;
} context;

/* A kind is a set of strands that share their supernodes. */
typedef struct {
    uint32_t example; /* the first strand */
    uint32_t first_supernode;
    uint32_t next; /* the next kind with the same origin */
} strand_kind;

typedef struct {
    const og_view *base;
    const og_forest *forest;
    bool merges_iterations;
    og_hierarchy tree;
    og_shapes shapes;
    og_rank_classes classes; /* `leaders` is NULL unless similar ranks merge */
    og_partition partition;

    /* The contexts, by strand. The columns are sparse, and hold a loop plus one. */
    uint32_t *origins;
    og_column levels, strand_loops, in_loop_of_levels;

    OG_ARRAY(strand_kind) kinds;
    og_indices first_kinds; /* by supernode: the first kind that hangs from it */
    og_id_map other_kinds;

    og_loops loops;
    og_id_map loops_of_levels;
    /* Sparse, by supernode: the innermost loop around it, plus one; and how often it runs in the
     * loop on its own strand, minus one. */
    og_column supernode_loops, min_iterations, max_iterations;
    OG_ARRAY(uint64_t) level_keys;
    og_repeats level_repeats;
} collapser;

static OG_INLINE context context_of(const collapser *self, uint32_t strand)
{
    return (context){self->origins[strand], (uint32_t)og_get_sparse(&self->levels, strand),
                     (uint32_t)og_get_sparse(&self->strand_loops, strand) - 1,
                     og_get_sparse(&self->in_loop_of_levels, strand)};
}

static OG_INLINE void set_context(collapser *self, uint32_t strand, const context *inherited)
{
    self->origins[strand] = inherited->origin;
    og_add_sparse(&self->levels, strand, inherited->level);
    og_add_sparse(&self->strand_loops, strand, (uint32_t)(inherited->loop + 1));
    og_add_sparse(&self->in_loop_of_levels, strand, inherited->is_in_loop_of_levels);
}

static uint32_t frame_of(const collapser *self, uint32_t node)
{
    return og_get_index(&self->forest->scope, node);
}

/* A level's key is a Bloom filter of its shapes. It ignores how many strands have each shape, since
 * the levels of a matrix factorisation shrink from one iteration to the next. */
static void find_repeating_levels(collapser *self, og_range children)
{
    self->level_keys.count = self->level_repeats.count = 0;
    if (!self->merges_iterations)
        return;
    for (uint32_t i = children.first; i < children.end; i++) {
        const uint32_t child = og_child_strand(&self->tree, i);
        const uint64_t shape = self->shapes.hashes[child];
        while (!self->level_keys.items || self->level_keys.count <= og_level_of(&self->tree, child))
            OG_PUSH(self->level_keys, 0);
        OG_LAST(self->level_keys) |= 1ULL << shape % 64 | 1ULL << (shape >> 32) % 64;
    }
    og_find_repeats(self->level_keys.items, NULL, (uint32_t)self->level_keys.count, OG_SHORT_PERIOD,
                    &self->level_repeats);
}

static uint32_t loop_of_levels(collapser *self, const context *around, const og_repeat *repeat,
                               uint32_t head)
{
    const uint64_t key =
        (uint64_t)around->origin << 32 | (uint64_t)(repeat - self->level_repeats.items);
    const uint32_t loop =
        og_id_map_intern(&self->loops_of_levels, key, (uint32_t)self->loops.count);
    if (loop >= self->loops.count)
        OG_PUSH(self->loops,
                (og_loop){around->loop, frame_of(self, head), {repeat->times, repeat->times}});
    og_times *iterations = &self->loops.items[loop].iterations;
    iterations->min = OG_MIN(iterations->min, repeat->times);
    iterations->max = OG_MAX(iterations->max, repeat->times);
    return loop;
}

/* Moves a loop outwards, to a frame that contains `strand`. This is called only for the first
 * strand of a kind, which is the one that is drawn; the others may be in any process or iteration.
 * A phase that is itself a task lies inside the loop. */
static void widen_loop_of_levels(collapser *self, uint32_t loop, uint32_t strand)
{
    const uint32_t node =
        OG_MIN(og_origin_of(self->forest, strand), og_head_of(self->forest, strand));
    uint32_t *frame = &self->loops.items[loop].frame;
    *frame = og_common_frame(self->base->frames, *frame, frame_of(self, node));
}

static void pass_context_by_level(collapser *self, og_range children, const context *around)
{
    find_repeating_levels(self, children);
    const og_repeats *repeats = &self->level_repeats;
    size_t next = 0;      /* the first repeat that has not ended */
    uint32_t skipped = 0; /* the levels that the earlier repeats have merged away */
    for (uint32_t i = children.first; i < children.end; i++) {
        const uint32_t child = og_child_strand(&self->tree, i);
        const uint32_t level = og_level_of(&self->tree, child);
        while (next < repeats->count && og_end_of_repeat(repeats->items[next]) <= level)
            skipped += og_items_saved(repeats->items[next++]);
        context inherited = {around->origin, level - skipped, around->loop, false};
        if (next < repeats->count && repeats->items[next].first <= level) {
            const og_repeat *repeat = &repeats->items[next];
            inherited.level -= (level - repeat->first) / repeat->period * repeat->period;
            inherited.loop = loop_of_levels(self, around, repeat, og_head_of(self->forest, child));
            inherited.is_in_loop_of_levels = true;
        }
        set_context(self, child, &inherited);
    }
}

static OG_INLINE void pass_context_down(collapser *self, uint32_t origin, context around)
{
    const og_range children = og_children_at(&self->tree.children, origin);
    if (self->base->has_task_links && children.first < children.end) {
        pass_context_by_level(self, children, &around);
        return;
    }
    for (uint32_t i = children.first; i < children.end; i++)
        set_context(self, og_child_strand(&self->tree, i), &around);
}

static OG_INLINE void add_supernode(collapser *self, uint32_t first_member, uint32_t loop,
                                    og_times iterations)
{
    const uint32_t supernode = self->partition.count++;
    og_append_index(&self->partition.first_members, first_member);
    OG_PUSH(self->first_kinds, OG_NONE);
    og_add_sparse(&self->supernode_loops, supernode, (uint32_t)(loop + 1));
    og_add_sparse(&self->min_iterations, supernode, iterations.min - 1);
    og_add_sparse(&self->max_iterations, supernode, iterations.max - 1);
}

static void add_supernodes_in_loops(collapser *self, og_range nodes, const og_loop_nest *nest,
                                    uint32_t around)
{
    uint32_t *first_nodes = og_alloc(nest->statements.count, sizeof *first_nodes);
    for (uint32_t node = nodes.end; node-- > nodes.first;)
        first_nodes[nest->statement_of[node - nodes.first]] = node;
    const uint32_t first_loop = (uint32_t)self->loops.count;
    OG_EACH (loop, nest->loops) {
        const uint32_t outer = loop->outer == OG_NONE ? around : first_loop + loop->outer;
        uint32_t frame = frame_of(self, first_nodes[loop->statements.first] - 1);
        for (uint32_t statement = loop->statements.first; statement < loop->statements.end;
             statement++)
            frame =
                og_common_frame(self->base->frames, frame, frame_of(self, first_nodes[statement]));
        OG_PUSH(self->loops, (og_loop){outer, frame, loop->iterations});
    }
    for (size_t i = 0; i < nest->statements.count; i++) {
        const og_statement *statement = &nest->statements.items[i];
        add_supernode(self, first_nodes[i],
                      statement->loop == OG_NONE ? around : first_loop + statement->loop,
                      statement->visits);
    }
    free(first_nodes);
}

/* Makes the supernodes of a new kind, whose first strand is `strand`. */
static void add_supernodes(collapser *self, uint32_t strand, og_range nodes,
                           const og_loop_nest *nest)
{
    const uint32_t around = context_of(self, strand).loop;
    OG_PUSH(self->kinds, (strand_kind){strand, self->partition.count, OG_NONE});
    og_append_index(&self->partition.origins, self->origins[strand]);
    if (context_of(self, strand).is_in_loop_of_levels)
        widen_loop_of_levels(self, around, strand);
    if (nest) {
        add_supernodes_in_loops(self, nodes, nest, around);
        return;
    }
    for (uint32_t node = nodes.first; node < nodes.end; node++)
        add_supernode(self, node, around, (og_times){1, 1});
}

static bool is_of_kind(const collapser *self, uint32_t strand, uint32_t kind)
{
    const uint32_t example = self->kinds.items[kind].example;
    return self->shapes.hashes[strand] == self->shapes.hashes[example] &&
           og_get_sparse(&self->levels, strand) == og_get_sparse(&self->levels, example);
}

/* The index of the strand's kind. For a new kind, that is the number of kinds so far. */
static uint32_t find_kind(collapser *self, uint32_t strand)
{
    const uint32_t next = (uint32_t)self->kinds.count;
    const uint32_t origin = self->origins[strand];
    if (origin < self->first_kinds.count) {
        uint32_t *kind = &self->first_kinds.items[origin];
        for (int i = 0; i < MAX_LIST_LENGTH; i++, kind = &self->kinds.items[*kind].next) {
            if (*kind == OG_NONE)
                *kind = next;
            if (*kind == next || is_of_kind(self, strand, *kind))
                return *kind;
        }
    }
    const uint64_t where = (uint64_t)origin << 32 | og_get_sparse(&self->levels, strand);
    return og_id_map_intern(&self->other_kinds, og_hash(where, self->shapes.hashes[strand]), next);
}

static void take_strand(collapser *self, uint32_t strand)
{
    const og_range nodes = og_nodes_of(self->forest, strand);
    const og_loop_nest *nest = og_loop_nest_of(&self->shapes, strand);
    /* Where ranks are drawn once, a collective needs no node at which they meet. */
    if (self->classes.leaders && !self->base->dag->has_wakes && self->origins[strand] != OG_NONE &&
        og_kind_of(self->forest, nodes.first) == OG_NODE_JOIN_POINT) {
        og_append_index(&self->partition.supernode_of, OG_NONE);
        return;
    }
    const uint32_t kind = find_kind(self, strand);
    if (kind >= self->kinds.count)
        add_supernodes(self, strand, nodes, nest);
    const uint32_t first = self->kinds.items[kind].first_supernode;
    for (uint32_t node = nodes.first; node < nodes.end; node++) {
        const uint32_t supernode =
            first + (nest ? nest->statement_of[node - nodes.first] : node - nodes.first);
        og_append_index(&self->partition.supernode_of, supernode);
        /* The strands that hang from a node belong to the next node's step. */
        uint32_t step = first;
        context around = {supernode, 0, OG_NONE, false};
        if (node + 1 < nodes.end) {
            step = nest ? first + nest->statement_of[node + 1 - nodes.first] : supernode + 1;
            around.origin = step - 1;
        }
        around.loop = (uint32_t)og_get_sparse(&self->supernode_loops, step) - 1;
        pass_context_down(self, node, around);
    }
}

/* Whether the edge leads from the end of one iteration to the collective that begins the next. */
static bool arrives_from_last_iteration(const collapser *self, const og_view_edge *edge)
{
    const uint32_t next = og_next_on_strand(self->forest, edge->from);
    return next != OG_NONE &&
           (og_kind_of(self->forest, next) == OG_NODE_COLLECTIVE ||
            og_kind_of(self->forest, next) == OG_NODE_THREAD_BARRIER) &&
           og_kind_of(self->forest, edge->to) == OG_NODE_JOIN_POINT &&
           og_get(&self->partition.supernode_of, next) <=
               og_get(&self->partition.supernode_of, edge->from);
}

/* A loop's frame already says that each iteration depends on the one before, so edges that say the
 * same are left out. */
static bool is_implied(const void *data, const og_view_edge *edge)
{
    const collapser *self = data;
    if (self->classes.leaders && og_is_within_class(&self->classes, self->base, edge))
        return true;
    if (edge->kind == OG_EDGE_ARRIVE || edge->kind == OG_EDGE_MEET)
        return arrives_from_last_iteration(self, edge);
    if (edge->kind != OG_EDGE_DEPEND)
        return false;
    const context before = context_of(self, og_strand_of(self->forest, edge->from));
    const context after = context_of(self, og_strand_of(self->forest, edge->to));
    /* A device's stream runs on from the last kernel of one iteration to the first of the next. */
    if (og_kind_of(self->forest, edge->to) == OG_NODE_DEVICE && before.loop != OG_NONE &&
        after.loop != OG_NONE &&
        og_get(&self->partition.supernode_of, edge->from) >=
            og_get(&self->partition.supernode_of, edge->to))
        return true;
    return before.is_in_loop_of_levels && before.origin == after.origin &&
           before.level >= after.level && before.loop == after.loop;
}

/* Counts how many siblings of `level` each supernode has, and widens its range of `times` to that.
 * `counts` is by summary, and all zero before and after. `found` is only a buffer. */
static OG_INLINE void count_in_level(const collapser *self, const og_view *view, og_range level,
                                     uint32_t *counts, og_indices *found)
{
    found->count = 0;
    for (uint32_t i = level.first; i < level.end; i++) {
        const uint32_t head = og_get_index(&view->node_of, og_child(&self->tree.children, i));
        const uint32_t summary = head == OG_NONE ? head : og_get_index(&view->summary_index, head);
        if (summary != OG_NONE && !counts[summary]++)
            OG_PUSH(*found, summary);
    }
    OG_EACH (summary, *found) {
        og_summary *sum = &view->summaries.items[*summary];
        sum->min_times = OG_MIN(sum->min_times, counts[*summary]);
        sum->times = OG_MAX(sum->times, counts[*summary]);
        counts[*summary] = 0;
    }
}

/* Sets `times` and `min_times`. For the head of a strand they count merged siblings, and for any
 * other node the iterations of its loop. */
static void count_repeats(const collapser *self, og_view *view)
{
    if (!view->summaries.count)
        return;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        og_summary *sum = og_own_summary(view, node);
        if (!sum)
            continue;
        sum->times = (uint32_t)og_get_sparse(&self->max_iterations, node) + 1;
        sum->min_times = (uint32_t)og_get_sparse(&self->min_iterations, node) + 1;
        if (og_begins_strand(view->forest, node))
            sum->min_times = UINT32_MAX;
    }
    uint32_t *counts = og_alloc(view->summaries.count, sizeof *counts);
    og_indices found = {0};
    for (og_range siblings = {0, 0}; siblings.end < og_strand_count(self->forest);) {
        const uint32_t origin =
            og_origin_of(self->forest, og_child_strand(&self->tree, siblings.end));
        const og_range all =
            og_children_at(&self->tree.children, OG_MIN(origin, og_node_count(self->forest)));
        siblings = (og_range){siblings.end, all.end};
        if (self->base->has_task_links)
            siblings = og_first_level(&self->tree, siblings);
        count_in_level(self, view, siblings, counts, &found);
    }
    OG_FREE(found.items, counts);
}

static void tell_processes_apart(collapser *self)
{
    const og_column *processes = &self->base->dag->tasks.process;
    for (uint32_t strand = 0; strand < og_strand_count(self->forest); strand++) {
        const uint32_t task = og_get_index(&self->forest->task, og_head_of(self->forest, strand));
        if (og_origin_of(self->forest, strand) == OG_NONE)
            self->shapes.hashes[strand] =
                og_hash(self->shapes.hashes[strand], og_get(processes, task));
    }
}

static bool aligns_ranks(const og_view *base, og_collapsing collapsing)
{
    return collapsing >= OG_COLLAPSE_RANKS && base->dag->has_messages &&
           base->dag->processes.count > 1;
}

static void find_supernodes(collapser *self, og_collapsing collapsing, bool keeps_processes_apart)
{
    self->shapes = og_shapes_of(self->base, &self->tree, collapsing);
    if (keeps_processes_apart)
        tell_processes_apart(self);
    else if (aligns_ranks(self->base, collapsing))
        self->classes = og_align_ranks(&self->shapes, self->base, &self->tree);
    pass_context_down(self, og_node_count(self->forest), (context){OG_NONE, 0, OG_NONE, false});
    for (uint32_t strand = 0; strand < og_strand_count(self->forest); strand++)
        take_strand(self, strand);
    og_shapes_free(&self->shapes);
    og_id_map_free(&self->other_kinds);
    og_id_map_free(&self->loops_of_levels);
    OG_FREE(self->kinds.items, self->first_kinds.items, self->level_keys.items,
            self->level_repeats.items);
}

static og_view *collapse(og_view *base, og_collapsing collapsing, bool keeps_processes_apart)
{
    const uint32_t strands = og_strand_count(base->forest);
    collapser self = {
        .base = base,
        .forest = base->forest,
        .merges_iterations = collapsing >= OG_COLLAPSE_ALL,
        .tree = og_hierarchy_of(base),
        .partition = {.merge_kind = OG_MERGE_REPEATS},
        .origins = og_alloc(strands, sizeof(uint32_t)),
    };
    find_supernodes(&self, collapsing, keeps_processes_apart);
    const og_edge_filter filter = {is_implied, &self};
    if (base->has_links)
        self.partition.filter = &filter;
    og_view *view = og_contract(base, &self.partition);
    og_note_operation(view, OG_OP_COLLAPSE, collapsing);
    view->merges_lines = collapsing == OG_COLLAPSE_LINES;
    count_repeats(&self, view);
    og_add_loop_frames(view, &self.loops, &self.supernode_loops);
    og_settle_process_frames(view);
    if (self.classes.leaders)
        og_describe_ranks(view, &self.classes);

    og_hierarchy_free(&self.tree);
    OG_FREE(self.origins, self.loops.items, self.classes.leaders);
    og_column_free(&self.levels);
    og_column_free(&self.strand_loops);
    og_column_free(&self.in_loop_of_levels);
    og_column_free(&self.supernode_loops);
    og_column_free(&self.min_iterations);
    og_column_free(&self.max_iterations);
    return view;
}

/* The stages of a pipeline have the same shape. If their processes are merged, the messages between
 * them are dropped, and the stages seem to run side by side. So in a run of few processes, those
 * are kept apart if that saves edges. */
og_view *og_collapse(og_view *base, og_collapsing collapsing)
{
    og_view *merged = collapse(base, collapsing, false);
    const size_t max =
        base->dag->has_child_processes ? MAX_CHILDREN_KEPT_APART : MAX_RANKS_KEPT_APART;
    if (merged->dropped_edges == base->dropped_edges || base->dag->processes.count > max ||
        !og_has_merged_processes(merged->frames) || aligns_ranks(base, collapsing))
        return merged;
    og_view *apart = collapse(base, collapsing, true);
    const bool saves_edges = apart->dropped_edges < merged->dropped_edges;
    og_view_free(saves_edges ? merged : apart);
    return saves_edges ? apart : merged;
}
