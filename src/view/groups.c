/* Folds classes into groups, and says what each holds. */
#include "view/partition.h"

typedef struct {
    uint32_t members, entries;
    uint32_t steps;    /* nodes on the strand of its first member, but for a head */
    uint32_t branches; /* strands that begin in it, and hang from outside */
    bool is_partial;   /* it has only a part of some strand */
    uint32_t origin;   /* the node that it hangs from */
    uint32_t heaviest; /* the head of its heaviest task, or OG_NONE */
} contents;

/* The work from each node down, as far as that is in the node's class. */
static uint64_t *weigh_subtrees(const og_graph *graph, const uint32_t *class_of, contents *all)
{
    uint64_t *weights = og_alloc(graph->nodes.count, sizeof *weights);
    for (size_t n = graph->nodes.count; n-- > 0;) {
        const og_node *node = &graph->nodes.items[n];
        weights[n] += node->work_ns;
        all[class_of[n]].heaviest = OG_NONE;
        if (node->up != OG_NONE && class_of[node->up] == class_of[n])
            weights[node->up] += weights[n];
        else if (!node->begins_strand)
            all[class_of[node->up]].is_partial = all[class_of[n]].is_partial = true;
    }
    return weights;
}

/* Whether --task would show more of it. */
static bool is_worth_asking_for(const og_node *node, bool has_more_below)
{
    return node->kind == OG_NODE_GROUP || (node->kind <= OG_NODE_TASK_BEGIN && has_more_below);
}

static contents *list_contents(const og_graph *graph, const og_partition *partition)
{
    const uint32_t *class_of = partition->class_of;
    contents *all = og_alloc(partition->up.count, sizeof *all);
    uint64_t *weights = weigh_subtrees(graph, class_of, all);
    bool *is_on_top = og_alloc(graph->nodes.count, sizeof *is_on_top);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        const og_summary sum = og_summary_of(graph, n);
        contents *group = &all[class_of[n]];
        const bool enters = node->up == OG_NONE || class_of[node->up] != class_of[n];
        if (!group->members++)
            group->origin = node->up;
        group->entries += enters;
        is_on_top[n] =
            group->members == 1 || (!node->begins_strand && is_on_top[node->up] && !enters);
        if (enters && node->begins_strand)
            group->branches += sum.branches > 1 ? sum.branches : OG_MAX(sum.times, 1U);
        else if (is_on_top[n])
            group->steps += OG_MAX(sum.steps, OG_MAX(sum.times, 1U));
        const bool has_more_below = weights[n] > node->work_ns;
        weights[n] /= sum.count;
        if (is_worth_asking_for(node, has_more_below) &&
            !(group->members == 1 && group->is_partial) &&
            (group->heaviest == OG_NONE || weights[n] > weights[group->heaviest]))
            group->heaviest = n;
    }
    free(is_on_top);
    free(weights);
    return all;
}

og_graph og_contract_into_groups(const og_graph *graph, og_partition *partition)
{
    contents *all = list_contents(graph, partition);
    og_graph view = og_contract(graph, partition);
    for (size_t n = 0; n < view.nodes.count; n++) {
        const contents *group = &all[n];
        og_summary *sum = &view.summaries[n];
        if (group->members == 1)
            continue;
        const bool is_one_strand = group->entries == 1 && sum->branches <= 1 && !group->is_partial;
        sum->branches = is_one_strand ? 1 : group->is_partial ? 0 : group->branches;
        sum->steps = sum->branches ? 0 : group->steps;
        if (!is_one_strand) {
            sum->count = sum->times = sum->min_times = 1;
            sum->has_many_labels = sum->has_many_tasks = false;
        }
        og_node *node = &view.nodes.items[n];
        if (group->heaviest != OG_NONE)
            node->task = graph->nodes.items[group->heaviest].task;
        else if (group->branches > 1 && node->begins_strand && node->up != OG_NONE)
            node->task = graph->nodes.items[group->origin].task;
    }
    free(all);
    og_partition_free(partition);
    return view;
}

og_graph og_fold_at_depth(const og_graph *graph, uint64_t depth, bool counts_roots)
{
    og_partition partition = og_partition_new(graph, OG_CLASSES_FOLD);
    uint32_t *depths = og_alloc(graph->nodes.count, sizeof *depths);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const og_node *node = &graph->nodes.items[n];
        const bool is_root = node->up == OG_NONE;
        const bool is_deeper = node->begins_strand && node->kind != OG_NODE_TEAM &&
                               og_task_of(graph, node)->type == OG_TASK_EXPLICIT;
        depths[n] = is_root ? is_deeper && counts_roots : depths[node->up] + is_deeper;
        if (!is_root && depths[node->up] >= depth)
            partition.class_of[n] = partition.class_of[node->up];
        else
            og_start_class(&partition, graph, n);
    }
    free(depths);
    return og_contract_into_groups(graph, &partition);
}
