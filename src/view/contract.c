/* Makes one node of each class, and one edge of all that lead from a class to another. */
#include "view/partition.h"

#include <assert.h>

/* Scopes deeper than this are not drawn, so nothing is lost by giving up on them. */
enum {
    MAX_CLIMBS = 64
};

og_partition og_partition_new(const og_graph *graph, og_class_meaning meaning)
{
    return (og_partition){.meaning = meaning, .class_of = og_alloc_none(graph->nodes.count)};
}

void og_partition_free(og_partition *partition)
{
    free(partition->class_of);
    free(partition->up.items);
}

uint32_t og_start_class(og_partition *partition, const og_graph *graph, uint32_t node)
{
    const uint32_t up = graph->nodes.items[node].up;
    OG_PUSH(partition->up, up == OG_NONE ? OG_NONE : partition->class_of[up]);
    return partition->class_of[node] = (uint32_t)partition->up.count - 1;
}

static bool is_within(const og_graph *graph, uint32_t scope, uint32_t outer)
{
    for (int climbs = 0; scope != outer && scope != OG_NONE && climbs < MAX_CLIMBS; climbs++)
        scope = graph->scopes.items[scope].parent;
    return scope == outer;
}

uint32_t og_common_scope(const og_graph *graph, uint32_t a, uint32_t b)
{
    for (int climbs = 0; a != OG_NONE && climbs < MAX_CLIMBS; climbs++) {
        if (is_within(graph, b, a))
            return a;
        a = graph->scopes.items[a].parent;
    }
    return OG_NONE;
}

static void add_repeat(const og_graph *graph, og_node *node, og_summary *sum, const og_node *member,
                       const og_summary *added)
{
    sum->count += added->count;
    sum->min_ns = OG_MIN(sum->min_ns, added->min_ns);
    sum->max_ns = OG_MAX(sum->max_ns, added->max_ns);
    sum->has_many_labels = sum->has_many_labels || added->has_many_labels ||
                           og_task_of(graph, node)->site != og_task_of(graph, member)->site;
    sum->has_many_tasks =
        sum->has_many_tasks || added->has_many_tasks || node->task != member->task;
    node->longest_ns = OG_MAX(node->longest_ns, member->longest_ns);
}

static void merge_nodes(og_graph *view, const og_graph *graph, const og_partition *partition)
{
    view->nodes.count = view->nodes.capacity = partition->up.count;
    view->nodes.items = og_alloc(view->nodes.count, sizeof(og_node));
    view->summaries = og_alloc(view->nodes.count, sizeof(og_summary));
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const uint32_t class = partition->class_of[n];
        if (class == OG_NONE)
            continue;
        const og_node *member = &graph->nodes.items[n];
        const og_summary added = og_summary_of(graph, n);
        og_node *node = &view->nodes.items[class];
        og_summary *sum = &view->summaries[class];
        if (!sum->count) {
            *node = *member;
            *sum = added;
            node->up = partition->up.items[class];
            node->begins_strand = node->begins_strand || node->up == OG_NONE;
            continue;
        }
        node->work_ns += member->work_ns;
        node->is_critical = node->is_critical || member->is_critical;
        node->is_incomplete = node->is_incomplete || member->is_incomplete;
        sum->tasks += added.tasks;
        if (partition->meaning == OG_CLASSES_REPEAT) {
            add_repeat(graph, node, sum, member, &added);
            continue;
        }
        sum->min_ns = sum->max_ns = 0;
        if (partition->meaning == OG_CLASSES_FOLD) {
            node->kind = OG_NODE_GROUP;
            node->waits_for_descendants = false;
            node->scope = og_common_scope(graph, node->scope, member->scope);
        }
    }
}

/* Where several kinds of edge lead between two nodes, the one that says most is kept. */
static const uint8_t strength[OG_EDGE_KIND_COUNT] = {
    [OG_EDGE_CONTINUE] = 3, [OG_EDGE_SPAWN] = 2, [OG_EDGE_JOIN] = 1};

