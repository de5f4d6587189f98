#include "view/collapse/shapes.h"

#include "base/containers/bitset.h"
#include "base/text.h"
#include "base/threads.h"
#include "view/collapse/repeats.h"
#include "view/edges.h"

#include <pthread.h>

enum {
    HAS_PREDECESSOR = 1,
    HAS_SUCCESSOR = 2
};

enum {
    MAX_STEPS_TIED = 64
};

typedef OG_ARRAY(uint64_t) keys;

/* What all threads share. */
typedef struct {
    og_shapes shapes;
    og_id_map nest_by_hash;
    pthread_mutex_t lock;   /* for the nests and their map */
    og_bitset *is_deferred; /* by strand: some strand below it lies in another range of nodes */
} results;

/* Each thread has a copy. Only the fields from `strand` on differ between the copies. */
typedef struct {
    const og_view *view;
    const og_hierarchy *tree;
    og_collapsing collapsing;
    results *shared;
    uint64_t *hashes;
    uint64_t *site_keys, *phase_keys; /* by site or frame, plus one, so that OG_NONE comes first */
    /* By strand: the node that its last node leads to, and whether it has links. */
    const og_column *exits;
    og_column own_exits, links;
    /* By strand, plus one: a node outside it that joins some task below it; or 0. */
    uint32_t *outer_joins;

    /* Of the strand that is being hashed. */
    uint32_t strand;
    og_range nodes;
    keys steps, children;
    /* By step: how many steps later its last task is joined, if that is within a short period. */
    OG_ARRAY(uint8_t) overhangs;
    og_indices far_joins; /* the steps that join a task from further back than that */
} hasher;

static OG_INLINE uint64_t node_key(const hasher *self, uint32_t node)
{
    const og_forest *forest = self->view->forest;
    const og_dag *dag = self->view->dag;
    const uint64_t flags = og_get(&forest->flags, node);
    const uint32_t task = og_get_index(&forest->task, node);
    uint64_t key = flags % OG_KIND_LIMIT << 16 | (uint64_t)og_type_of(dag, task) << 8;
    if (flags % OG_KIND_LIMIT != OG_NODE_THREAD)
        key |= og_get(&forest->threads, node) << 32;
    if (flags & OG_WAITS_FOR_DESCENDANTS)
        key |= 2;
    if (flags & OG_IS_INCOMPLETE)
        key |= 1;
    if (flags & OG_HAS_STOPPED)
        key |= 4;
    /* These three are hashes already, so odd factors keep them apart. */
    return og_hash(key, self->site_keys[og_get(&forest->site, node) + 1] +
                            3 * self->site_keys[og_get(&dag->tasks.site, task) + 1] +
                            5 * self->phase_keys[og_get(&forest->scope, node) + 1]);
}

static void note_edges(hasher *self)
{
    const og_forest *forest = self->view->forest;
    og_view_edges in = og_all_edges(self->view);
    for (og_view_edge edge; og_next_view_edge(&in, &edge);) {
        /* Messages are no part of a shape: the kinds of a rank's nodes say how it communicates,
         * whoever its partners are. */
        if (edge.is_tree_edge || og_edge_kinds[edge.kind].is_between_peers)
            continue;
        const uint32_t from = og_strand_of(forest, edge.from);
        const uint32_t to = og_strand_of(forest, edge.to);
        /* Threads that a loop joins one by one are alike, though each has a join of its own. */
        if (og_edge_kinds[edge.kind].is_link ||
            og_node_kinds[og_kind_of(forest, edge.to)].removal == OG_MOVE_JOIN) {
            og_set(&self->links, from, og_get(&self->links, from) | HAS_SUCCESSOR);
            og_set(&self->links, to, og_get(&self->links, to) | HAS_PREDECESSOR);
        } else if (to != from) {
            og_set_index(&self->own_exits, from, edge.to);
        }
    }
    self->exits = &self->own_exits;
}

/* A key for the node `target` that joins a child of `origin`. A near target is keyed by its
 * distance, so that iterations which each join their own tasks look alike. A far target is keyed by
 * its position, so that iterations which share one join look alike. */
