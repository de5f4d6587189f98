/* Folds supernodes into groups, and sums up what each group holds for its label. */
#include "base/threads.h"
#include "view/code.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

#include <assert.h>

typedef struct {
    uint64_t heaviest_ns;
    uint32_t first, members, entries;
    uint32_t steps;    /* its nodes on the strand of its first member, not counting a head */
    uint32_t branches; /* the strands in it that hang from a node outside it */
    uint32_t heaviest; /* the head of its heaviest task, or OG_NONE */
    /* Its member with a place that has the most work, if `costliest_ns` is set. */
    uint32_t costliest;
    uint64_t costliest_ns;
    bool is_partial; /* it has only a part of some strand */
    /* The rest is about its steps. */
    uint64_t after_regions_ns;
    uint32_t regions_begun, regions_ended;
    bool has_other_steps; /* some step lies outside the regions that begin in the group */
    bool has_loops;
} contents;

static void count_step(const og_view *base, uint32_t node, contents *group)
{
    const og_summary sum = og_summary_of(base, node);
    const og_node_kind kind = og_kind_of(base->forest, node);
    const uint32_t scope = og_get_index(&base->forest->scope, node);
    const uint32_t first_scope = og_get_index(&base->forest->scope, group->first);
    group->steps += OG_MAX(sum.steps, 1U);
    group->has_loops |=
        sum.has_loops || (scope != first_scope && og_loop_around(base->frames, scope) !=
                                                      og_loop_around(base->frames, first_scope));
    if (kind != OG_NODE_PARALLEL_BEGIN && !sum.regions &&
        group->regions_begun == group->regions_ended)
        group->has_other_steps = true;
    group->regions_begun += sum.regions + (kind == OG_NODE_PARALLEL_BEGIN);
    group->regions_ended += sum.regions + (kind == OG_NODE_PARALLEL_END);
    group->after_regions_ns += sum.after_regions_ns;
    if (kind == OG_NODE_PARALLEL_END)
        group->after_regions_ns += og_get(&base->forest->work_ns, node);
    /* An earlier group may hold the end of one region and the start of another. */
    group->has_other_steps |= kind == OG_NODE_GROUP && !sum.regions;
}

static void count_members(const og_view *base, const og_column *supernode_of, contents *all)
{
    const og_forest *forest = base->forest;
    bool is_on_top = false; /* the node is on the strand of its supernode's first member */
    for (uint32_t node = 0; node < og_node_count(forest); node++) {
        const uint32_t supernode = og_get_index(supernode_of, node);
        const uint32_t up = og_up_of(forest, node);
        const bool is_head = og_begins_strand(forest, node);
        const bool enters = up == OG_NONE || og_get_index(supernode_of, up) != supernode;
        contents *group = &all[supernode];
        is_on_top = !group->members || (is_on_top && !is_head && !enters);
        if (!group->members++) {
            group->first = node;
            group->heaviest = OG_NONE;
        }
        group->entries += enters;
        if (enters && !is_head)
            all[og_get(supernode_of, up)].is_partial = group->is_partial = true;
        if (!enters && !is_on_top)
            continue;
        const og_summary sum = og_summary_of(base, node);
        if (enters && is_head)
            group->branches += sum.branches > 1 ? sum.branches : OG_MAX(sum.times, 1U);
        else if (is_on_top)
            count_step(base, node, group);
    }
}

/* Notes the node if it is the group's heaviest task so far. `weight` is the work of the node and of
 * all below it, within the group. */
static OG_INLINE void weigh_member(const og_view *base, uint32_t node, uint64_t weight,
                                   contents *group)
{
    const og_node_kind kind = og_kind_of(base->forest, node);
    /* Whether --task would show more than this one node. */
    const bool is_worth_asking_for =
        kind == OG_NODE_GROUP ||
        (og_node_kinds[kind].begins_task && weight > og_get(&base->forest->work_ns, node));
    if (!is_worth_asking_for || (node == group->first && group->is_partial) ||
        weight < group->heaviest_ns)
        return;
    weight /= og_summary_of(base, node).count;
    if (weight >= group->heaviest_ns) {
        group->heaviest = node;
        group->heaviest_ns = weight;
    }
}

static OG_INLINE void note_if_costliest(const og_view *base, uint32_t node, contents *group)
{
    const uint64_t ns = 1 + og_get(&base->forest->work_ns, node);
    if (ns > group->costliest_ns && og_nearest_place(base, node) != OG_NONE) {
        group->costliest = node;
        group->costliest_ns = ns;
    }
}

