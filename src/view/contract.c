/* Makes one node of each supernode. */
#include "base/text.h"
#include "view/code.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

#include <assert.h>

enum {
    /* A larger view gets its graph only if it is asked for, or has links, which need sorting. */
    MAX_NODES_TO_CONNECT = 50000,
};

og_summary *og_edit_summary(og_view *view, uint32_t node)
{
    og_summary *own = og_own_summary(view, node);
    if (own)
        return own;
    const og_summary plain = og_summary_of(view, node);
    og_set(&view->summary_index, node, view->summaries.count);
    OG_PUSH(view->summaries, plain);
    return &OG_LAST(view->summaries);
}

static OG_INLINE void add_waits(og_view *view, uint32_t supernode, uint32_t member)
{
    og_forest *forest = &view->own_forest;
    const og_forest *members = view->base->forest;
    og_add_sparse(&forest->mpi_ns, supernode, og_get_sparse(&members->mpi_ns, member));
    og_add_sparse(&forest->device_ns, supernode, og_get_sparse(&members->device_ns, member));
    og_add_sparse(&forest->lock_wait_ns, supernode, og_get_sparse(&members->lock_wait_ns, member));
}

static void add_first_member(og_view *view, const og_partition *partition, uint32_t member)
{
    const og_view *base = view->base;
    og_node node = og_node_at(base->forest, member);
    if (partition->keeps_dependences)
        node.up = OG_NONE;
    else if (node.begins_strand && partition->origins.count)
        node.up = og_get_index(&partition->origins, og_strand_count(view->forest));
    else if (node.up != OG_NONE)
        node.up = og_get_index(&view->node_of, node.up);
    node.begins_strand |= node.up == OG_NONE;
    if (partition->merge_kind == OG_MERGE_BY_TASK) {
        if (node.kind != OG_NODE_THREAD && node.kind != OG_NODE_DEVICE &&
            !(partition->keeps_dependences && node.kind == OG_NODE_DEPENDENCE_SET))
            node.kind = OG_NODE_TASK;
        if (node.kind != OG_NODE_DEPENDENCE_SET)
            node.site = og_get_index(&base->dag->tasks.site, node.task);
        node.begins_strand = true;
        node.waits_for_descendants = false;
        og_append_index(&view->rule.first_members, member);
    }
    const uint32_t supernode = og_forest_add(&view->own_forest, &node);
    add_waits(view, supernode, member);
    og_append(&view->marks, og_marks_of(base, member));
    og_add_sparse(&view->code_examples, supernode, (uint32_t)(og_code_example(base, member) + 1));
    const og_summary *summary = og_own_summary(base, member);
    if (summary)
        *og_edit_summary(view, supernode) = *summary;
}

static void add_repeat(og_view *view, uint32_t supernode, uint32_t member)
{
    og_forest *forest = &view->own_forest;
    const og_forest *members = view->base->forest;
    const og_column *sites = &view->dag->tasks.site;
    const uint32_t task = og_get_index(&forest->task, supernode);
    const uint32_t added_task = og_get_index(&members->task, member);
    const og_summary added = og_summary_of(view->base, member);
    og_summary *sum = og_edit_summary(view, supernode);
    sum->tasks += added.tasks;
    sum->count += added.count;
    sum->min_ns = OG_MIN(sum->min_ns, added.min_ns);
    sum->max_ns = OG_MAX(sum->max_ns, added.max_ns);
    sum->has_many_labels |=
        added.has_many_labels || og_get(sites, task) != og_get(sites, added_task);
    sum->has_many_tasks |= added.has_many_tasks || task != added_task;
    if (og_get(&members->longest_ns, member) > og_get(&forest->longest_ns, supernode))
        og_set(&forest->longest_ns, supernode, og_get(&members->longest_ns, member));
}

/* A node names only such code as all its members run. */
static OG_INLINE void compare_code(og_view *view, uint32_t supernode, uint32_t member)
{
    const uint32_t example = og_code_example(view, supernode);
    if (example != OG_NONE &&
        !og_is_same_code(view->dag, example, og_code_example(view->base, member)))
        og_set(&view->code_examples, supernode, 0);
}

/* The members of one supernode that follow each other, summed up. */
typedef struct {
    uint64_t work_ns, flags;
    uint32_t tasks, scope;
    unsigned marks;
} total;

