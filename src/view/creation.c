/* Who creates whom: by task, and by construct. */
#include "view/partition.h"

og_graph og_creation_tree(const og_graph *graph)
{
    og_partition partition = og_partition_new(graph, OG_CLASSES_RENAME);
    partition.keeps_only_spawns = true;
    uint32_t *class_of_task = og_alloc_none(graph->tasks.tasks.count);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        uint32_t *class = &class_of_task[graph->nodes.items[n].task];
        if (*class == OG_NONE)
            *class = og_start_class(&partition, graph, n);
        partition.class_of[n] = *class;
    }
    free(class_of_task);
    og_graph tree = og_contract(graph, &partition);
    og_partition_free(&partition);
    for (size_t n = 0; n < tree.nodes.count; n++) {
        og_node *node = &tree.nodes.items[n];
        node->kind = node->kind == OG_NODE_THREAD ? OG_NODE_THREAD : OG_NODE_TASK;
        node->site = og_task_of(graph, node)->site;
        node->begins_strand = true;
        node->waits_for_descendants = false;
        tree.summaries[n].min_ns = tree.summaries[n].max_ns = node->work_ns;
    }
    OG_EACH (edge, tree.edges)
        edge->more = 0;
    return tree;
}

typedef struct {
    uint64_t work_ns;
    uint32_t number;
} construct;

static int compare_heaviest_first(const void *left, const void *right)
{
    const construct *a = left;
    const construct *b = right;
    return a->work_ns != b->work_ns ? OG_COMPARE(b->work_ns, a->work_ns)
                                    : OG_COMPARE(a->number, b->number);
}

/* Numbers each node's construct. Beyond `most`, the lightest share the last number. */
static uint32_t *number_constructs(const og_graph *tree, uint64_t max, bool *has_rest)
{
    og_id_map known = {0};
    OG_ARRAY(construct) all = {0};
    uint32_t *numbers = og_alloc(tree->nodes.count, sizeof *numbers);
    for (size_t n = 0; n < tree->nodes.count; n++) {
        const og_task *task = og_task_of(tree, &tree->nodes.items[n]);
        const uint64_t key = og_hash(task->type, og_construct_key(&tree->names, task->site));
        numbers[n] = og_id_map_intern(&known, key, (uint32_t)all.count);
        if (numbers[n] >= all.count)
            OG_PUSH(all, (construct){0, numbers[n]});
        all.items[numbers[n]].work_ns += tree->nodes.items[n].work_ns;
    }
    OG_SORT(all, compare_heaviest_first);
    *has_rest = max && all.count > max;
    uint32_t *ranks = og_alloc(all.count, sizeof *ranks);
    for (uint32_t i = 0; i < all.count; i++)
        ranks[all.items[i].number] = *has_rest ? (uint32_t)OG_MIN(i, max - 1) : i;
    for (size_t n = 0; n < tree->nodes.count; n++)
        numbers[n] = ranks[numbers[n]];
    free(ranks);
    free(all.items);
    og_id_map_free(&known);
    return numbers;
}

og_graph og_construct_graph(const og_graph *graph, uint64_t max_nodes)
{
    og_graph tree = og_creation_tree(graph);
    bool has_rest = false;
    uint32_t *numbers = number_constructs(&tree, max_nodes, &has_rest);
    uint32_t *class_of_number = og_alloc_none(tree.nodes.count);
    og_partition partition = og_partition_new(&tree, OG_CLASSES_REPEAT);
    partition.may_have_cycles = true;
    for (uint32_t n = 0; n < tree.nodes.count; n++) {
        uint32_t *class = &class_of_number[numbers[n]];
        if (*class == OG_NONE)
            *class = og_start_class(&partition, &tree, n);
        partition.class_of[n] = *class;
    }
    og_graph view = og_contract(&tree, &partition);
    for (size_t n = 0; n < view.nodes.count; n++) {
        view.nodes.items[n].scope = OG_NONE;
        view.summaries[n].times = view.summaries[n].min_times = view.summaries[n].count;
        view.summaries[n].is_construct = true;
    }
    if (has_rest) {
        const uint32_t rest = class_of_number[max_nodes - 1];
        view.nodes.items[rest].kind = OG_NODE_GROUP;
        view.summaries[rest].branches = view.summaries[rest].count;
        view.summaries[rest].times = view.summaries[rest].min_times = view.summaries[rest].count =
            1;
    }
    og_partition_free(&partition);
    free(class_of_number);
    free(numbers);
    og_graph_free(&tree);
    return view;
}
