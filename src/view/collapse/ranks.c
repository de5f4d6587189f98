/* A step of a rank goes to the leader's step with the same key that is equally far through the
 * run. Steps that the leader lacks go to those that only the leader has at that point, or else to
 * the step before. */
#include "view/collapse/ranks.h"

#include "base/threads.h"
#include "view/code.h"
#include "view/edges.h"
#include "view/partition.h"

enum {
    MAX_LEADERS = 16,
    MAX_WORK_RATIO = 3,  /* of ranks that are alike */
    OUTLIER_SHARE = 5,   /* an outlier has a fifth more work than the median of the others */
    NEGLIGIBLE_PART = 50 /* of the elapsed time */
};

/* The steps of one rank that have one key. */
typedef struct {
    uint64_t key, work_ns;
    uint32_t first, count; /* in the profile's `sorted` */
} step_kind;

/* The steps of a rank's initial task, without its first and its last. */
typedef struct {
    uint32_t strand, process;
    og_range nodes;
    og_id_map numbers;
    OG_ARRAY(step_kind) kinds;
    uint32_t *kind_of, *sorted; /* by step; and the steps by kind */
    uint64_t work_ns;
} profile;

typedef struct {
    const og_view *view;
    og_shapes *shapes;
    uint64_t *site_keys;
    uint64_t *work_below;   /* by strand, with all that hangs from it */
    uint64_t *work_on_core; /* by process */
    uint64_t *stop_keys;    /* by process: of the places at which a deadlock holds it */
    og_children children;
} aligner;

static uint32_t process_of(const og_view *view, uint32_t node)
{
    return og_get_index(&view->dag->tasks.process, og_get(&view->forest->task, node));
}

static bool is_point_to_point(og_node_kind kind)
{
    return og_node_kinds[kind].is_of_mpi && kind != OG_NODE_COLLECTIVE &&
           kind != OG_NODE_JOIN_POINT;
}

/* Each neighbour may have its own line in a function that exchanges halos. */
static uint64_t key_of_step(const aligner *self, uint32_t node)
{
    const og_node_kind kind = og_kind_of(self->view->forest, node);
    const uint32_t site = og_get_index(&self->view->forest->site, node);
    const og_site call = og_site_at(&self->view->dag->names, site);
    if (!is_point_to_point(kind) || call.function == OG_NONE)
        return og_hash(kind, self->site_keys[(uint32_t)(site + 1)]);
    return og_hash(og_hash(kind, call.label), (uint64_t)call.function << 32 | call.callers);
}

static void weigh(aligner *self)
{
    const og_forest *forest = self->view->forest;
    self->work_below = og_alloc(og_strand_count(forest), sizeof *self->work_below);
    self->work_on_core = og_alloc(self->view->dag->processes.count, sizeof *self->work_on_core);
    for (uint32_t strand = og_strand_count(forest); strand-- > 0;) {
        const og_range nodes = og_nodes_of(forest, strand);
        uint64_t *on_core = &self->work_on_core[process_of(self->view, nodes.first)];
        for (uint32_t node = nodes.first; node < nodes.end; node++) {
            const uint64_t work = og_get(&forest->work_ns, node);
            self->work_below[strand] += work;
            *on_core += og_saturating_sub(work, og_preempted_in(self->view, node));
        }
        if (og_origin_of(forest, strand) != OG_NONE)
            self->work_below[og_strand_of(forest, og_origin_of(forest, strand))] +=
                self->work_below[strand];
    }
}

static void note_stops(aligner *self)
{
    const og_dag *dag = self->view->dag;
    self->stop_keys = og_alloc(dag->processes.count, sizeof *self->stop_keys);
    if (dag->verdict.kind == OG_DEADLOCK)
        OG_EACH (stop, dag->stops)
            self->stop_keys[stop->process] += self->site_keys[(uint32_t)(stop->site + 1)];
}

/* At least 1, so that steps without work count too. */
static uint64_t work_of_step(const aligner *self, uint32_t node)
{
    const og_forest *forest = self->view->forest;
    const og_range children = og_children_at(&self->children, node);
    uint64_t work = 1 + og_get(&forest->work_ns, node);
    for (uint32_t i = children.first; i < children.end; i++)
        work += self->work_below[og_strand_of(forest, og_child(&self->children, i))];
    return work;
}

