/* Walks the actions of one task into nodes. This is where the rules for joins are. */
#include "graph/walk/walk.h"

/* The runtime calls every task undeferred where there is no second thread to run it. */
static bool is_undeferred_by_choice(const og_model *model, const og_action *creation)
{
    if (creation->detail & OG_IS_UNDEFERRED_BY_PROGRAM)
        return true;
    const uint32_t team = og_get_index(&model->task_teams, creation->other);
    return team != OG_NONE && model->teams.items[team].member_count > 1;
}

static void create_child(og_walk *self, const og_action *creation)
{
    og_builder *builder = self->builder;
    const uint32_t child = (uint32_t)creation->other;
    /* Tasks lie in memory in the order of the trace, so the child will not be in the cache. */
    __builtin_prefetch(&builder->model->tasks.items[child]);
    og_prefetch(&builder->model->ids, child);
    if (builder->model->adopted.count && builder->model->tasks.items[child].is_adopted)
        return;
    const uint32_t index = (uint32_t)builder->pending.count;
    const uint32_t origin = present_node(self);
    OG_PUSH(builder->pending, (og_pending){to_ns(self, self->spent.work), child, self->index,
                                           .origin = origin, .scope = self->scope});
    if (creation->detail & OG_MAY_BE_EARLIER)
        OG_LAST(builder->pending).offset_ns = 0;
    OG_LAST(builder->pending).is_below_chosen_task = self->focus.is_below_chosen_task;
    self->last_child = child;
    if (creation->detail & OG_IS_DETACHED)
        return;
    OG_PUSH(builder->without_deep_join, index);
    log_readiness(self, child, OG_ONE_MORE_READY);
    if (creation->detail & OG_IS_UNDEFERRED && is_undeferred_by_choice(builder->model, creation)) {
        const uint32_t site = og_get_index(&builder->model->sites, child);
        OG_LAST(builder->pending).join = continue_to(self, OG_NODE_RESUME, site);
        log_wait(self, self->node, self->time);
    } else {
        OG_PUSH(builder->without_join, index);
    }
}

/* Ends a wait that makes no node. */
static void end_plain_wait(og_walk *self, const og_action *begin)
{
    const og_wait_traits *traits = &og_wait_kinds[begin->detail];
    if (traits->is_for_lock) {
        og_end_lock_wait(self, begin);
    } else if (begin->detail == OG_WAIT_TASKGROUP) {
        self->waiting_since = begin->time + 1;
    } else if (!traits->is_in_mpi && !traits->keeps_thread) {
        log_change(self, begin->time, OG_ONE_LESS_READY);
        log_change(self, self->time, OG_ONE_MORE_READY);
    }
}

/* A wait takes effect where it ends: other threads may create children for the task until then,
 * as libomp does for a long taskloop. */
static void end_wait(og_walk *self, uint32_t call)
{
    const og_action *begin = &self->wait;
    const og_wait_traits *traits = &og_wait_kinds[begin->detail];
    self->wait.kind = 0;
    if (traits->is_barrier && og_is_member(self->task)) {
        self->waiting_since = begin->time + 1;
        /* The closing barrier is the region's end. */
        if (self->point != self->closing_point)
            og_set_index(&self->forest->site, og_reach_next_point(self), begin->site);
        return;
    }
    /* An edit has turned a join into this wait. */
    if (call && begin->detail == OG_WAIT_RUNTIME)
        OG_PUSH(self->builder->moved_joins, call + 1);
    else if (call || traits->is_in_mpi)
        og_end_call(self, begin, call);
    if (traits->node == OG_NO_NODE) {
        end_plain_wait(self, begin);
        return;
    }
    og_node added = new_node(self, traits->node, begin->site);
    added.waits_for_descendants = traits->joins_descendants && !traits->is_barrier;
    const uint32_t node = continue_with(self, &added);
    log_wait(self, node, begin->time);
    if (begin->other && self->builder->point_nodes) {
        og_place_point(self->builder, begin->other, node);
        const uint64_t release = og_get_sparse(&self->builder->point_releases, begin->other);
        if (self->is_logged)
            hold_up(self, node, og_walk_time(self->builder, release));
    }
    if (traits->joins_children)
        join_children(self, node, 0, traits->joins_descendants);
}

/* A taskgroup that is taken out joins nothing, but its wait was no work all the same. */
static void note_ends_of_children(const og_walk *self, uint32_t node, size_t first_child)
{
    og_builder *builder = self->builder;
    if (!builder->unmarked_waits.count || OG_LAST(builder->unmarked_waits).node != node - 1)
        return;
    uint64_t *last_end = &OG_LAST(builder->unmarked_waits).last_end;
    for (size_t i = first_child; i < builder->pending.count; i++)
        if (builder->pending.items[i].task != OG_NONE)
            *last_end = OG_MAX(*last_end, og_end_time_of(builder, builder->pending.items[i].task));
}

