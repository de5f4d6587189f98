/* Walks the actions of one task into nodes. This is where the rules for joins are. */
#include "store/walk.h"

/* Lets `node` wait for the children from `first` on, among the pending tasks. */
static OG_INLINE void join_children(const og_walk *self, uint32_t node, size_t first,
                                    bool joins_descendants)
{
    og_builder *builder = self->builder;
    og_indices *unjoined = &builder->unjoined;
    og_indices *uncovered = &builder->uncovered;
    while (unjoined->count && OG_LAST(*unjoined) >= first)
        builder->pending.items[unjoined->items[--unjoined->count]].join = node;
    while (joins_descendants && uncovered->count && OG_LAST(*uncovered) >= first)
        builder->pending.items[uncovered->items[--uncovered->count]].cover = node;
}

/* The runtime calls every task undeferred where there is no second thread to run it. */
static bool is_undeferred_by_choice(const og_draft *draft, const og_action *creation)
{
    if (creation->detail & OG_IS_UNDEFERRED_BY_PROGRAM && !draft->omits_rare_orders)
        return true;
    const uint32_t team = og_get_index(&draft->task_teams, creation->other);
    return team != OG_NONE && draft->teams.items[team].member_count > 1;
}

static void create_child(og_walk *self, const og_action *creation)
{
    og_builder *builder = self->builder;
    const uint32_t child = (uint32_t)creation->other;
    /* Tasks lie in the order of the trace, which is not that of the walk. */
    __builtin_prefetch(&builder->draft->tasks.items[child]);
    if (builder->draft->adopted.count && builder->draft->tasks.items[child].is_adopted)
        return;
    const uint32_t place = (uint32_t)builder->pending.count;
    const uint32_t origin = present_node(self);
    OG_PUSH(builder->pending, (og_pending){to_ns(self, self->work), child, self->index,
                                           .origin = origin, .scope = self->scope});
    /* Nothing waits for a pthread but a call that names it. */
    if (creation->detail & OG_IS_THREAD)
        return;
    OG_PUSH(builder->uncovered, place);
    if (creation->detail & OG_IS_UNDEFERRED && is_undeferred_by_choice(builder->draft, creation)) {
        const uint32_t site = og_get_index(&builder->draft->sites, child);
        OG_LAST(builder->pending).join = continue_to(self, OG_NODE_RESUME, site);
    } else {
        OG_PUSH(builder->unjoined, place);
    }
}

static void add_to_team_node(og_walk *self)
{
    og_team_point *point = last_point(self);
    if (point->team_node == OG_NONE) {
        const og_node next = og_node_at(self->forest, point->node + 1);
        point->team_node = begin_stretch(self, (og_node){.task = next.task,
                                                         .site = OG_NONE,
                                                         .scope = next.scope,
                                                         .kind = OG_NODE_TEAM,
                                                         .is_incomplete = next.is_incomplete});
    }
    const uint32_t node = point->team_node;
    point->work += self->work;
    point->longest = OG_MAX(point->longest, self->work);
    og_set(&self->forest->threads, node, og_get(&self->forest->threads, node) + 1);
    og_set(&self->forest->work_ns, node, to_ns(self, point->work));
    og_set(&self->forest->longest_ns, node, to_ns(self, point->longest));
    settle_waits(self, node);
}

/* Takes a team's thread to the next point that the team shares, and returns that. */
static uint32_t reach_next_point(og_walk *self)
{
    const uint32_t next = last_point(self)->node + 1;
    if (self->node == OG_NONE)
        add_to_team_node(self);
    else
        leave_node(self);
    if (self->builder->kept == OG_KEEP_MOMENTS)
        note_moment(self, next, self->time);
    join_children(self, next, 0, true);
    self->point++;
    self->node = OG_NONE;
    return next;
}

/* A wait takes effect where it ends: other threads may create children for the task until then,
 * as libomp does for a long taskloop. */