static profile profile_of(const aligner *self, uint32_t strand)
{
    const og_range nodes = og_nodes_of(self->view->forest, strand);
    const uint32_t count = nodes.end - nodes.first;
    profile made = {strand, process_of(self->view, nodes.first), nodes,
                    .kind_of = og_alloc(count, sizeof(uint32_t)),
                    .sorted = og_alloc(count, sizeof(uint32_t))};
    for (uint32_t step = 1; step + 1 < count; step++) {
        const uint64_t key = key_of_step(self, nodes.first + step);
        const uint64_t work = work_of_step(self, nodes.first + step);
        made.kind_of[step] = og_id_map_number(&made.numbers, key);
        if (made.kind_of[step] >= made.kinds.count)
            OG_PUSH(made.kinds, (step_kind){.key = key});
        made.kinds.items[made.kind_of[step]].count++;
        made.kinds.items[made.kind_of[step]].work_ns += work;
        made.work_ns += work;
    }
    uint32_t end = 0;
    OG_EACH (kind, made.kinds)
        kind->first = end += kind->count;
    for (uint32_t step = count - 1; made.kinds.count && step-- > 1;)
        made.sorted[--made.kinds.items[made.kind_of[step]].first] = step;
    return made;
}

static void free_profile(profile *own)
{
    og_id_map_free(&own->numbers);
    OG_FREE(own->kinds.items, own->kind_of, own->sorted);
}

/* Whether most of a rank's work follows steps that the other has too. */
static bool is_covered_by(const profile *own, const profile *other)
{
    uint64_t shared = 0;
    OG_EACH (kind, own->kinds)
        if (og_id_map_get(&other->numbers, kind->key) != OG_NONE)
            shared += kind->work_ns;
    return shared > own->work_ns / 2;
}

static uint64_t negligible_ns(const aligner *self)
{
    return self->view->dag->usage.elapsed_ns / NEGLIGIBLE_PART;
}

static bool are_alike(const aligner *self, const profile *a, const profile *b)
{
    const uint64_t less = OG_MIN(self->work_on_core[a->process], self->work_on_core[b->process]);
    const uint64_t more = OG_MAX(self->work_on_core[a->process], self->work_on_core[b->process]);
    return self->stop_keys[a->process] == self->stop_keys[b->process] &&
           more <= OG_MAX(less * MAX_WORK_RATIO, negligible_ns(self)) && is_covered_by(a, b) &&
           is_covered_by(b, a);
}

/* The last of the leader's steps after `step` that the rank has none like; or `step` itself. */
static uint32_t end_of_gap(const profile *leader, const profile *own, uint32_t step)
{
    const uint32_t last = leader->nodes.end - leader->nodes.first - 1;
    while (step + 1 < last &&
           og_id_map_get(&own->numbers, leader->kinds.items[leader->kind_of[step + 1]].key) ==
               OG_NONE)
        step++;
    return OG_MAX(step, 1U);
}

/* The leader's statement for each step of a rank. The caller frees them. */
static uint32_t *align(const aligner *self, const profile *leader, const profile *own)
{
    const og_loop_nest *nest = og_loop_nest_of(self->shapes, leader->strand);
    const uint32_t count = own->nodes.end - own->nodes.first;
    uint32_t *steps = og_alloc(count, sizeof *steps);
    uint32_t *seen = og_alloc(own->kinds.count, sizeof *seen);
    for (uint32_t step = 1; step + 1 < count; step++) {
        const step_kind *kind = &own->kinds.items[own->kind_of[step]];
        const uint32_t number = og_id_map_get(&leader->numbers, kind->key);
        if (number == OG_NONE) {
            steps[step] = end_of_gap(leader, own, steps[step - 1]);
            continue;
        }
        const step_kind *twin = &leader->kinds.items[number];
        const uint64_t reached = (uint64_t)++seen[own->kind_of[step]] * twin->count;
        steps[step] = leader->sorted[twin->first + (reached - 1) / kind->count];
    }
    steps[count - 1] = leader->nodes.end - leader->nodes.first - 1;
    for (uint32_t step = 0; nest && step < count; step++)
        steps[step] = nest->statement_of[steps[step]];
    free(seen);
    return steps;
}

