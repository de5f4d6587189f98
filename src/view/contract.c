/* Graph contraction: makes a view with one node for each supernode of a partition.
 *
 * A supernode starts as a copy of its first member. The other members are then added up, a range
 * of the base's nodes at a time. Both passes run in threads. */
#include "base/threads.h"
#include "view/code.h"
#include "view/fold/fold_names.h"
#include "view/partition.h"

#include <pthread.h>

enum {
    /* A larger view streams its edges from its base, unless it has merged nodes with links,
     * which need sorting. */
    MAX_NODES_TO_STORE_EDGES = 50000,
    TOTALS_CACHED = 1024
};

typedef struct {
    og_view *view;
    const og_partition *partition;
    pthread_mutex_t lock; /* for the view, while totals are added to it */
} contraction;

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

static OG_INLINE uint32_t first_member_of(const contraction *self, size_t supernode)
{
    return og_get_index(&self->partition->first_members, supernode);
}

/* Not every partition comes with its first members. */
static void find_first_members(og_partition *partition)
{
    for (uint32_t node = 0; partition->first_members.count < partition->count; node++)
        if (og_get_index(&partition->supernode_of, node) == partition->first_members.count)
            og_append_index(&partition->first_members, node);
}

/* The supernode before `member`'s on its strand or, for the head of a strand, the origin. `made`
 * has the strands so far. */
static OG_INLINE uint32_t supernode_above(const contraction *self, const og_forest *made,
                                          uint32_t member)
{
    const og_partition *partition = self->partition;
    const og_forest *members = self->view->base->forest;
    if (partition->keeps_dependences)
        return OG_NONE;
    if (partition->origins.count && og_begins_strand(members, member))
        return og_get_index(&partition->origins, og_strand_count(made));
    const uint32_t up = og_up_of(members, member);
    return up == OG_NONE ? OG_NONE : og_get_index(&partition->supernode_of, up);
}

/* The kind of a node that stands for a whole task, whose first node has `kind`. */
static og_node_kind kind_of_task(const og_partition *partition, og_node_kind kind)
{
    const bool stays = kind == OG_NODE_THREAD || kind == OG_NODE_DEVICE ||
                       (partition->keeps_dependences && kind == OG_NODE_DEPENDENCE_SET);
    return stays ? kind : OG_NODE_TASK;
}

/* Fills the columns that say what each supernode is, and where it hangs. */
static void build_strands(const contraction *self)
{
    const og_view *base = self->view->base;
    og_forest made = {0};
    for (uint32_t supernode = 0; supernode < self->partition->count; supernode++) {
        const uint32_t member = first_member_of(self, supernode);
        const uint32_t up = supernode_above(self, &made, member);
        uint64_t flags = og_get(&base->forest->flags, member) &
                         ~(uint64_t)(OG_BEGINS_EXPLICIT_TASK | OG_IS_BYPASSED);
        uint64_t site = og_get(&base->forest->site, member);
        if (self->partition->merge_kind == OG_MERGE_BY_TASK) {
            const og_node_kind kind = kind_of_task(self->partition, flags % OG_KIND_LIMIT);
            flags = kind | OG_BEGINS_STRAND | (flags & OG_SHARED_FLAGS);
            if (kind != OG_NODE_DEPENDENCE_SET)
                site = og_get(&base->dag->tasks.site, og_get(&base->forest->task, member));
        }
        if (up == OG_NONE || flags & OG_BEGINS_STRAND) {
            flags |= OG_BEGINS_STRAND;
            og_append_index(&made.head, supernode);
            og_append_index(&made.origin, up);
        }
        og_append(&made.flags, flags);
        og_append(&made.site, site);
        og_append_index(&made.strand, og_strand_count(&made) - 1);
    }
    og_forest *forest = &self->view->own_forest;
    forest->flags = made.flags;
    forest->site = made.site;
    forest->strand = made.strand;
    forest->head = made.head;
    forest->origin = made.origin;
}

/* The first members' values in a column of the base, which may be sparse. */
static og_column gather(const contraction *self, const og_column *column)
{
    og_column values = {0};
    for (uint32_t supernode = 0; column->count && supernode < self->partition->count; supernode++)
        og_append(&values, og_get_sparse(column, first_member_of(self, supernode)));
    return values;
}