static void end_wait(og_walk *self, uint32_t call)
{
    const og_action *begin = &self->wait;
    const og_wait_traits *traits = &og_wait_kinds[begin->detail];
    self->wait.kind = 0;
    if (traits->is_barrier && og_is_member(self->task)) {
        /* The closing barrier is the region's end. */
        if (self->point != self->closing_point)
            og_set_index(&self->forest->site, reach_next_point(self), begin->site);
        return;
    }
    if (call || traits->is_in_mpi)
        og_end_call(self, begin, call);
    if (traits->node == OG_NO_NODE)
        return;
    og_node added = new_node(self, traits->node, begin->site);
    added.waits_for_descendants = traits->joins_descendants && !traits->is_barrier;
    const uint32_t node = continue_with(self, &added);
    if (begin->other && self->builder->point_nodes)
        self->builder->point_nodes[begin->other] = node;
    if (traits->joins_children)
        join_children(self, node, 0, traits->joins_descendants);
}

static void end_taskgroup(og_walk *self)
{
    og_builder *builder = self->builder;
    const og_open_taskgroup ended =
        builder->open_taskgroups.items[--builder->open_taskgroups.count];
    const uint32_t node = continue_to(self, OG_NODE_TASKGROUP_END, ended.site);
    join_children(self, node, ended.first_child, true);
}

static void note_unmarked_wait(og_walk *self, const og_action_reader *after_end)
{
    if (self->wait.kind || self->is_in_team || self->has_ended)
        return;
    og_unmarked_wait wait = {self->since_last_work, self->work, 0, present_node(self)};
    wait.stretch.to = after_end->at;
    OG_PUSH(self->builder->unmarked_waits, wait);
}

static uint32_t add_scope(const og_walk *self, og_scope_kind kind, uint32_t site)
{
    og_scopes *scopes = &self->builder->store->scopes;
    uint32_t phase = OG_NONE;
    if (kind == OG_SCOPE_PHASE)
        phase = og_site_at(&self->builder->draft->names, site).label;
    else if (self->scope != OG_NONE)
        phase = scopes->items[self->scope].phase;
    OG_PUSH(*scopes, (og_scope){self->scope, phase, self->builder->process, 1, .kind = kind});
    return (uint32_t)scopes->count - 1;
}

static void push_members(const og_walk *self, uint32_t index, uint32_t first_point)
{
    og_builder *builder = self->builder;
    const og_draft *draft = builder->draft;
    const og_team *team = &draft->teams.items[index];
    uint64_t end = UINT64_MAX;
    for (uint32_t m = 0; m < team->member_count; m++) {
        const uint32_t member = draft->members[team->first_member + m];
        end = OG_MIN(end, og_get(&draft->end_times, member));
        if (!draft->tasks.items[member].is_adopted)
            OG_PUSH(builder->pending,
                    (og_pending){0, member, self->index, .first_point = first_point,
                                 .scope = self->scope});
    }
    builder->team_ends[index] = end;
}

static void start_team(og_walk *self, uint32_t index)
{
    og_builder *builder = self->builder;
    const og_team *team = &builder->draft->teams.items[index];
    present_node(self);
    const uint32_t outer_scope = self->scope;
    self->scope = add_scope(self, OG_SCOPE_PARALLEL, OG_NONE);
    push_members(self, index, (uint32_t)builder->team_points.count);

    og_node point = new_node(self, OG_NODE_PARALLEL_BEGIN, team->site);
    point.is_incomplete |= team->is_incomplete;
    point.threads = team->member_count;
    continue_with(self, &point);
    point.threads = 0;
    for (uint32_t i = 0; i <= team->barriers; i++) {
        OG_PUSH(builder->team_points, (og_team_point){0, 0, self->node, OG_NONE});
        point.kind = OG_NODE_BARRIER;
        if (i == team->barriers)
            point.kind = OG_NODE_PARALLEL_END;
        self->node = og_forest_add(self->forest, &point);
    }
    self->scope = outer_scope;
    self->is_in_team = true;
}