static OG_INLINE uint64_t target_key(hasher *self, uint32_t origin, uint32_t target)
{
    if (target == OG_NONE)
        return 0;
    if (target < self->nodes.first || target >= self->nodes.end) {
        self->outer_joins[self->strand] = target + 1;
        return 1;
    }
    const uint32_t distance = target - origin;
    if (distance > OG_SHORT_PERIOD || distance == 0) {
        if (!self->far_joins.count || OG_LAST(self->far_joins) != target - self->nodes.first)
            OG_PUSH(self->far_joins, target - self->nodes.first);
        return (uint64_t)(target - self->nodes.first) << 32;
    }
    uint8_t *overhang = &OG_LAST(self->overhangs);
    *overhang = (uint8_t)OG_MAX(*overhang, distance - 1);
    return 1 + distance;
}

OG_COMPARATOR(compare_keys, uint64_t, OG_COMPARE(*a, *b))

static uint64_t sum_distinct(keys *all)
{
    if (all->count == 1)
        return all->items[0];
    if (all->count == 2)
        return all->items[0] + all->items[1];
    OG_SORT(*all, compare_keys);
    uint64_t sum = 0;
    OG_EACH (key, *all)
        if (key == all->items || key[0] != key[-1])
            sum += *key;
    return sum;
}

/* A sum, since the order in which siblings were created is no part of the shape. */
static OG_INLINE uint64_t children_key(hasher *self, uint32_t origin)
{
    const og_range children = og_children_at(&self->tree->children, origin);
    uint64_t sum = 0;
    self->children.count = 0;
    for (uint32_t i = children.first; i < children.end; i++) {
        const uint32_t child = og_child_strand(self->tree, i);
        uint64_t *key = &self->hashes[child];
        /* A collective's join point hangs from one rank, but belongs to all. */
        if ((self->view->dag->has_messages || self->view->dag->has_wakes) &&
            og_kind_of(self->view->forest, og_head_of(self->view->forest, child)) ==
                OG_NODE_JOIN_POINT)
            continue;
        *key = og_hash(*key, target_key(self, origin, og_get_index(self->exits, child)));
        *key = og_hash(*key, target_key(self, origin, self->outer_joins[child] - 1));
        const uint64_t with_level = og_hash(*key, og_level_of(self->tree, child));
        if (self->collapsing < OG_COLLAPSE_LOOSELY)
            sum += with_level;
        else if (!self->children.count || OG_LAST(self->children) != with_level)
            OG_PUSH(self->children, with_level);
    }
    return self->children.count ? sum_distinct(&self->children) : sum;
}

/* Makes a short parallel region repeat as a whole or not at all, since an iteration could otherwise
 * end inside it. A short region has at most one barrier, as that of a single construct. */
static void tie_short_regions(hasher *self)
{
    const og_forest *forest = self->view->forest;
    uint64_t *steps = self->steps.items;
    for (uint32_t end = 1; end < self->steps.count; end++) {
        if (og_kind_of(forest, self->nodes.first + end) != OG_NODE_PARALLEL_END)
            continue;
        uint32_t begin = end - 1;
        if (begin && og_kind_of(forest, self->nodes.first + begin) == OG_NODE_BARRIER)
            begin--;
        if (og_kind_of(forest, self->nodes.first + begin) != OG_NODE_PARALLEL_BEGIN)
            continue;
        const uint64_t whole = og_hash(og_hash(steps[begin], steps[end - 1]), steps[end]);
        for (uint32_t step = begin; step <= end; step++)
            steps[step] = og_hash(whole, step - begin);
    }
}

/* Otherwise a change of order could put a join before the tasks that it waits for. */
static bool joins_each_step_at_once(const hasher *self)
{
    OG_EACH (overhang, self->overhangs)
        if (*overhang)
            return false;
    return !self->far_joins.count;
}

/* The steps of a region stay with that region and, unless it is long, in the loop of its start. */
static void merge_same_lines(const hasher *self, og_loop_nest *nest)
{
    const uint32_t count = self->nodes.end - self->nodes.first;
    og_line_of_step *steps = og_alloc(count, sizeof *steps);
    uint32_t region = OG_NONE;
    for (uint32_t step = 0; step < count; step++) {
        const og_node_kind kind = og_kind_of(self->view->forest, self->nodes.first + step);
        const uint64_t around = region == OG_NONE ? 0 : steps[region].key;
        steps[step] = (og_line_of_step){og_hash(around, node_key(self, self->nodes.first + step)),
                                        region, false};
        if (kind == OG_NODE_PARALLEL_BEGIN)
            region = step;
        if (kind != OG_NODE_PARALLEL_END || region == OG_NONE)
            continue;
        for (uint32_t i = region + 1; step - region <= MAX_STEPS_TIED && i <= step; i++)
            steps[i].is_tied = true;
        region = OG_NONE;
    }
    og_merge_same_lines(nest, steps, count);
    free(steps);
}