static void copy_summaries(const contraction *self)
{
    og_view *view = self->view;
    og_column marks = {0};
    for (uint32_t supernode = 0; supernode < self->partition->count; supernode++) {
        const uint32_t member = first_member_of(self, supernode);
        og_append(&marks, og_marks_of(view->base, member));
        og_add_sparse(&view->code_examples, supernode,
                      (uint32_t)(og_code_example(view->base, member) + 1));
        og_add_sparse(&view->preempted_ns, supernode, og_preempted_in(view->base, member));
        const og_summary *summary = og_own_summary(view->base, member);
        if (summary) {
            og_set(&view->summary_index, supernode, view->summaries.count);
            OG_PUSH(view->summaries, *summary);
        }
    }
    view->marks = marks;
}

/* Each job fills columns of its own. */
static void copy_first_members(void *data, size_t job)
{
    const contraction *self = data;
    const og_forest *from = self->view->base->forest;
    og_forest *to = &self->view->own_forest;
    if (job == 0) {
        build_strands(self);
    } else if (job == 1) {
        copy_summaries(self);
    } else if (job == 2) {
        to->task = gather(self, &from->task);
        to->work_ns = gather(self, &from->work_ns);
    } else {
        to->scope = gather(self, &from->scope);
        to->threads = gather(self, &from->threads);
        to->longest_ns = gather(self, &from->longest_ns);
        to->mpi_ns = gather(self, &from->mpi_ns);
        to->device_ns = gather(self, &from->device_ns);
        to->lock_wait_ns = gather(self, &from->lock_wait_ns);
    }
}

/* The sums over some members of one supernode, other than its first. */
typedef struct {
    uint32_t supernode;
    /* Of its first member, which the others are compared with. */
    uint32_t first_task, first_example;
    uint32_t frame; /* the innermost around all of them */
    uint64_t work_ns, mpi_ns, device_ns, lock_wait_ns, preempted_ns;
    uint64_t longest_ns;
    og_summary summary;
    uint16_t flags;
    uint8_t marks;
    bool runs_other_code;
} total;

static total empty_total(const contraction *self, uint32_t supernode)
{
    const og_view *base = self->view->base;
    const uint32_t first = first_member_of(self, supernode);
    return (total){supernode, og_get_index(&base->forest->task, first),
                   og_code_example(base, first), og_get_index(&base->forest->scope, first),
                   .summary.min_ns = UINT64_MAX};
}

static OG_INLINE void add_repeats(og_summary *sum, const og_summary *added)
{
    sum->tasks += added->tasks;
    sum->count += added->count;
    sum->min_ns = OG_MIN(sum->min_ns, added->min_ns);
    sum->max_ns = OG_MAX(sum->max_ns, added->max_ns);
    sum->has_many_labels |= added->has_many_labels;
    sum->has_many_tasks |= added->has_many_tasks;
}

static OG_INLINE void add_member(total *sum, const og_view *base, og_merge_kind merge_kind,
                                 uint32_t member)
{
    const og_forest *forest = base->forest;
    const og_summary added = og_summary_of(base, member);
    sum->marks |= og_marks_of(base, member);
    sum->flags |= og_get(&forest->flags, member) & OG_SHARED_FLAGS;
    sum->work_ns += og_get(&forest->work_ns, member);
    sum->mpi_ns += og_get_sparse(&forest->mpi_ns, member);
    sum->device_ns += og_get_sparse(&forest->device_ns, member);
    sum->lock_wait_ns += og_get_sparse(&forest->lock_wait_ns, member);
    sum->preempted_ns += og_preempted_in(base, member);
    if (sum->first_example != OG_NONE && !sum->runs_other_code)
        sum->runs_other_code =
            !og_is_same_code(base->dag, sum->first_example, og_code_example(base, member));
    if (merge_kind == OG_MERGE_REPEATS) {
        const og_column *sites = &base->dag->tasks.site;
        const uint32_t task = og_get_index(&forest->task, member);
        add_repeats(&sum->summary, &added);
        sum->summary.has_many_tasks |= task != sum->first_task;
        sum->summary.has_many_labels |= og_get(sites, task) != og_get(sites, sum->first_task);
        sum->longest_ns = OG_MAX(sum->longest_ns, og_get(&forest->longest_ns, member));
    } else if (merge_kind == OG_MERGE_INTO_GROUPS) {
        const uint32_t frame = og_get_index(&forest->scope, member);
        sum->summary.tasks += added.tasks;
        if (frame != sum->frame)
            sum->frame = og_common_frame(base->frames, sum->frame, frame);
    }
}