/* The strands of the ranks' initial tasks. */
static og_indices list_ranks(const og_view *view)
{
    og_indices strands = {0};
    for (uint32_t strand = 0; strand < og_strand_count(view->forest); strand++) {
        const og_node head = og_node_at(view->forest, og_head_of(view->forest, strand));
        if (head.up == OG_NONE && head.kind == OG_NODE_TASK_BEGIN &&
            og_type_of(view->dag, head.task) == OG_TASK_INITIAL)
            OG_PUSH(strands, strand);
    }
    return strands;
}

typedef struct {
    uint64_t work_ns;
    uint32_t process;
} load;

OG_COMPARATOR(compare_loads, load, OG_DESCENDING(work_ns), OG_ASCENDING(process))

static uint32_t find_outlier(const aligner *self, const og_indices *strands)
{
    OG_ARRAY(load) loads = {0};
    OG_EACH (strand, *strands) {
        const uint32_t process = process_of(self->view, og_head_of(self->view->forest, *strand));
        OG_PUSH(loads, (load){self->work_on_core[process], process});
    }
    OG_SORT(loads, compare_loads);
    uint32_t outlier = OG_NONE;
    if (loads.count > 1) {
        const uint64_t median = loads.items[loads.count / 2].work_ns;
        if (loads.items[0].work_ns - median > OG_MAX(median / OUTLIER_SHARE, negligible_ns(self)))
            outlier = loads.items[0].process;
    }
    free(loads.items);
    return outlier;
}

typedef OG_ARRAY(profile) profiles;

/* For the first rank of a shape. Returns its leader's process. */
static uint32_t join_or_lead(const aligner *self, profiles *leaders, uint32_t strand)
{
    og_shapes *shapes = self->shapes;
    profile own = profile_of(self, strand);
    OG_EACH (leader, *leaders) {
        if (!are_alike(self, leader, &own))
            continue;
        const og_loop_nest aligned = {.statement_of = align(self, leader, &own)};
        OG_PUSH(shapes->nests, aligned);
        shapes->nest_numbers[strand] = (uint32_t)shapes->nests.count;
        shapes->hashes[strand] = shapes->hashes[leader->strand];
        free_profile(&own);
        return leader->process;
    }
    if (leaders->count < MAX_LEADERS)
        OG_PUSH(*leaders, own);
    else
        free_profile(&own);
    return own.process;
}

/* Returns the leader that the outlier would have but for its work, or else its own process. */
static uint32_t set_apart(const aligner *self, const profiles *leaders, uint32_t strand)
{
    profile own = profile_of(self, strand);
    uint32_t process = own.process;
    self->shapes->hashes[strand] = og_hash(self->shapes->hashes[strand], process);
    OG_EACH (leader, *leaders)
        if (process == own.process && is_covered_by(leader, &own) && is_covered_by(&own, leader))
            process = leader->process;
    free_profile(&own);
    return process;
}

og_rank_classes og_align_ranks(og_shapes *shapes, const og_view *view, const og_hierarchy *tree)
{
    aligner self = {view, shapes, og_site_keys(&view->dag->names, true),
                    .children = tree->children};
    weigh(&self);
    note_stops(&self);
    const og_indices strands = list_ranks(view);
    const og_rank_classes classes = {og_alloc_none(view->dag->processes.count),
                                     find_outlier(&self, &strands)};
    profiles leaders = {0};
    og_id_map first_of_shape = {0};
    uint32_t outlier = OG_NONE;
    OG_EACH (strand, strands) {
        const uint32_t process = process_of(view, og_head_of(view->forest, *strand));
        if (process == classes.outlier) {
            outlier = *strand;
            continue;
        }
        if (self.stop_keys[process])
            shapes->hashes[*strand] = og_hash(shapes->hashes[*strand], self.stop_keys[process]);
        const uint32_t first = og_id_map_intern(&first_of_shape, shapes->hashes[*strand], *strand);
        if (first == *strand) {
            classes.leaders[process] = join_or_lead(&self, &leaders, first);
            continue;
        }
        classes.leaders[process] =
            classes.leaders[process_of(view, og_head_of(view->forest, first))];
        shapes->hashes[*strand] = shapes->hashes[first];
        shapes->nest_numbers[*strand] = shapes->nest_numbers[first];
    }
    if (outlier != OG_NONE)
        classes.leaders[classes.outlier] = set_apart(&self, &leaders, outlier);
    OG_EACH (leader, leaders)
        free_profile(leader);
    og_id_map_free(&first_of_shape);
    OG_FREE(leaders.items, strands.items, self.site_keys, self.work_below, self.work_on_core,
            self.stop_keys);
    return classes;
}