static bool find_loop_nest(hasher *self, og_loop_nest *nest)
{
    tie_short_regions(self);
    /* The head is in no loop, even where a selection begins in the middle of one. */
    self->steps.items[0]++;
    /* Merged loosely, a step that joins from far back would seem to join in each iteration, or in
     * the wrong one. */
    const bool is_loose = self->collapsing >= OG_COLLAPSE_LOOSELY;
    for (size_t i = 0; is_loose && i < self->far_joins.count; i++) {
        uint64_t *key = &self->steps.items[self->far_joins.items[i]];
        *key = og_hash(*key, self->far_joins.items[i]);
    }
    const og_steps steps = {self->steps.items, self->overhangs.items, (uint32_t)self->steps.count};
    if (!og_find_loop_nest(nest, steps, is_loose))
        return false;
    if (self->collapsing == OG_COLLAPSE_LINES && joins_each_step_at_once(self))
        merge_same_lines(self, nest);
    return true;
}

/* Strands of one shape share a nest. */
static void find_loops(hasher *self)
{
    results *shared = self->shared;
    const uint64_t hash = self->hashes[self->strand];
    pthread_mutex_lock(&shared->lock);
    uint32_t nest = og_id_map_get(&shared->nest_by_hash, hash);
    pthread_mutex_unlock(&shared->lock);
    og_loop_nest found;
    if (nest == OG_NONE && find_loop_nest(self, &found)) {
        pthread_mutex_lock(&shared->lock);
        nest = og_id_map_intern(&shared->nest_by_hash, hash, (uint32_t)shared->shapes.nests.count);
        OG_PUSH(shared->shapes.nests, found);
        pthread_mutex_unlock(&shared->lock);
    }
    if (nest != OG_NONE)
        shared->shapes.nest_numbers[self->strand] = nest + 1;
}

/* Most strands are short, and have no two steps alike. */
static OG_INLINE bool may_have_loops(const keys *steps)
{
    return steps->count > 3 || (steps->count == 3 && steps->items[1] == steps->items[2]);
}

/* A worker of a pool only waits for signals and gives them, and chance decides how often and in
 * which order. So its shape has just the set of those steps, and they are all one loop. */
static void hash_as_worker(hasher *self)
{
    const og_forest *forest = self->view->forest;
    const uint32_t count = (uint32_t)self->steps.count;
    const og_range below = og_children_of_range(&self->tree->children, self->nodes);
    if (below.first != below.end)
        return;
    uint64_t *calls = og_alloc(count, sizeof *calls);
    uint32_t step = 1;
    for (; step + 1 < count; step++) {
        const og_node node = og_node_at(forest, self->nodes.first + step);
        if ((node.kind != OG_NODE_SIGNAL && node.kind != OG_NODE_WAKE) || node.has_stopped)
            break;
        calls[step - 1] = (uint64_t)(node.kind == OG_NODE_SIGNAL) << 32 | node.site;
    }
    og_loop_nest nest;
    if (step + 1 == count &&
        og_make_unordered_loop(&nest, calls, count - 2, &self->hashes[self->strand])) {
        self->hashes[self->strand] = og_hash(
            self->hashes[self->strand] + og_get(&self->links, self->strand),
            og_hash(node_key(self, self->nodes.first), node_key(self, self->nodes.end - 1)));
        pthread_mutex_lock(&self->shared->lock);
        OG_PUSH(self->shared->shapes.nests, nest);
        self->shared->shapes.nest_numbers[self->strand] =
            (uint32_t)self->shared->shapes.nests.count;
        pthread_mutex_unlock(&self->shared->lock);
    }
    free(calls);
}