static void add_parts(og_view *view, uint32_t supernode, const total *added)
{
    og_forest *forest = &view->own_forest;
    og_summary *sum = og_edit_summary(view, supernode);
    sum->tasks += added->tasks;
    sum->min_ns = sum->max_ns = 0;
    const uint64_t kept = og_get(&forest->flags, supernode) & (OG_BEGINS_STRAND | OG_SHARED_FLAGS);
    og_set(&forest->flags, supernode, kept + OG_NODE_GROUP);
    og_set_index(&forest->scope, supernode, added->scope);
}

/* Adds a later member, and those that follow it in its supernode. Returns the next node. */
static uint32_t add_members(og_view *view, og_merge_kind merge_kind, uint32_t supernode,
                            uint32_t member)
{
    const og_view *base = view->base;
    og_forest *forest = &view->own_forest;
    assert(supernode < og_node_count(forest));
    total added = {.scope = og_get_index(&forest->scope, supernode)};
    do {
        const unsigned marks = og_marks_of(base, member);
        added.work_ns += og_get(&base->forest->work_ns, member);
        added.flags |= og_get(&base->forest->flags, member);
        added.marks |= marks;
        add_waits(view, supernode, member);
        compare_code(view, supernode, member);
        if (merge_kind == OG_MERGE_REPEATS) {
            add_repeat(view, supernode, member);
        } else if (merge_kind == OG_MERGE_INTO_GROUPS) {
            const uint32_t scope = og_get_index(&base->forest->scope, member);
            added.tasks += og_summary_of(base, member).tasks;
            if (scope != added.scope)
                added.scope = og_common_frame(view->frames, added.scope, scope);
        }
        member++;
    } while (member < view->node_of.count && og_get_index(&view->node_of, member) == supernode);

    if (merge_kind == OG_MERGE_INTO_GROUPS)
        add_parts(view, supernode, &added);
    og_set(&forest->work_ns, supernode, og_get(&forest->work_ns, supernode) + added.work_ns);
    if (added.flags & OG_SHARED_FLAGS)
        og_add_flags(forest, supernode, added.flags & OG_SHARED_FLAGS);
    if (added.marks & ~og_get(&view->marks, supernode))
        og_set(&view->marks, supernode, og_get(&view->marks, supernode) | added.marks);
    return member;
}

static void add_all_members(og_view *view, const og_partition *partition)
{
    const og_column *firsts = &partition->first_members;
    for (size_t supernode = 0; supernode < firsts->count; supernode++)
        add_first_member(view, partition, og_get_index(firsts, supernode));
    for (uint32_t member = 0; member < view->node_of.count;) {
        const uint32_t supernode = og_get_index(&view->node_of, member);
        if (supernode == OG_NONE || (firsts->count && og_get_index(firsts, supernode) == member))
            member++;
        else if (supernode == og_view_size(view))
            add_first_member(view, partition, member++);
        else
            member = add_members(view, partition->merge_kind, supernode, member);
    }
}

og_view *og_contract(og_view *base, og_partition *partition)
{
    og_view *view = og_alloc(1, sizeof *view);
    const bool is_tree = partition->merge_kind == OG_MERGE_BY_TASK && !partition->keeps_dependences;
    *view = (og_view){
        .references = 1,
        .dag = base->dag,
        .paths = base->paths,
        .base = og_view_keep(base),
        .node_of = partition->supernode_of,
        .rule = {is_tree, partition->keeps_dependences,
                 .may_have_cycles = partition->may_have_cycles},
        .recipe = base->recipe ? og_copy(base->recipe) : NULL,
        .forest = &view->own_forest,
        .frames = base->frames,
        .summary_index = og_column_of_none(partition->count),
        .has_links = base->has_links && !is_tree,
        .dropped_edges = base->dropped_edges,
    };
    add_all_members(view, partition);
    og_column_free(&partition->first_members);
    og_column_free(&partition->origins);
    if (is_tree)
        og_note_operation(view, OG_OP_TREE, 0);
    else if (partition->may_have_cycles)
        og_note_operation(view, OG_OP_CONSTRUCTS, partition->count);
    if (view->has_links || og_view_size(view) <= MAX_NODES_TO_CONNECT)
        og_store_filtered_edges(view, partition->filter);
    return view;
}