static void find_heaviest(const og_view *base, const og_hierarchy *tree,
                          const og_column *supernode_of, contents *all)
{
    const og_forest *forest = base->forest;
    uint64_t *head_weights = og_alloc(og_strand_count(forest), sizeof *head_weights);
    uint32_t strand = og_strand_count(forest);
    uint32_t supernode_after = OG_NONE;
    uint64_t weight = 0;
    for (uint32_t node = og_node_count(forest); node-- > 0;) {
        const uint32_t supernode = og_get_index(supernode_of, node);
        if (supernode != supernode_after)
            weight = 0;
        weight += og_get(&forest->work_ns, node);
        const og_range children = og_children_at(&tree->children, node);
        for (uint32_t i = children.first; i < children.end; i++)
            if (og_get_index(supernode_of, og_child(&tree->children, i)) == supernode)
                weight += head_weights[og_child_strand(tree, i)];
        weigh_member(base, node, weight, &all[supernode]);
        note_if_costliest(base, node, &all[supernode]);
        supernode_after = supernode;
        if (og_begins_strand(forest, node)) {
            head_weights[--strand] = weight;
            supernode_after = OG_NONE;
        }
    }
    free(head_weights);
}

static void describe_group(og_view *view, uint32_t node, const contents *group)
{
    const og_forest *members = view->base->forest;
    og_summary *sum = og_edit_summary(view, node);
    const bool is_one_strand = group->entries == 1 && sum->branches <= 1 && !group->is_partial;
    if (group->is_partial)
        sum->branches = 0;
    else
        sum->branches = is_one_strand ? 1 : group->branches;
    sum->steps = sum->branches ? 0 : group->steps;
    sum->regions = 0;
    if (sum->steps && !group->branches && !group->has_other_steps &&
        group->regions_begun == group->regions_ended)
        sum->regions = group->regions_begun;
    sum->after_regions_ns = sum->regions ? group->after_regions_ns : 0;
    sum->has_loops = group->has_loops ||
                     og_loop_around(view->frames, og_get_index(&view->forest->scope, node)) !=
                         og_loop_around(view->frames, og_get_index(&members->scope, group->first));
    if (!is_one_strand) {
        sum->count = sum->times = sum->min_times = 1;
        sum->has_many_labels = sum->has_many_tasks = false;
    }
    if (group->costliest_ns) {
        const og_node_kind kind = og_kind_of(members, group->costliest);
        sum->heaviest_site = og_nearest_place(view->base, group->costliest) + 1;
        sum->heaviest_kind = kind == OG_NODE_GROUP
                                 ? og_summary_of(view->base, group->costliest).heaviest_kind
                                 : kind;
    }
    uint32_t named = group->heaviest;
    if (named == OG_NONE && group->branches > 1 && og_begins_strand(members, group->first))
        named = og_up_of(members, group->first);
    if (named != OG_NONE)
        og_set(&view->own_forest.task, node, og_get(&members->task, named));
}

typedef struct {
    og_view *base, *view;
    const og_hierarchy *tree;
    og_partition *partition;
    contents *all; /* by supernode */
} grouping;

static void contract_or_examine(void *data, size_t job)
{
    grouping *self = data;
    if (job == 0) {
        self->view = og_contract(self->base, self->partition);
        return;
    }
    count_members(self->base, &self->partition->supernode_of, self->all);
    find_heaviest(self->base, self->tree, &self->partition->supernode_of, self->all);
}

og_view *og_contract_into_groups(og_view *base, const og_hierarchy *tree, og_partition *partition)
{
    grouping self = {base, NULL, tree, partition, og_alloc(partition->count, sizeof(contents))};
    og_parallel_for(2, og_range_count(og_view_size(base)), contract_or_examine, &self);
    for (uint32_t node = 0; node < og_view_size(self.view); node++)
        if (self.all[node].members > 1)
            describe_group(self.view, node, &self.all[node]);
    free(self.all);
    return self.view;
}

og_view *og_fold_at_depth(og_view *base, uint64_t depth, bool counts_roots)
{
    const og_forest *forest = base->forest;
    og_partition partition = {.merge_kind = OG_MERGE_INTO_GROUPS};
    uint32_t *depths = og_alloc(og_strand_count(forest), sizeof *depths);
    for (uint32_t index = 0; index < og_node_count(forest); index++) {
        const og_node node = og_node_at(forest, index);
        const bool is_deeper = node.begins_strand && !og_node_kinds[node.kind].is_borrowed &&
                               og_type_of(base->dag, node.task) == OG_TASK_EXPLICIT;
        uint32_t supernode = OG_NONE;
        if (node.up == OG_NONE) {
            depths[og_strand_of(forest, index)] = is_deeper && counts_roots;
        } else {
            assert(node.up < partition.supernode_of.count);
            const uint32_t above = depths[og_strand_of(forest, node.up)];
            depths[og_strand_of(forest, index)] = above + is_deeper;
            if (above >= depth)
                supernode = og_get_index(&partition.supernode_of, node.up);
        }
        og_add_to_supernode(&partition, &supernode);
    }
    free(depths);
    og_hierarchy tree = og_hierarchy_of(base);
    og_view *view = og_contract_into_groups(base, &tree, &partition);
    og_hierarchy_free(&tree);
    og_note_operation(view, OG_OP_DEPTH, 2 * OG_MIN(depth, (uint64_t)OG_NONE) + counts_roots);
    return view;
}
