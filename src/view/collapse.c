/* Merges siblings of one shape, and the rounds of a loop.
 *
 * Strands are taken from the top down. Those of one shape whose origins are in one class share
 * their classes. A later round of a loop takes the classes of the first, and what hangs from it
 * hangs from there. Levels of dependences among siblings repeat as steps do. */
#include "view/partition.h"
#include "view/shapes.h"

#include <assert.h>

/* A loop, to be drawn as a frame around its first round. */
typedef struct {
    uint32_t outer; /* the loop around it, or OG_NONE */
    uint32_t scope; /* that it stands in */
    uint32_t times;
} loop;

typedef struct {
    uint32_t loop;
    uint32_t times;                 /* of the innermost loop on its own strand, or 1 */
    uint32_t fewest, max;           /* of a head: the siblings that one origin has in this class */
    uint32_t first_head, next_head; /* a list of the first few classes that hang from one */
    uint64_t key;                   /* of a head */
} class_info;

/* What a strand is told by its origin. */
typedef struct {
    uint32_t origin; /* a class */
    uint32_t level, loop;
    bool is_in_loop_of_levels;
} placement;

/* Where an item of a sequence stands once its runs are merged. */
typedef struct {
    uint32_t position;
    uint32_t run; /* or OG_NONE */
} folded_item;

typedef struct {
    OG_ARRAY(uint64_t) keys;
    OG_ARRAY(uint8_t) overhangs;
    OG_ARRAY(folded_item) folded;
    og_runs runs;
} sequence;

typedef struct {
    const og_graph *graph;
    bool merges_rounds;
    og_strands strands;
    og_shapes shapes;
    og_partition partition;
    og_id_map head_classes, level_loops;
    placement *placed; /* by head */
    OG_ARRAY(class_info) classes;
    OG_ARRAY(loop) loops;
    sequence steps, levels;
} collapser;

static void fold_sequence(sequence *self, bool merges_rounds)
{
    self->runs.count = self->folded.count = 0;
    if (merges_rounds)
        og_find_runs(self->keys.items, self->overhangs.items, (uint32_t)self->keys.count,
                     &self->runs);
    uint32_t position = 0;
    for (uint32_t next_run = 0; self->folded.count < self->keys.count;) {
        if (next_run == self->runs.count ||
            self->runs.items[next_run].first != self->folded.count) {
            OG_PUSH(self->folded, (folded_item){position++, OG_NONE});
            continue;
        }
        const og_run run = self->runs.items[next_run];
        for (uint32_t i = 0; i < run.period * run.times; i++)
            OG_PUSH(self->folded, (folded_item){position + i % run.period, next_run});
        position += run.period;
        next_run++;
    }
}

static void sequence_free(sequence *self)
{
    free(self->keys.items);
    free(self->overhangs.items);
    free(self->folded.items);
    free(self->runs.items);
}

/* A level's key tells which shapes it has, but not how many of each: a factorisation's shrink. */
static void fold_levels(collapser *self, uint32_t origin)
{
    const og_strands *strands = &self->strands;
    self->levels.keys.count = 0;
    for (uint32_t i = strands->first_child[origin]; i < strands->first_child[origin + 1]; i++) {
        const uint32_t child = strands->children[i];
        const uint64_t shape = self->shapes.strand[child];
        while (self->levels.keys.count <= strands->level[child])
            OG_PUSH(self->levels.keys, 0);
        assert(self->levels.keys.items);
        OG_LAST(self->levels.keys) |= 1ULL << shape % 64 | 1ULL << (shape >> 32) % 64;
    }
    fold_sequence(&self->levels, self->merges_rounds);
}

static void place_children(collapser *self, uint32_t origin, placement from)
{
    const og_strands *strands = &self->strands;
    if (strands->first_child[origin] == strands->first_child[origin + 1])
        return;
    fold_levels(self, origin);
    for (uint32_t i = strands->first_child[origin]; i < strands->first_child[origin + 1]; i++) {
        const uint32_t child = strands->children[i];
        const folded_item level = self->levels.folded.items[strands->level[child]];
        placement *placed = &self->placed[child];
        *placed = from;
        placed->level = level.position;
        if (level.run == OG_NONE)
            continue;
        assert(self->levels.runs.items);
        const uint32_t times = self->levels.runs.items[level.run].times;
        placed->is_in_loop_of_levels = true;
        placed->loop = og_id_map_intern(&self->level_loops, (uint64_t)from.origin << 32 | level.run,
                                        (uint32_t)self->loops.count);
        if (placed->loop == self->loops.count)
            OG_PUSH(self->loops, (loop){from.loop, self->graph->nodes.items[child].scope, times});
        uint32_t *scope = &self->loops.items[placed->loop].scope;
        /* A phase that is a task lies in the loop, and not around it. */
        *scope = og_common_scope(self->graph, *scope,
                                 self->graph->nodes.items[OG_MIN(origin, child)].scope);
    }
}

