/* Compares the shapes of two graphs, by hashes that know no id, time, name or thread.
 *
 * Threads that create no task are left out, and with them every barrier that has no tasks on one
 * of its sides: compilers differ in those. */
#include "analysis/timing.h"
#include "base/text.h"
#include "view/strands.h"

#include <inttypes.h>

typedef struct {
    uint64_t hash;
    uint32_t head;
} child;

typedef OG_ARRAY(child) children;

typedef struct {
    const og_graph *graph;
    og_strands strands;
    uint64_t *hashes;   /* of a head: its dependences, and then its whole shape */
    uint32_t *position; /* among the nodes of its strand that count; OG_NONE for the others */
    uint32_t *exit;     /* of a head: the node that joins it */
    bool *has_tasks;    /* at the node or below it */
} outline;

/* Each task gets a hash of the dependences that lead to it, and of those that lead from it. */
static void hash_dependences(outline *self)
{
    const og_graph *graph = self->graph;
    og_adjacency out = og_edges_by_source(graph);
    uint64_t *before = og_alloc(graph->nodes.count, sizeof *before);
    for (int backwards = 0; backwards < 2; backwards++) {
        for (size_t i = 0; i < graph->order.count; i++) {
            const uint32_t n = graph->order.items[backwards ? graph->order.count - 1 - i : i];
            for (uint32_t e = out.first[n]; e < out.first[n + 1]; e++) {
                const og_edge *edge = &graph->edges.items[out.edges[e]];
                const uint32_t from = self->strands.head[n];
                if (edge->kind == OG_EDGE_DEPEND && backwards)
                    self->hashes[from] += og_hash(before[edge->to], self->hashes[edge->to]);
                else if (edge->kind == OG_EDGE_DEPEND)
                    before[edge->to] += og_hash(1, before[from]);
            }
        }
    }
    for (size_t n = 0; n < graph->nodes.count; n++)
        self->hashes[n] = og_hash(self->hashes[n], before[n]);
    free(before);
    og_adjacency_free(&out);
}

static bool starts_tasks(const outline *self, uint32_t node)
{
    for (uint32_t i = self->strands.first_child[node]; i < self->strands.first_child[node + 1]; i++)
        if (self->has_tasks[self->strands.children[i]])
            return true;
    return false;
}

static void number_nodes(outline *self, uint32_t head, const bool *joins)
{
    uint32_t position = 0;
    bool has_tasks_before = false;
    for (uint32_t n = head; n != OG_NONE; n = self->strands.next[n]) {
        const og_node_kind kind = self->graph->nodes.items[n].kind;
        const bool counts =
            kind != OG_NODE_BARRIER || joins[n] || (has_tasks_before && starts_tasks(self, n));
        self->position[n] = counts ? position++ : OG_NONE;
        has_tasks_before = (has_tasks_before && kind == OG_NODE_BARRIER) || starts_tasks(self, n);
    }
}

static int compare_children(const void *left, const void *right)
{
    const child *a = left;
    const child *b = right;
    return a->hash != b->hash ? OG_COMPARE(a->hash, b->hash) : OG_COMPARE(a->head, b->head);
}

/* Lists what hangs from `node` and from the nodes after it that do not count. Returns the next
 * node that does. One past the last node stands for the whole graph. */
static uint32_t gather(const outline *self, uint32_t node, children *found)
{
    const og_strands *strands = &self->strands;
    const bool is_top = node == self->graph->nodes.count;
    const uint32_t first = node;
    found->count = 0;
    do {
        for (uint32_t i = strands->first_child[node]; i < strands->first_child[node + 1]; i++) {
            const uint32_t head = strands->children[i];
            const uint32_t exit = self->exit[head];
            const bool is_joined_here =
                !is_top && exit != OG_NONE && strands->head[exit] == strands->head[node];
            const uint32_t distance =
                is_joined_here ? self->position[exit] - self->position[first] : 0;
            if (is_top || self->has_tasks[head])
                OG_PUSH(*found, (child){og_hash(self->hashes[head], distance), head});
        }
        node = is_top ? OG_NONE : strands->next[node];
    } while (node != OG_NONE && self->position[node] == OG_NONE);
    return node;
}

static uint64_t kind_of(const outline *self, uint32_t index)
{
    if (index == OG_NONE)
        return 0;
    const og_node *node = &self->graph->nodes.items[index];
    const uint64_t type = node->kind <= OG_NODE_TASK_END ? og_task_of(self->graph, node)->type : 0;
    return 1 + node->kind + (type << 8) + ((uint64_t)node->waits_for_descendants << 16);
}

static outline outline_of(const og_graph *graph)
{
    const size_t count = graph->nodes.count;
    outline self = {graph,
                    og_strands_of(graph),
                    og_alloc(count, sizeof(uint64_t)),
                    og_alloc_none(count),
                    og_alloc_none(count),
                    og_alloc(count, sizeof(bool))};
    bool *joins = og_alloc(count, sizeof *joins); /* a child of its own strand */
    OG_EACH (edge, graph->edges) {
        const uint32_t head = self.strands.head[edge->from];
        if (edge->kind == OG_EDGE_JOIN) {
            self.exit[head] = edge->to;
            joins[edge->to] |=
                self.strands.head[graph->nodes.items[head].up] == self.strands.head[edge->to];
        }
    }
    hash_dependences(&self);
    children found = {0};
    for (uint32_t n = (uint32_t)count; n-- > 0;) {
        const og_node *node = &graph->nodes.items[n];
        self.has_tasks[n] |= node->kind <= OG_NODE_TASK_BEGIN;
        if (node->up != OG_NONE)
            self.has_tasks[node->up] |= self.has_tasks[n];
        if (!node->begins_strand)
            continue;
        number_nodes(&self, n, joins);
        for (uint32_t at = n; at != OG_NONE;) {
            uint64_t sum = kind_of(&self, at);
            at = gather(&self, at, &found);
            OG_EACH (each, found)
                sum += each->hash;
            self.hashes[n] = og_hash(self.hashes[n], sum);
        }
    }
    free(found.items);
    free(joins);
    return self;
}