/* Returns whether the action shows the task at work, and not in a taskgroup's closing wait. */
static OG_INLINE bool take_action(og_walk *self, const og_action *action,
                                  const og_action_reader *in)
{
    og_builder *builder = self->builder;
    switch (action->kind) {
    case OG_ACTION_RESUME:
        self->running++;
        self->thread = action->thread;
        return false;
    case OG_ACTION_SUSPEND:
        if (self->running)
            self->running--;
        return false;
    case OG_ACTION_END:
        self->has_ended = true;
        return true;
    case OG_ACTION_CREATE:
        create_child(self, action);
        return action->thread == self->thread || action->detail & OG_IS_UNDEFERRED;
    case OG_ACTION_WAIT_BEGIN:
        if (self->wait.kind)
            end_wait(self, 0);
        self->wait = *action;
        return true;
    case OG_ACTION_WAIT_END:
        if (action->detail == OG_IS_CANCELLED)
            self->wait.kind = 0;
        if (self->wait.kind)
            end_wait(self, (uint32_t)action->other);
        return true;
    case OG_ACTION_TASKGROUP_BEGIN:
        continue_to(self, OG_NODE_TASKGROUP_BEGIN, action->site);
        OG_PUSH(builder->open_taskgroups,
                (og_open_taskgroup){builder->pending.count, action->site});
        return true;
    case OG_ACTION_TASKGROUP_END:
        if (builder->open_taskgroups.count && action->detail != OG_WAIT_IS_MARKED)
            note_unmarked_wait(self, in);
        if (builder->open_taskgroups.count)
            end_taskgroup(self);
        return true;
    case OG_ACTION_FORK:
        start_team(self, (uint32_t)action->other);
        return true;
    case OG_ACTION_JOIN:
        self->is_in_team = false;
        return true;
    case OG_ACTION_PHASE_BEGIN:
        self->scope = add_scope(self, OG_SCOPE_PHASE, action->site);
        self->open_phases++;
        return true;
    case OG_ACTION_PHASE_END:
        if (self->open_phases) {
            self->scope = builder->store->scopes.items[self->scope].parent;
            self->open_phases--;
        }
        return true;
    default:
        return false;
    }
}

static OG_INLINE void pass_time(og_walk *self, uint64_t now)
{
    og_idle_time *idle = self->builder->idle;
    const uint64_t since = self->time;
    self->time = now;
    if (!self->running || self->is_in_team || self->has_ended)
        return;
    if (!self->wait.kind) {
        self->work += now - since;
    } else if (og_wait_kinds[self->wait.detail].is_in_mpi) {
        self->in_call += now - since;
    } else if (!og_wait_kinds[self->wait.detail].is_barrier) {
        idle->in_waits += now - since;
        if (self->wait.detail == OG_WAIT_CONDITION)
            idle->for_conditions += now - since;
        if (og_wait_kinds[self->wait.detail].is_for_lock) {
            idle->for_locks += now - since;
            self->for_locks += now - since;
        }
    } else {
        /* A worker is seen to leave its last barrier only when the next region starts. */
        uint64_t end = now;
        if (og_is_member(self->task))
            end = self->builder->team_ends[self->team];
        idle->in_barriers += OG_MIN(now, end) - OG_MIN(since, end);
    }
}

static uint32_t node_of_stop(og_walk *self)
{
    const bool is_waiting = self->wait.kind;
    if (is_waiting && og_wait_kinds[self->wait.detail].is_barrier && og_is_member(self->task))
        return last_point(self)->node + 1;
    if (is_waiting)
        end_wait(self, 0);
    if (self->node == OG_NONE)
        return present_node(self);
    return self->node;
}

static void walk_actions(og_walk *self)
{
    og_action_reader in = og_actions_of(self->builder->draft, self->draft_index);
    for (og_action action; og_next_action(&in, &action);) {
        pass_time(self, action.time);
        if (take_action(self, &action, &in) && self->builder->open_taskgroups.count)
            self->since_last_work = (og_closing_stretch){in, NULL, self->running};
    }
    if (self->task->has_stopped)
        og_add_flags(self->forest, node_of_stop(self), OG_HAS_STOPPED);
    /* A task that is cut short would have ended what it had begun. */
    if (self->wait.kind)
        end_wait(self, 0);
    while (self->builder->open_taskgroups.count)
        end_taskgroup(self);
}