/* Gives classes to the first strand of its kind. */
static void add_classes(collapser *self, uint32_t head, uint64_t key)
{
    const placement *placed = &self->placed[head];
    const uint32_t first_class = (uint32_t)self->classes.count;
    const og_node *nodes = self->graph->nodes.items;
    const folded_item *item = self->steps.folded.items;
    for (uint32_t n = head; n != OG_NONE; n = self->strands.next[n], item++) {
        if (first_class + item->position < self->classes.count)
            continue;
        class_info info = {placed->loop, 1, UINT32_MAX, 0, OG_NONE, OG_NONE, key};
        if (item->run != OG_NONE) {
            const og_run *run = &self->steps.runs.items[item->run];
            if (self->strands.position[n] == run->first)
                OG_PUSH(self->loops, (loop){placed->loop, nodes[nodes[n].up].scope, run->times});
            loop *added = &OG_LAST(self->loops);
            added->scope = og_common_scope(self->graph, added->scope, nodes[n].scope);
            info.loop = (uint32_t)self->loops.count - 1;
            info.times = run->times;
        }
        OG_PUSH(self->partition.up, n == head ? placed->origin : (uint32_t)self->classes.count - 1);
        OG_PUSH(self->classes, info);
    }
}

/* The class of a head, which is the next one if it is new. Few classes hang from most origins, and
 * a short list finds them faster than a large hash table. */
static uint32_t number_head(collapser *self, uint32_t origin, uint64_t key)
{
    enum {
        LONGEST_LIST = 4
    };
    const uint32_t next = (uint32_t)self->classes.count;
    uint32_t *link = origin < next ? &self->classes.items[origin].first_head : NULL;
    for (int i = 0; link && i < LONGEST_LIST; i++) {
        if (*link == OG_NONE)
            return *link = next;
        if (self->classes.items[*link].key == key)
            return *link;
        link = &self->classes.items[*link].next_head;
    }
    return og_id_map_intern(&self->head_classes, key, next);
}

static void take_strand(collapser *self, uint32_t head)
{
    const og_strands *strands = &self->strands;
    const placement placed = self->placed[head];
    self->steps.keys.count = self->steps.overhangs.count = 0;
    for (uint32_t n = head; n != OG_NONE; n = strands->next[n]) {
        /* The head is in no run, even where a selection begins in the middle of a loop. */
        OG_PUSH(self->steps.keys, self->shapes.step[n] + (n == head));
        OG_PUSH(self->steps.overhangs, self->shapes.overhang[n]);
    }
    fold_sequence(&self->steps, self->merges_rounds);

    const uint64_t key =
        og_hash((uint64_t)placed.origin << 32 | placed.level, self->shapes.strand[head]);
    const uint32_t first = number_head(self, placed.origin, key);
    if (first == self->classes.count)
        add_classes(self, head, key);

    const folded_item *item = self->steps.folded.items;
    for (uint32_t n = head; n != OG_NONE; n = strands->next[n], item++) {
        const uint32_t class = self->partition.class_of[n] = first + item->position;
        /* What hangs from a node is part of the next one's step. */
        const bool is_last = strands->next[n] == OG_NONE;
        const uint32_t step = is_last ? first : first + item[1].position;
        const class_info *info = &self->classes.items[step];
        place_children(self, n, (placement){is_last ? class : step - 1, 0, info->loop, false});
    }
}

/* The frame says that each round depends on the one before. */
static bool *find_implied_edges(const collapser *self)
{
    const og_graph *graph = self->graph;
    bool *is_implied = og_alloc(graph->edges.count, sizeof *is_implied);
    for (size_t e = 0; e < graph->edges.count; e++) {
        const og_edge *edge = &graph->edges.items[e];
        const placement *before = &self->placed[self->strands.head[edge->from]];
        const placement *after = &self->placed[self->strands.head[edge->to]];
        is_implied[e] = edge->kind == OG_EDGE_DEPEND && before->origin == after->origin &&
                        before->level >= after->level && before->loop == after->loop &&
                        before->is_in_loop_of_levels;
    }
    return is_implied;
}

/* The scope that something in `scope` and in `inside` stands in. A phase or parallel region that
 * lies in the loop is moved into its frame. */