static void outline_free(outline *self)
{
    og_strands_free(&self->strands);
    free(self->hashes);
    free(self->position);
    free(self->exit);
    free(self->has_tasks);
}

/* Leaves in each list what the other has no match for. */
static void cancel_equal(children sides[2])
{
    size_t at[2] = {0, 0};
    size_t kept[2] = {0, 0};
    OG_SORT(sides[0], compare_children);
    OG_SORT(sides[1], compare_children);
    while (at[0] < sides[0].count || at[1] < sides[1].count) {
        const bool has_both = at[0] < sides[0].count && at[1] < sides[1].count;
        const int lower = has_both ? sides[1].items[at[1]].hash < sides[0].items[at[0]].hash
                                   : at[1] < sides[1].count;
        if (has_both && sides[0].items[at[0]].hash == sides[1].items[at[1]].hash)
            at[0]++, at[1]++;
        else
            sides[lower].items[kept[lower]++] = sides[lower].items[at[lower]++];
    }
    sides[0].count = kept[0];
    sides[1].count = kept[1];
}

static uint32_t first_created(const children *side)
{
    uint32_t head = OG_NONE;
    OG_EACH (each, *side)
        head = OG_MIN(head, each->head);
    return head;
}

static void put_place(og_writer *out, const outline *side, const char *which, uint32_t index)
{
    const og_graph *graph = side->graph;
    og_put_format(out, "%s: ", which);
    if (index >= graph->nodes.count) {
        og_put(out, index == OG_NONE ? "nothing more" : "the whole run");
        return;
    }
    const og_node *node = &graph->nodes.items[index];
    const og_task *task = og_task_of(graph, node);
    og_put_format(out, "%s of %s task %" PRIu64, og_node_kind_name(node->kind),
                  og_task_type_name(task->type), task->id);
    if (side->position[index])
        og_put_format(out, ", step %u", side->position[index]);
    if (node->site != OG_NONE) {
        og_put(out, ", at ");
        og_put_construct(out, &graph->names, node->site);
    }
    if (graph->tasks.initials.count > 1)
        og_put_format(out, ", in process %u", task->process);
}

static char *describe(const outline sides[2], const uint32_t at[2], const size_t *counts,
                      const char *remark)
{
    og_writer text = {0};
    for (int i = 0; i < 2; i++) {
        put_place(&text, &sides[i], i ? "\nnew" : "old", at[i]);
        const bool is_top = at[i] == sides[i].graph->nodes.count;
        const og_node_kind kind =
            is_top || !counts ? OG_NODE_TASK : sides[i].graph->nodes.items[at[i]].kind;
        const char *noun = is_top ? "initial task"
                           : kind == OG_NODE_PARALLEL_BEGIN || kind == OG_NODE_BARRIER
                               ? "creating thread"
                               : "task";
        if (counts)
            og_put_format(&text, ", starts %s %s%s", og_grouped(counts[i]).text, noun,
                          og_plural(counts[i]));
    }
    og_put(&text, remark);
    char *result = og_copy(og_writer_text(&text));
    og_writer_finish(&text);
    return result;
}

/* Goes along two strands while they agree, and down into the first children that do not. */
static char *descend(const outline sides[2], children found[2])
{
    uint32_t at[2] = {(uint32_t)sides[0].graph->nodes.count, (uint32_t)sides[1].graph->nodes.count};
    uint32_t heads[2] = {OG_NONE, OG_NONE};
    for (;;) {
        const uint32_t next[2] = {gather(&sides[0], at[0], &found[0]),
                                  gather(&sides[1], at[1], &found[1])};
        const size_t counts[2] = {found[0].count, found[1].count};
        if (counts[0] != counts[1])
            return describe(sides, at, counts, "");
        cancel_equal(found);
        /* A child's hash has the distance to its join, which a changed step after it also changes.
         */
        const bool goes_down =
            found[0].count && kind_of(&sides[0], next[0]) == kind_of(&sides[1], next[1]);
        for (int i = 0; i < 2; i++) {
            at[i] = goes_down ? first_created(&found[i]) : next[i];
            heads[i] = goes_down ? at[i] : heads[i];
        }
        if (kind_of(&sides[0], at[0]) != kind_of(&sides[1], at[1]))
            return describe(sides, at, NULL, "");
        if (at[0] == OG_NONE)
            return heads[0] == OG_NONE
                       ? NULL
                       : describe(sides, heads, NULL,
                                  "\nthey differ in their dependences, or in what waits for them");
    }
}

char *og_first_difference(const og_graph *old, const og_graph *new)
{
    outline sides[2] = {outline_of(old), outline_of(new)};
    children found[2] = {{0}, {0}};
    char *difference = descend(sides, found);
    for (int i = 0; i < 2; i++) {
        free(found[i].items);
        outline_free(&sides[i]);
    }
    return difference;
}