static void add_total(og_view *view, og_merge_kind merge_kind, const total *added)
{
    og_forest *forest = &view->own_forest;
    const uint32_t node = added->supernode;
    if (merge_kind == OG_MERGE_REPEATS) {
        add_repeats(og_edit_summary(view, node), &added->summary);
        if (added->longest_ns > og_get(&forest->longest_ns, node))
            og_set(&forest->longest_ns, node, added->longest_ns);
    } else if (merge_kind == OG_MERGE_INTO_GROUPS) {
        og_summary *sum = og_edit_summary(view, node);
        sum->tasks += added->summary.tasks;
        sum->min_ns = sum->max_ns = 0;
        const uint64_t kept = og_get(&forest->flags, node) & (OG_BEGINS_STRAND | OG_SHARED_FLAGS);
        og_set(&forest->flags, node, kept | OG_NODE_GROUP);
        const uint32_t frame = og_get_index(&forest->scope, node);
        og_set_index(&forest->scope, node, og_common_frame(view->frames, frame, added->frame));
    }
    og_set(&forest->work_ns, node, og_get(&forest->work_ns, node) + added->work_ns);
    og_add_sparse(&forest->mpi_ns, node, added->mpi_ns);
    og_add_sparse(&forest->device_ns, node, added->device_ns);
    og_add_sparse(&forest->lock_wait_ns, node, added->lock_wait_ns);
    og_add_sparse(&view->preempted_ns, node, added->preempted_ns);
    if (added->flags)
        og_add_flags(forest, node, added->flags);
    if (added->marks & ~og_get(&view->marks, node))
        og_set(&view->marks, node, og_get(&view->marks, node) | added->marks);
    /* A label names code only if all members run it. */
    if (added->runs_other_code)
        og_set(&view->code_examples, node, 0);
}

/* A supernode whose total has dropped out of the cache simply gets another. */
static void add_other_members(void *data, size_t range)
{
    contraction *self = data;
    const og_view *base = self->view->base;
    const og_partition *partition = self->partition;
    const og_range members = og_range_at(partition->supernode_of.count, range);
    OG_ARRAY(total) all = {0};
    uint32_t cached[TOTALS_CACHED] = {0}; /* indices into `all` */
    for (uint32_t member = members.first; member < members.end; member++) {
        const uint32_t supernode = og_get_index(&partition->supernode_of, member);
        if (supernode == OG_NONE || first_member_of(self, supernode) == member)
            continue;
        uint32_t *index = &cached[supernode % TOTALS_CACHED];
        if (*index >= all.count || all.items[*index].supernode != supernode) {
            *index = (uint32_t)all.count;
            OG_PUSH(all, empty_total(self, supernode));
        }
        add_member(&all.items[*index], base, partition->merge_kind, member);
    }
    pthread_mutex_lock(&self->lock);
    OG_EACH (each, all)
        add_total(self->view, partition->merge_kind, each);
    pthread_mutex_unlock(&self->lock);
    free(all.items);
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
        .merges_ranks = base->merges_ranks,
        .merges_lines = base->merges_lines,
        .has_links = base->has_links && !is_tree,
        .has_task_links = base->has_task_links && !is_tree,
        .dropped_edges = base->dropped_edges,
    };
    find_first_members(partition);
    contraction self = {view, partition, PTHREAD_MUTEX_INITIALIZER};
    const size_t ranges = og_range_count(partition->supernode_of.count);
    og_parallel_for(4, og_range_count(partition->count), copy_first_members, &self);
    og_parallel_for(ranges, ranges, add_other_members, &self);
    pthread_mutex_destroy(&self.lock);
    og_column_free(&partition->origins);
    if (is_tree) {
        view->rule.first_members = partition->first_members;
        og_note_operation(view, OG_OP_TREE, 0);
    } else {
        og_column_free(&partition->first_members);
    }
    if (partition->may_have_cycles)
        og_note_operation(view, OG_OP_CONSTRUCTS, partition->count);
    view->is_subgraph = base->is_subgraph && partition->merge_kind == OG_MERGE_REPEATS &&
                        !view->summaries.count && !partition->filter;
    if ((view->has_links && !view->is_subgraph) || og_view_size(view) <= MAX_NODES_TO_STORE_EDGES)
        og_store_filtered_edges(view, partition->filter);
    return view;
}