static uint32_t enter_frame(og_graph *view, const collapser *self, uint32_t scope, uint32_t inside)
{
    enum {
        MAX_CLIMBS = 16
    };
    if (inside == OG_NONE)
        return scope;
    const uint32_t frame = (uint32_t)self->graph->scopes.count + inside;
    const uint32_t base = self->loops.items[inside].scope;
    if (scope == base)
        return frame;
    uint32_t at = scope;
    for (int climbs = 0; at != OG_NONE && climbs < MAX_CLIMBS; climbs++) {
        if (self->graph->scopes.items[at].parent == base) {
            view->scopes.items[at].parent = frame;
            break;
        }
        at = self->graph->scopes.items[at].parent;
    }
    return scope;
}

static void add_frames(og_graph *view, const collapser *self)
{
    OG_EACH (each, self->loops) {
        const uint32_t phase =
            each->scope == OG_NONE ? OG_NONE : view->scopes.items[each->scope].phase;
        const uint32_t parent = enter_frame(view, self, each->scope, each->outer);
        OG_PUSH(view->scopes,
                (og_scope){parent, phase, .times = each->times, .kind = OG_SCOPE_LOOP});
    }
    for (size_t n = 0; n < view->nodes.count; n++) {
        og_node *node = &view->nodes.items[n];
        node->scope = enter_frame(view, self, node->scope, self->classes.items[n].loop);
    }
}

/* Counts the siblings of each class, for one level of one origin after another. */
static void count_siblings(collapser *self)
{
    const og_strands *strands = &self->strands;
    const uint32_t *heads = strands->children;
    const uint32_t *class_of = self->partition.class_of;
    const og_node *nodes = self->graph->nodes.items;
    const uint32_t total = strands->first_child[self->graph->nodes.count + 1];
    uint32_t *counts = og_alloc(self->classes.count, sizeof *counts);
    for (uint32_t first = 0, end = 0; first < total; first = end) {
        for (; end < total && nodes[heads[end]].up == nodes[heads[first]].up &&
               strands->level[heads[end]] == strands->level[heads[first]];
             end++)
            counts[class_of[heads[end]]]++;
        for (uint32_t i = first; i < end; i++) {
            class_info *info = &self->classes.items[class_of[heads[i]]];
            uint32_t *count = &counts[class_of[heads[i]]];
            info->fewest = *count ? OG_MIN(info->fewest, *count) : info->fewest;
            info->max = OG_MAX(info->max, *count);
            *count = 0;
        }
    }
    free(counts);
}

static void count_repeats(og_graph *view, const collapser *self)
{
    for (size_t n = 0; n < view->nodes.count; n++) {
        const class_info *info = &self->classes.items[n];
        const bool is_head = view->nodes.items[n].begins_strand;
        view->summaries[n].times = is_head ? info->max : info->times;
        view->summaries[n].min_times = is_head ? info->fewest : info->times;
    }
}

/* A process's frame says how many others look like it. */
static void count_processes(og_graph *view, const collapser *self)
{
    const og_graph *graph = self->graph;
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const og_node *root = &graph->nodes.items[n];
        if (root->up != OG_NONE || root->scope == OG_NONE ||
            graph->tasks.initials.items[og_task_of(graph, root)->process] != root->task)
            continue;
        const uint32_t scope = view->nodes.items[self->partition.class_of[n]].scope;
        if (scope != root->scope && scope != OG_NONE &&
            view->scopes.items[scope].kind == OG_SCOPE_PROCESS)
            view->scopes.items[scope].times++;
    }
}

og_graph og_collapse(const og_graph *graph, og_collapsing collapsing)
{
    collapser self = {
        .graph = graph,
        .merges_rounds = collapsing >= OG_COLLAPSE_ALL,
        .strands = og_strands_of(graph),
        .partition = og_partition_new(graph, OG_CLASSES_REPEAT),
        .placed = og_alloc(graph->nodes.count, sizeof(placement)),
    };
    self.shapes = og_shapes_of(graph, &self.strands, collapsing != OG_COLLAPSE_LOOSELY);
    place_children(&self, (uint32_t)graph->nodes.count, (placement){OG_NONE, 0, OG_NONE, false});
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].begins_strand)
            take_strand(&self, n);
    count_siblings(&self);
    bool *is_implied = find_implied_edges(&self);
    self.partition.is_edge_implied = is_implied;
    og_shapes_free(&self.shapes);
    og_strands_free(&self.strands);
    og_id_map_free(&self.head_classes);
    og_id_map_free(&self.level_loops);
    free(self.placed);
    sequence_free(&self.steps);
    sequence_free(&self.levels);

    og_graph view = og_contract(graph, &self.partition);
    count_repeats(&view, &self);
    count_processes(&view, &self);
    add_frames(&view, &self);
    og_partition_free(&self.partition);
    free(is_implied);
    free(self.classes.items);
    free(self.loops.items);
    return view;
}