static void walk_member(og_walk *self, const og_pending *placed)
{
    const og_draft *draft = self->builder->draft;
    self->team = og_get_index(&draft->task_teams, self->draft_index);
    self->point = placed->first_point;
    self->closing_point = placed->first_point + draft->teams.items[self->team].barriers;
    self->has_structure = true;
    walk_actions(self);
    reach_next_point(self);
}

static int compare_with_wait(const void *node, const void *wait)
{
    return OG_COMPARE(*(const uint32_t *)node, ((const og_unmarked_wait *)wait)->node);
}

static void note_end_in_taskgroup(const og_walk *self, uint32_t join)
{
    og_builder *builder = self->builder;
    const uint32_t before = join - 1;
    og_unmarked_wait *wait =
        bsearch(&before, builder->unmarked_waits.items, builder->unmarked_waits.count, sizeof *wait,
                compare_with_wait);
    if (wait)
        wait->last_end =
            OG_MAX(wait->last_end, og_get(&builder->draft->end_times, self->draft_index));
}

static void walk_other(og_walk *self, const og_pending *placed)
{
    og_builder *builder = self->builder;
    const bool is_initial = self->task->type == OG_TASK_INITIAL;
    if (self->task->type == OG_TASK_PHASE)
        self->scope = add_scope(self, OG_SCOPE_PHASE, self->site);
    const uint32_t own_scope = self->scope;
    uint32_t exit = placed->join;
    if (self->task->is_joined)
        exit = OG_NONE;
    else if (self->task->type == OG_TASK_THREAD)
        exit = builder->last_node;
    const uint32_t first = begin_strand(self, new_node(self, OG_NODE_TASK, self->site),
                                        placed->origin, exit, placed->offset_ns);
    if (self->task->type == OG_TASK_EXPLICIT)
        og_add_flags(self->forest, first, OG_BEGINS_EXPLICIT_TASK);
    self->node = first;
    walk_actions(self);
    self->scope = own_scope;
    if (self->has_structure || is_initial)
        continue_to(self, OG_NODE_TASK_END, self->site);
    else
        leave_node(self);

    if (is_initial)
        builder->last_node = self->node;
    if (og_task_types[self->task->type].joins_all)
        join_children(self, self->node, 0, true);
    else
        join_children(self, placed->cover, 0, true);
    if (exit != OG_NONE && builder->unmarked_waits.count &&
        og_kind_of(self->forest, exit) == OG_NODE_TASKGROUP_END)
        note_end_in_taskgroup(self, placed->join);
    if (builder->first_nodes) {
        builder->first_nodes[self->draft_index] = first;
        builder->last_nodes[self->draft_index] = self->node;
    }
}

void og_walk_task(og_builder *builder, const og_pending *placed)
{
    const og_draft *draft = builder->draft;
    og_tasks *tasks = &builder->store->tasks;
    og_walk self = {
        .builder = builder,
        .forest = &builder->store->forest,
        .task = &draft->tasks.items[placed->task],
        .draft_index = placed->task,
        .index = og_task_count(builder->store),
        .site = og_get_index(&draft->sites, placed->task),
        .node = OG_NONE,
        .scope = placed->scope,
    };
    og_append(&tasks->id, og_get(&draft->ids, placed->task));
    og_append_index(&tasks->parent, placed->parent);
    og_append_index(&tasks->process, builder->process);
    og_append_index(&tasks->site, self.site);
    og_append(&tasks->flags, self.task->type + self.task->is_adopted * OG_IS_ADOPTED);
    if (builder->kept)
        og_append_index(&builder->timeline->place_in_trace, placed->task);
    if (og_is_member(self.task))
        walk_member(&self, placed);
    else
        walk_other(&self, placed);
}