static void end_taskgroup(og_walk *self)
{
    og_builder *builder = self->builder;
    const og_open_taskgroup ended =
        builder->open_taskgroups.items[--builder->open_taskgroups.count];
    const uint32_t node = continue_to(self, OG_NODE_TASKGROUP_END, ended.site);
    if (self->waiting_since)
        log_wait(self, node, self->waiting_since - 1);
    self->waiting_since = 0;
    if (og_is_edited(&builder->dag->edits, ended.site, OG_REMOVE_TASKGROUP))
        note_ends_of_children(self, node, ended.first_child);
    else
        join_children(self, node, ended.first_child, true);
}

static void note_unmarked_wait(og_walk *self, const og_action_reader *after_end)
{
    if (self->wait.kind || self->is_in_team || self->has_ended)
        return;
    og_unmarked_wait wait = {self->since_last_work, self->spent.work, 0, present_node(self),
                             self->is_logged};
    wait.stretch.to = after_end->at;
    OG_PUSH(self->builder->unmarked_waits, wait);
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
        if (self->running && action->detail != OG_MAY_MIGRATE_UNSEEN)
            self->running--;
        return false;
    case OG_ACTION_END:
        if (!self->has_ended)
            self->end_time = action->time;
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
        og_start_team(self, (uint32_t)action->other);
        return true;
    case OG_ACTION_JOIN:
        if (self->is_in_team)
            builder->team_points.items[self->forked_point].join_time = action->time + 1;
        self->is_in_team = false;
        return true;
    case OG_ACTION_PHASE_BEGIN:
        self->scope = add_scope(self, OG_SCOPE_PHASE, action->site);
        self->open_phases++;
        return true;
    case OG_ACTION_PHASE_END:
        if (self->open_phases) {
            self->scope = builder->dag->scopes.items[self->scope].parent;
            self->open_phases--;
        }
        return true;
    case OG_ACTION_MARK:
        og_take_mark(self, action);
        return false;
    case OG_ACTION_CLAUSE:
        og_take_clause(self, action);
        return false;
    default:
        return false;
    }
}

/* For any wait but those in MPI and at the barriers of teams. */
static OG_INLINE void pass_wait(og_walk *self, uint64_t ticks)
{
    og_idle_time *idle = self->builder->idle;
    const og_wait_kind kind = self->wait.detail;
    *(kind == OG_WAIT_THREAD_BARRIER ? &idle->in_barriers : &idle->in_waits) += ticks;
    if (og_wait_kinds[kind].is_for_lock) {
        idle->for_locks += ticks;
        self->spent.for_locks += ticks;
    }
    if (!og_wait_kinds[kind].keeps_thread)
        return;
    self->spent.busy += ticks;
    if (kind == OG_WAIT_CONDITION)
        idle->for_conditions += ticks;
    else if (kind == OG_WAIT_DEVICE)
        idle->for_devices += ticks;
    else
        idle->with_no_task_ready += ticks;
}

