#include "explore/running_node.h"

static uint32_t first_own_node(const og_forest *forest, uint32_t task)
{
    for (uint32_t node = 0; node < og_node_count(forest); node++)
        if (og_get_index(&forest->task, node) == task)
            return node;
    return OG_NONE;
}

static bool is_point_of(const og_forest *forest, uint32_t node, uint32_t starter)
{
    return og_node_kinds[og_kind_of(forest, node)].starts_stretches &&
           og_get_index(&forest->task, node) == starter;
}

/* The head of a thread's stretch after a point of its team; else the team's node, or the point. */
static uint32_t stretch_after(const og_dag *dag, uint32_t point, uint32_t task)
{
    uint32_t found = point;
    const og_range children = og_children_at(&dag->children, point);
    for (uint32_t i = children.first; i < children.end; i++) {
        const uint32_t head = og_child(&dag->children, i);
        if (og_get_index(&dag->forest.task, head) == task)
            return head;
        if (og_kind_of(&dag->forest, head) == OG_NODE_TEAM)
            found = head;
    }
    return found;
}

static bool is_team_member(const og_dag *dag, uint32_t task)
{
    const og_task own = og_task_at(dag, task);
    return own.type == OG_TASK_IMPLICIT && own.parent != OG_NONE && !own.is_adopted;
}

/* The implicit tasks that one task starts are numbered team after team, so the teams' sizes tell
 * which region a task belongs to. */
static uint32_t region_of(const og_dag *dag, uint32_t task)
{
    const uint32_t starter = og_get_index(&dag->tasks.parent, task);
    if (!is_team_member(dag, task))
        return OG_NONE;
    uint64_t elders = 0;
    for (uint32_t other = starter + 1; other < task; other++)
        elders += og_get_index(&dag->tasks.parent, other) == starter && is_team_member(dag, other);
    for (uint32_t node = 0; node < og_node_count(&dag->forest); node++) {
        if (og_kind_of(&dag->forest, node) != OG_NODE_PARALLEL_BEGIN ||
            og_get_index(&dag->forest.task, node) != starter)
            continue;
        if (elders < og_get(&dag->forest.threads, node))
            return node;
        elders -= og_get(&dag->forest.threads, node);
    }
    return OG_NONE;
}

uint32_t og_first_node_of_task(const og_dag *dag, uint32_t task)
{
    const uint32_t own = first_own_node(&dag->forest, task);
    if (own != OG_NONE)
        return own;
    const uint32_t region = region_of(dag, task);
    return region == OG_NONE ? OG_NONE : stretch_after(dag, region, task);
}

typedef struct {
    const og_dag *dag;
    const og_timeline *timeline;
    const og_slice *slice; /* that is asked about */
} run;

static bool is_timed(const run *self, uint32_t node)
{
    return og_moment_of(self->timeline, node).thread != OG_NONE;
}

static bool is_passed_after(const run *self, uint32_t node, uint64_t ns)
{
    return is_timed(self, node) &&
           og_ns_into_run(self->dag, og_moment_of(self->timeline, node)) > ns;
}

/* Whether the slice waits for `node`, which is the first that is passed after its start. An MPI
 * call may end in no node: a send has its node at its start, and MPI_Irecv has none. */
static bool ends_wait(const run *self, uint32_t node)
{
    const og_slice *slice = self->slice;
    return !slice->wait->is_in_mpi || (og_get_index(&self->dag->forest.site, node) == slice->site &&
                                       og_kind_of(&self->dag->forest, node) != OG_NODE_SEND &&
                                       !is_passed_after(self, node, slice->end_ns));
}

/* `otherwise` is the result for a wait that lasts beyond the strand's end. */
static uint32_t follow_strand(const run *self, uint32_t head, uint64_t ns, bool waits,
                              uint32_t otherwise)
{
    const og_forest *forest = &self->dag->forest;
    uint32_t passed = head;
    for (uint32_t node = head + 1; node < og_end_of(forest, og_strand_of(forest, head)); node++) {
        if (is_passed_after(self, node, ns))
            return waits && ends_wait(self, node) ? node : passed;
        if (is_timed(self, node))
            passed = node;
    }
    return waits && otherwise != OG_NONE && ends_wait(self, otherwise) ? otherwise : passed;
}

uint32_t og_running_node(const og_dag *dag, const og_timeline *timeline, uint32_t task,
                         const og_slice *slice, uint64_t ns)
{
    const run self = {dag, timeline, slice};
    const bool waits = slice->wait && !slice->wait->is_for_lock;
    uint32_t point = region_of(dag, task);
    if (point == OG_NONE) {
        const uint32_t head = first_own_node(&dag->forest, task);
        return head == OG_NONE ? OG_NONE : follow_strand(&self, head, ns, waits, OG_NONE);
    }
    /* A barrier's node has the time of one thread, and the other threads pass it a little sooner or
     * later. So this uses the end of the slice that is further from the barrier. */
    const uint64_t sure_ns = waits ? slice->start_ns : slice->end_ns - 1;
    const uint32_t starter = og_get_index(&dag->tasks.parent, task);
    while (is_point_of(&dag->forest, point + 1, starter) &&
           !is_passed_after(&self, point + 1, sure_ns))
        point++;
    const uint32_t head = stretch_after(dag, point, task);
    if (og_get_index(&dag->forest.task, head) == task)
        return follow_strand(&self, head, ns, waits, point + 1);
    return waits && ends_wait(&self, point + 1) ? point + 1 : head;
}
