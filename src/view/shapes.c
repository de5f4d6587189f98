#include "view/shapes.h"

#include "base/text.h"

typedef struct {
    const og_graph *graph;
    const og_strands *strands;
    og_shapes shapes;
    uint64_t *site_keys, *phase_keys;
    uint32_t *exit;  /* of a head: the node that joins its strand */
    uint32_t *reach; /* of a head: the node that joins what outlives the strand, below it */
    uint8_t *dependences;
    bool counts_siblings;
    OG_ARRAY(uint64_t) keys; /* of one origin's children */
} hasher;

enum {
    HAS_PREDECESSOR = 1,
    HAS_SUCCESSOR = 2
};

static uint64_t site_key(const hasher *self, uint32_t site)
{
    return site == OG_NONE ? 0 : self->site_keys[site];
}

static uint64_t node_key(const hasher *self, uint32_t index)
{
    const og_node *node = &self->graph->nodes.items[index];
    const og_task *task = og_task_of(self->graph, node);
    const uint64_t threads = node->kind == OG_NODE_THREAD ? 0 : node->threads;
    uint64_t key = threads << 32 | (uint64_t)node->kind << 16 | (uint64_t)task->type << 8 |
                   (uint64_t)node->waits_for_descendants << 1 | node->is_incomplete;
    key = og_hash(og_hash(key, site_key(self, node->site)), site_key(self, task->site));
    return og_hash(key, node->scope == OG_NONE ? 0 : self->phase_keys[node->scope]);
}

static void note_edges(hasher *self)
{
    OG_EACH (edge, self->graph->edges) {
        const uint32_t from = self->strands->head[edge->from];
        if (edge->kind == OG_EDGE_DEPEND) {
            self->dependences[from] |= HAS_SUCCESSOR;
            self->dependences[self->strands->head[edge->to]] |= HAS_PREDECESSOR;
        } else if (!og_is_tree_edge(self->graph, edge) && self->strands->head[edge->to] != from) {
            self->exit[from] = edge->to;
        }
    }
}

/* Says where `target` is, as seen from the step after `origin`: by distance if it is near, so that
 * rounds of a loop look alike, and else by position, so that they do if they share it. */
static uint64_t target_key(hasher *self, uint32_t origin, uint32_t target)
{
    const og_strands *strands = self->strands;
    if (target == OG_NONE)
        return 0;
    if (strands->head[target] != strands->head[origin]) {
        self->reach[strands->head[origin]] = target;
        return 1;
    }
    const uint32_t distance = strands->position[target] - strands->position[origin];
    const uint32_t step = strands->next[origin];
    if (distance > OG_MAX_PERIOD || distance == 0 || step == OG_NONE)
        return (uint64_t)strands->position[target] << 32;
    self->shapes.overhang[step] = (uint8_t)OG_MAX(self->shapes.overhang[step], distance - 1);
    return 1 + distance;
}

static int compare_keys(const void *a, const void *b)
{
    return OG_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A sum, since the order in which siblings were created is no part of the shape. */
static uint64_t children_key(hasher *self, uint32_t origin)
{
    const og_strands *strands = self->strands;
    self->keys.count = 0;
    for (uint32_t i = strands->first_child[origin]; i < strands->first_child[origin + 1]; i++) {
        const uint32_t child = strands->children[i];
        uint64_t *key = &self->shapes.strand[child];
        *key = og_hash(*key, target_key(self, origin, self->exit[child]));
        *key = og_hash(*key, target_key(self, origin, self->reach[child]));
        const uint64_t placed = og_hash(*key, strands->level[child]);
        if (self->counts_siblings || !self->keys.count || OG_LAST(self->keys) != placed)
            OG_PUSH(self->keys, placed);
    }
    if (!self->counts_siblings)
        OG_SORT(self->keys, compare_keys);
    uint64_t sum = 0;
    OG_EACH (key, self->keys)
        if (self->counts_siblings || key == self->keys.items || key[0] != key[-1])
            sum += *key;
    return sum;
}

static void hash_strand(hasher *self, uint32_t head)
{
    uint64_t key = self->dependences[head];
    uint64_t children = 0;
    for (uint32_t n = head; n != OG_NONE; n = self->strands->next[n]) {
        self->shapes.step[n] = og_hash(node_key(self, n), children);
        key = og_hash(key, self->shapes.step[n]);
        children = children_key(self, n);
    }
    self->shapes.strand[head] = og_hash(key, children);
}

og_shapes og_shapes_of(const og_graph *graph, const og_strands *strands, bool counts_siblings)
{
    const size_t count = graph->nodes.count;
    hasher self = {
        .graph = graph,
        .strands = strands,
        .counts_siblings = counts_siblings,
        .shapes = {og_alloc(count, sizeof(uint64_t)), og_alloc(count, 1),
                   og_alloc(count, sizeof(uint64_t))},
        .site_keys = og_alloc(graph->names.sites.count, sizeof(uint64_t)),
        .phase_keys = og_alloc(graph->scopes.count, sizeof(uint64_t)),
        .exit = og_alloc_none(count),
        .reach = og_alloc_none(count),
        .dependences = og_alloc(count, 1),
    };
    const og_string_table *strings = &graph->names.strings;
    for (uint32_t i = 0; i < graph->names.sites.count; i++)
        self.site_keys[i] =
            og_hash(og_construct_key(&graph->names, i),
                    og_hash_text(og_string_at(strings, graph->names.sites.items[i].label), true));
    for (size_t i = 0; i < graph->scopes.count; i++)
        self.phase_keys[i] =
            og_hash_text(og_string_at(strings, graph->scopes.items[i].phase), true);
    note_edges(&self);
    for (uint32_t n = (uint32_t)count; n-- > 0;)
        if (graph->nodes.items[n].begins_strand)
            hash_strand(&self, n);
    free(self.site_keys);
    free(self.phase_keys);
    free(self.keys.items);
    free(self.exit);
    free(self.reach);
    free(self.dependences);
    return self.shapes;
}

void og_shapes_free(og_shapes *shapes)
{
    free(shapes->step);
    free(shapes->overhang);
    free(shapes->strand);
}

static bool is_closed(const uint8_t *overhangs, uint32_t first, uint32_t period)
{
    for (uint32_t i = 0; overhangs && i < period; i++)
        if (i + overhangs[first + i] >= period)
            return false;
    return true;
}

void og_find_runs(const uint64_t *items, const uint8_t *overhangs, uint32_t count, og_runs *runs)
{
    /* For each period, how far the items are known to repeat, so that none is compared twice. */
    uint32_t matched_to[OG_MAX_PERIOD + 1] = {0};
    runs->count = 0;
    for (uint32_t first = 0; first + 1 < count;) {
        og_run best = {first, 1, 1};
        for (uint32_t period = 1; period <= OG_MIN(OG_MAX_PERIOD, (count - first) / 2); period++) {
            uint32_t *end = &matched_to[period];
            *end = OG_MAX(*end, first + period);
            while (*end < count && items[*end] == items[*end - period])
                ++*end;
            const uint32_t times = (*end - first) / period;
            if ((times - 1) * period > (best.times - 1) * best.period &&
                is_closed(overhangs, first, period))
                best = (og_run){first, period, times};
        }
        if (best.times > 1)
            OG_PUSH(*runs, best);
        first += best.period * best.times;
    }
}