static void hash_strand(hasher *self)
{
    uint64_t key = og_get(&self->links, self->strand);
    uint64_t children = 0;
    self->steps.count = self->overhangs.count = self->far_joins.count = 0;
    OG_PUSH(self->overhangs, 0);
    for (uint32_t node = self->nodes.first; node < self->nodes.end; node++) {
        const uint64_t step = og_hash(node_key(self, node), children);
        OG_PUSH(self->steps, step);
        OG_PUSH(self->overhangs, 0);
        key = og_hash(key, step);
        children = children_key(self, node);
    }
    self->hashes[self->strand] = og_hash(key, children);
    if (self->collapsing < OG_COLLAPSE_ALL || !may_have_loops(&self->steps))
        return;
    if (self->view->dag->has_wakes)
        hash_as_worker(self);
    if (!self->shared->shapes.nest_numbers[self->strand])
        find_loops(self);
}

static void hash_names(hasher *self)
{
    const og_names *names = &self->view->dag->names;
    const og_frames *frames = self->view->frames;
    self->site_keys = og_site_keys(names, false);
    self->phase_keys = og_alloc(frames->count + 1, sizeof *self->phase_keys);
    for (size_t i = 0; i < frames->count; i++)
        self->phase_keys[i + 1] =
            og_hash_text(og_string_at(&names->strings, frames->items[i].phase), true);
}

static size_t range_of(const og_forest *forest, uint32_t strand)
{
    return og_head_of(forest, strand) / OG_RANGE_LENGTH;
}

/* A strand is hashed after all strands below it. Threads take ranges of nodes, so a strand with a
 * descendant in another range must wait until they are done. */
static og_bitset *find_deferred(const og_forest *forest)
{
    og_bitset *is_deferred = og_bitset_new(og_strand_count(forest));
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        if (og_origin_of(forest, strand) == OG_NONE)
            continue;
        const uint32_t above = og_strand_of(forest, og_origin_of(forest, strand));
        if (og_bitset_has(is_deferred, strand) ||
            range_of(forest, above) != range_of(forest, strand))
            og_bitset_add(is_deferred, above);
    }
    return is_deferred;
}

/* Takes either the deferred ones among `strands`, or the others. */
static void hash_strands(hasher self, og_range strands, bool takes_deferred)
{
    for (self.strand = strands.end; self.strand-- > strands.first;) {
        if (og_bitset_has(self.shared->is_deferred, self.strand) != takes_deferred)
            continue;
        self.nodes = og_nodes_of(self.view->forest, self.strand);
        hash_strand(&self);
    }
    OG_FREE(self.steps.items, self.children.items, self.overhangs.items, self.far_joins.items);
}

/* The strands whose heads lie in the range. */
static void hash_range(void *data, size_t range)
{
    const hasher *self = data;
    const og_forest *forest = self->view->forest;
    const og_range nodes = og_range_at(og_node_count(forest), range);
    const uint32_t first = nodes.first ? og_strand_of(forest, nodes.first - 1) + 1 : 0;
    hash_strands(*self, (og_range){first, og_strand_of(forest, nodes.end - 1) + 1}, false);
}

og_shapes og_shapes_of(const og_view *view, const og_hierarchy *tree, og_collapsing collapsing)
{
    const uint32_t count = og_strand_count(view->forest);
    results shared = {
        .shapes.hashes = og_alloc(count, sizeof(uint64_t)),
        .shapes.nest_numbers = og_alloc(count, sizeof(uint32_t)),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .is_deferred = find_deferred(view->forest),
    };
    hasher self = {
        .view = view,
        .tree = tree,
        .collapsing = collapsing,
        .shared = &shared,
        .hashes = shared.shapes.hashes,
        .exits = &view->dag->exit,
        .own_exits = og_column_of_none(count),
        .links = og_column_of(count, 0),
        .outer_joins = og_alloc(count, sizeof(uint32_t)),
    };
    hash_names(&self);
    if (view->base || view->has_task_links)
        note_edges(&self);
    const size_t ranges = og_range_count(og_view_size(view));
    og_parallel_for(ranges, ranges, hash_range, &self);
    hash_strands(self, (og_range){0, count}, true);
    pthread_mutex_destroy(&shared.lock);
    og_id_map_free(&shared.nest_by_hash);
    OG_FREE(shared.is_deferred, self.site_keys, self.phase_keys, self.outer_joins);
    og_column_free(&self.own_exits);
    og_column_free(&self.links);
    return shared.shapes;
}

void og_shapes_free(og_shapes *shapes)
{
    OG_EACH (nest, shapes->nests)
        og_loop_nest_free(nest);
    OG_FREE(shapes->hashes, shapes->nests.items, shapes->nest_numbers);
}