static OG_INLINE void pass_time(og_walk *self, uint64_t now, bool is_sample)
{
    og_idle_time *idle = self->builder->idle;
    const uint64_t since = self->time;
    self->time = now;
    const uint64_t preempted = OG_MIN(self->marks.preempted_next, now - since);
    if (preempted)
        self->marks.preempted_next = is_sample ? self->marks.preempted_next - preempted : 0;
    if (!self->running || self->is_in_team || self->has_ended || self->focus.is_left_out)
        return;
    if (!self->wait.kind) {
        self->spent.work += now - since;
        self->marks.preempted += preempted;
    } else if (og_wait_kinds[self->wait.detail].is_in_mpi) {
        self->spent.in_call += now - since;
        self->spent.preempted_in_call += preempted;
    } else if (!og_wait_kinds[self->wait.detail].is_barrier) {
        pass_wait(self, now - since);
    } else {
        /* A worker is seen to leave its last barrier only when the next region starts. */
        const uint64_t end = og_is_member(self->task) ? self->builder->team_ends[self->team] : now;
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
    og_action_reader in = og_actions_of(self->builder->model, self->model_index);
    for (og_action action; og_next_edited_action(self->builder, &in, &action);) {
        if (self->builder->dag->is_narrowed)
            action.time = og_pass_narrow_time(self, action.time);
        pass_time(self, action.time,
                  action.kind == OG_ACTION_MARK && og_is_sample_mark(action.detail));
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

static void move_joins(og_builder *builder, uint32_t node)
{
    while (builder->moved_joins.count)
        og_place_point(builder, builder->moved_joins.items[--builder->moved_joins.count], node);
}

static void walk_member(og_walk *self, const og_pending *pending)
{
    self->point = pending->first_point;
    self->closing_point = pending->first_point + self->builder->barriers[self->team];
    self->has_structure = true;
    walk_actions(self);
    move_joins(self->builder, og_reach_next_point(self));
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
        wait->last_end = OG_MAX(wait->last_end, og_end_time_of(builder, self->model_index));
}

/* Logs the task's end and, unless its creation has done that, its beginning. */
static void log_life(const og_walk *self, uint32_t exit)
{
    const og_builder *builder = self->builder;
    og_action first;
    if (!self->task->is_started ||
        !og_first_action(&builder->model->history, self->task->actions, &first))
        return;
    if (self->task->type == OG_TASK_INITIAL || self->task->is_adopted)
        log_change(self, og_walk_time(builder, first.time), OG_ONE_MORE_READY);
    const uint64_t end = self->has_ended ? self->end_time : self->time;
    log_change(self, end, OG_ONE_LESS_READY);
    if (exit != OG_NONE && og_get_sparse(&builder->ready_times, exit))
        hold_up(self, exit, end);
}

/* A device's work is no thread's work. */
static void settle_device_node(og_walk *self)
{
    const uint64_t ns = og_get(&self->forest->work_ns, self->node);
    og_set_kind(self->forest, self->node, OG_NODE_DEVICE);
    og_set(&self->forest->longest_ns, self->node, ns);
    og_add_sparse(&self->forest->device_ns, self->node, ns);
    self->builder->dag->device_tasks++;
    self->spent.busy = 0;
}

static void walk_other(og_walk *self, const og_pending *pending)
{
    og_builder *builder = self->builder;
    const bool is_initial = self->task->type == OG_TASK_INITIAL;
    if (self->task->type == OG_TASK_PHASE)
        self->scope = add_scope(self, OG_SCOPE_PHASE, self->site);
    const uint32_t own_scope = self->scope;
    uint32_t exit = pending->join;
    if (self->task->is_joined)
        exit = OG_NONE;
    else if (og_task_types[self->task->type].is_detached)
        exit = builder->last_node;
    const uint32_t first = begin_strand(self, new_node(self, OG_NODE_TASK, self->site),
                                        pending->origin, exit, pending->offset_ns);
    if (builder->dag->is_narrowed)
        og_focus_on_node(self, first);
    if (self->task->type == OG_TASK_EXPLICIT &&
        !og_get_sparse(&builder->dag->is_node_left_out, first))
        og_add_flags(self->forest, first, OG_BEGINS_EXPLICIT_TASK);
    self->node = first;
    if (builder->exclusions.count)
        og_take_exclusions(self);
    walk_actions(self);
    if (self->is_logged)
        log_life(self, exit);
    self->scope = own_scope;
    if (self->task->is_abandoned)
        og_set_sparse(&builder->dag->is_abandoned, self->node, true);
    /* A path ends as its last node starts, and an adopted task needs two nodes to lie between. */
    const bool needs_end = is_initial && (!self->task->is_joined || builder->model->adopted.count);
    if (self->has_structure || needs_end || builder->moved_joins.count)
        continue_to(self, OG_NODE_TASK_END, self->site);
    else
        leave_node(self);
    if (self->task->type == OG_TASK_DEVICE)
        settle_device_node(self);
    move_joins(builder, self->node);

    if (is_initial)
        builder->last_node = self->node;
    if (og_task_types[self->task->type].joins_all)
        join_children(self, self->node, 0, true);
    else
        join_children(self, pending->deep_join, 0, true);
    if (exit != OG_NONE && builder->unmarked_waits.count &&
        og_kind_of(self->forest, exit) == OG_NODE_TASKGROUP_END)
        note_end_in_taskgroup(self, pending->join);
    if (builder->first_nodes) {
        builder->first_nodes[self->model_index] = first;
        builder->last_nodes[self->model_index] = self->node;
    }
}

void og_walk_task(og_builder *builder, const og_pending *pending)
{
    const og_model *model = builder->model;
    og_tasks *tasks = &builder->dag->tasks;
    og_walk self = {
        .builder = builder,
        .forest = &builder->dag->forest,
        .task = &model->tasks.items[pending->task],
        .model_index = pending->task,
        .index = og_task_count(builder->dag),
        .site = og_get_index(&model->sites, pending->task),
        .team = og_get_index(&model->task_teams, pending->task),
        .node = OG_NONE,
        .scope = pending->scope,
        .focus.is_below_chosen_task = pending->is_below_chosen_task,
        .last_child = OG_NONE,
        .marks = {.first_hold = builder->dag->holds.count,
                  .first_sample = (uint32_t)builder->dag->samples.list.count,
                  .loop = OG_NONE},
    };
    og_model_task root;
    if (pending->parent == OG_NONE && self.task->type != OG_TASK_INITIAL) { /* by an edit */
        root = *self.task;
        root.type = OG_TASK_INITIAL;
        self.task = &root;
    }
    const bool has_team =
        self.team != OG_NONE || model->processes.items[builder->process].lacks_teams;
    self.is_logged = has_team && builder->idle_log.bins;
    builder->open_holds.count = 0;
    og_append(&tasks->id, og_get(&model->ids, pending->task));
    og_append_index(&tasks->parent, pending->parent);
    og_append_index(&tasks->process, builder->process);
    og_append_index(&tasks->site, self.site);
    og_append(&tasks->flags, self.task->type + self.task->is_adopted * OG_IS_ADOPTED);
    if (builder->request.times)
        og_append_index(&builder->timeline->model_task, pending->task);
    if (builder->dag->is_narrowed)
        og_focus_on_task(&self);
    if (og_is_member(self.task))
        walk_member(&self, pending);
    else
        walk_other(&self, pending);
    if (!has_team)
        builder->idle->busy_outside_teams += self.spent.busy;
}