bool og_is_within_class(const og_rank_classes *classes, const og_view *base,
                        const og_view_edge *edge)
{
    if (!og_edge_kinds[edge->kind].is_of_mpi)
        return false;
    const uint32_t leader = classes->leaders[process_of(base, edge->from)];
    return leader != OG_NONE && leader == classes->leaders[process_of(base, edge->to)];
}

static void turn_into_group(og_view *view, uint32_t node)
{
    const uint32_t place = og_nearest_place(view, node);
    og_summary *sum = og_edit_summary(view, node);
    sum->heaviest_site = place + 1;
    sum->heaviest_kind = og_kind_of(view->forest, node);
    sum->steps = 1;
    sum->min_ns = sum->max_ns = 0;
    sum->differs_by_rank = true;
    og_set_kind(&view->own_forest, node, OG_NODE_GROUP);
}

static void group_unlike_steps(og_view *view)
{
    const og_forest *members = view->base->forest;
    uint64_t *keys = og_site_keys(&view->dag->names, false);
    for (uint32_t member = 0; member < og_node_count(members); member++) {
        const uint32_t node = og_get_index(&view->node_of, member);
        const og_node_kind kind = node == OG_NONE ? OG_NODE_GROUP : og_kind_of(view->forest, node);
        if (kind != OG_NODE_GROUP && !og_begins_strand(view->forest, node) &&
            (kind != og_kind_of(members, member) ||
             keys[og_get(&members->site, member) + 1] !=
                 keys[og_get(&view->forest->site, node) + 1]))
            turn_into_group(view, node);
    }
    free(keys);
}

/* A strand that only a later rank has would bring that rank's frames along. */
static void move_into_leaders_frames(og_view *view)
{
    og_forest *forest = &view->own_forest;
    for (uint32_t node = 0; node < og_view_size(view); node++) {
        const uint32_t up = og_up_of(forest, node);
        const uint32_t frame = up == OG_NONE ? OG_NONE : og_get_index(&forest->scope, up);
        if (frame != OG_NONE &&
            og_common_frame(view->frames, frame, og_get_index(&forest->scope, node)) == OG_NONE)
            og_set_index(&forest->scope, node, frame);
    }
}

typedef struct {
    og_view *view;
    const og_rank_classes *classes;
} describer;

static void count_messages(const describer *self, og_range slots)
{
    const og_view *base = self->view->base;
    const og_rank_classes *classes = self->classes;
    og_view_edges in = og_edges_between(base, slots.first, slots.end);
    in.skipped_kinds = ~(1U << OG_EDGE_MESSAGE);
    og_view_edge edge;
    for (bool has_edge = og_next_view_edge(&in, &edge); has_edge;) {
        const uint32_t sender = process_of(base, edge.from);
        uint64_t count = 0;
        for (; has_edge && process_of(base, edge.from) == sender;
             has_edge = og_next_view_edge(&in, &edge))
            count += edge.kind == OG_EDGE_MESSAGE ? edge.count : 0;
        const uint32_t frame = sender == classes->outlier ? sender : classes->leaders[sender];
        if (frame != OG_NONE)
            __atomic_fetch_add(&self->view->own_frames.items[frame].messages, count,
                               __ATOMIC_RELAXED);
    }
}

static void group_or_count(void *data, size_t job)
{
    const describer *self = data;
    if (job == 0)
        group_unlike_steps(self->view);
    else
        count_messages(self, og_range_at(og_edge_slots(self->view->base), job - 1));
}

void og_describe_ranks(og_view *view, const og_rank_classes *classes)
{
    const size_t ranges = og_range_count(og_edge_slots(view->base));
    og_parallel_for(1 + ranges, OG_MAX(ranges, 1U), group_or_count, &(describer){view, classes});
    move_into_leaders_frames(view);
    view->merges_ranks = true;
    if (classes->outlier != OG_NONE)
        view->own_frames.items[classes->outlier].is_outlier = true;
}