/* The edges of a view, by their ends. Nearly every edge is the first out of its source or the first
 * into its target, so few need the hash table, which is slow when it is large. */
typedef struct {
    uint32_t *first_out, *first_in; /* by node */
    og_id_map others;
} edge_index;

/* The edge's number, which becomes the next one if the edge is new. */
static uint32_t number_edge(const og_graph *view, edge_index *known, const og_edge *edge)
{
    const uint32_t next = (uint32_t)view->edges.count;
    uint32_t *const firsts[] = {&known->first_out[edge->from], &known->first_in[edge->to]};
    for (size_t i = 0; i < OG_COUNT(firsts); i++) {
        if (*firsts[i] >= next)
            return *firsts[i] = next;
        const og_edge *first = &view->edges.items[*firsts[i]];
        if (first->from == edge->from && first->to == edge->to)
            return *firsts[i];
    }
    return og_id_map_intern(&known->others, (uint64_t)edge->from << 32 | edge->to, next);
}

static void add_edge(og_graph *view, edge_index *known, og_edge edge)
{
    const uint32_t index = number_edge(view, known, &edge);
    if (index == view->edges.count) {
        OG_PUSH(view->edges, edge);
        return;
    }
    assert(view->edges.items);
    og_edge *merged = &view->edges.items[index];
    if (strength[edge.kind] > strength[merged->kind])
        merged->kind = edge.kind;
    merged->offset_ns =
        merged->kind == OG_EDGE_SPAWN ? OG_MIN(merged->offset_ns, edge.offset_ns) : 0;
    merged->more += edge.more + 1;
    merged->is_critical = merged->is_critical || edge.is_critical;
}

static void merge_edges(og_graph *view, const og_graph *graph, const og_partition *partition)
{
    edge_index known = {og_alloc_none(view->nodes.count), og_alloc_none(view->nodes.count), {0}};
    for (size_t e = 0; e < graph->edges.count; e++) {
        const og_edge *edge = &graph->edges.items[e];
        const bool is_tree_edge = og_is_tree_edge(graph, edge);
        og_edge mapped = *edge;
        mapped.from = partition->class_of[edge->from];
        mapped.to = partition->class_of[edge->to];
        if (mapped.from == OG_NONE || mapped.to == OG_NONE ||
            (partition->is_edge_implied && partition->is_edge_implied[e]))
            continue;
        if (partition->keeps_only_spawns) {
            if (!is_tree_edge || !graph->nodes.items[edge->to].begins_strand ||
                (mapped.from == mapped.to && edge->kind != OG_EDGE_SPAWN))
                continue;
            mapped.kind = OG_EDGE_SPAWN;
        }
        if (!partition->may_have_cycles) {
            if (mapped.from == mapped.to)
                continue;
            /* A later run of a step starts from the run before; drawn, it starts as the first. */
            if (is_tree_edge)
                mapped.from = partition->up.items[mapped.to];
            if (mapped.from == OG_NONE)
                continue;
        }
        mapped.offset_ns = OG_MIN(mapped.offset_ns, view->nodes.items[mapped.from].work_ns);
        add_edge(view, &known, mapped);
    }
    free(known.first_out);
    free(known.first_in);
    og_id_map_free(&known.others);
}

og_graph og_contract(const og_graph *graph, const og_partition *partition)
{
    og_graph view = {.tasks = graph->tasks,
                     .names = graph->names,
                     .dropped_edges = graph->dropped_edges,
                     .borrows = OG_BORROWS_TASKS};
    OG_EACH (scope, graph->scopes)
        OG_PUSH(view.scopes, *scope);
    merge_nodes(&view, graph, partition);
    merge_edges(&view, graph, partition);
    if (!partition->may_have_cycles)
        og_sort_dropping_cycles(&view);
    return view;
}
