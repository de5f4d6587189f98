/* Walks the steps of a task into nodes and edges.
 *
 * A parent's walk gives each child two nodes. Its `join` is the first that waits for the child;
 * its `cover` is the first that waits for all below the child too. Where a task has no such node
 * of its own, its children get its cover. Times stay in ticks until the end. */
#include "graph/builder.h"

#include <assert.h>

typedef struct {
    builder *builder;
    uint32_t index;
    const og_task *task;
    uint32_t node;  /* the present one; OG_NONE while a team's thread has needed none */
    uint32_t point; /* of a team's thread: the last that it passed */
    uint32_t scope, open_phases;
    uint64_t work, time;
    uint32_t running, timeline;
    const og_step *wait;
    og_closing_stretch since_last_step;
    bool is_in_team, has_ended, has_structure;
} walk;

/* It follows the present node on the task's strand. */
static uint32_t add_node(const walk *self, og_node_kind kind, uint32_t site)
{
    og_graph *graph = self->builder->graph;
    OG_PUSH(graph->nodes, (og_node){.task = self->index,
                                    .site = site,
                                    .scope = self->scope,
                                    .up = self->node,
                                    .kind = kind});
    return (uint32_t)graph->nodes.count - 1;
}

static uint32_t begin_strand(const walk *self, og_node_kind kind, uint32_t site, uint32_t origin)
{
    const uint32_t index = add_node(self, kind, site);
    OG_LAST(self->builder->graph->nodes).up = origin;
    OG_LAST(self->builder->graph->nodes).begins_strand = true;
    return index;
}

static og_node *node_at(const walk *self, uint32_t index)
{
    return &self->builder->graph->nodes.items[index];
}

static team_point *last_point(const walk *self)
{
    assert(self->builder->points.items && self->point < self->builder->points.count);
    return &self->builder->points.items[self->point];
}

/* The present node. A team's thread gets one of its own only when it creates or waits. */
static uint32_t stretch(walk *self)
{
    const og_tasks *tasks = &self->builder->graph->tasks;
    self->has_structure = true;
    if (self->node == OG_NONE) {
        team_point *point = last_point(self);
        self->node = begin_strand(self, OG_NODE_THREAD, self->task->site, point->node);
        node_at(self, self->node)->threads =
            tasks->threads.items[og_steps_of(tasks, self->task)->timeline].number;
        add_edge(self->builder, OG_EDGE_CONTINUE, point->node, self->node);
        point->is_passed = true;
    }
    return self->node;
}

/* Of a point that a team shares, the first thread to pass it is noted. */
static void note_moment(const walk *self, uint32_t node)
{
    builder *all = self->builder;
    add_moments(all);
    if (all->moments.items && !all->moments.items[node].is_known)
        all->moments.items[node] = (og_moment){self->time, self->timeline, self->task->is_started};
}

static void leave_node(walk *self, uint32_t next)
{
    node_at(self, self->node)->work_ns = self->work;
    self->work = 0;
    add_edge(self->builder, OG_EDGE_CONTINUE, self->node, next);
}

static uint32_t continue_to(walk *self, og_node_kind kind, uint32_t site)
{
    stretch(self);
    const uint32_t next = add_node(self, kind, site);
    leave_node(self, next);
    note_moment(self, next);
    self->node = next;
    return next;
}

/* Lets `node` wait for the children created after `since`, which may be NULL for all. */
static void join_children(const walk *self, uint32_t node, const og_step *since, bool is_deep)
{
    pending_children *unjoined = &self->builder->unjoined;
    pending_children *uncovered = &self->builder->uncovered;
    while (unjoined->count && (!since || OG_LAST(*unjoined).created > since))
        self->builder->placed[unjoined->items[--unjoined->count].task].join = node;
    while (is_deep && uncovered->count && (!since || OG_LAST(*uncovered).created > since))
        self->builder->placed[uncovered->items[--uncovered->count].task].cover = node;
}

/* The runtime calls every task undeferred where there is no second thread to run it. */
static bool is_undeferred_by_choice(const og_tasks *tasks, const og_task *task)
{
    if (!task->is_undeferred || task->team == OG_NONE)
        return false;
    return tasks->teams.items[task->team].member_count > 1;
}

static void create_child(walk *self, const og_step *step)
{
    const og_tasks *tasks = &self->builder->graph->tasks;
    const og_task *child = &tasks->tasks.items[step->other];
    if (child->is_adopted)
        return;
    placement *placed = &self->builder->placed[step->other];
    *placed = (placement){.spawn = stretch(self), .offset = self->work, .scope = self->scope};
    const pending_child pending = {step->other, step};
    OG_PUSH(self->builder->uncovered, pending);
    if (is_undeferred_by_choice(tasks, child))
        placed->join = continue_to(self, OG_NODE_RESUME, step->site);
    else
        OG_PUSH(self->builder->unjoined, pending);
}

/* Takes a team's thread to the next point that the team shares. */
static void reach_next_point(walk *self)
{
    team_point *point = last_point(self);
    self->point++;
    const uint32_t next = point[1].node;
    if (self->node != OG_NONE) {
        leave_node(self, next);
    } else {
        if (point->idle_threads == OG_NONE) {
            point->idle_threads = begin_strand(self, OG_NODE_TEAM, OG_NONE, point->node);
            og_node *added = node_at(self, point->idle_threads);
            added->task = node_at(self, next)->task;
            added->scope = node_at(self, next)->scope;
            added->is_incomplete = node_at(self, next)->is_incomplete;
            add_edge(self->builder, OG_EDGE_CONTINUE, point->node, point->idle_threads);
            add_edge(self->builder, OG_EDGE_CONTINUE, point->idle_threads, next);
        }
        og_node *idle = node_at(self, point->idle_threads);
        idle->threads++;
        idle->work_ns += self->work;
        idle->longest_ns = OG_MAX(idle->longest_ns, self->work);
        point->is_passed = true;
    }
    note_moment(self, next);
    join_children(self, next, NULL, true);
    self->node = OG_NONE;
    self->work = 0;
}

/* A wait takes effect where it ends: other threads may create children for the task until then,
 * as libomp does for a long taskloop. */
static void end_wait(walk *self)
{
    const og_step *begin = self->wait;
    self->wait = NULL;
    if (begin->detail == OG_WAIT_GROUP)
        return;
    if (begin->detail != OG_WAIT_BARRIER) {
        const uint32_t node = continue_to(self, OG_NODE_TASKWAIT, begin->site);
        og_step *steps = self->builder->graph->tasks.steps;
        steps[begin - steps].other = node;
        node_at(self, node)->waits_for_descendants = begin->detail == OG_WAIT_DESCENDANTS;
        if (begin->detail != OG_WAIT_DEPENDENCES)
            join_children(self, node, NULL, begin->detail == OG_WAIT_DESCENDANTS);
    } else if (!og_is_member(self->task)) {
        join_children(self, continue_to(self, OG_NODE_BARRIER, begin->site), NULL, true);
    } else {
        const team_plan *plan = &self->builder->plans[self->task->team];
        const og_team *team = &self->builder->graph->tasks.teams.items[self->task->team];
        if (self->point == plan->first_point + team->barriers)
            return; /* the closing barrier, which is the region's end */
        reach_next_point(self);
        node_at(self, last_point(self)->node)->site = begin->site;
    }
}

static void end_group(walk *self, const og_step *step)
{
    builder *all = self->builder;
    const og_step *begin = all->open_groups.items[--all->open_groups.count];
    unmarked_wait wait = {self->since_last_step, stretch(self), OG_NONE};
    wait.stretch.to = step;
    wait.group_end = continue_to(self, OG_NODE_TASKGROUP_END, begin->site);
    join_children(self, wait.group_end, begin, true);
    if (step && step->detail != OG_WAIT_IS_MARKED && wait.stretch.from && !self->wait &&
        !self->is_in_team && !self->has_ended)
        OG_PUSH(all->unmarked_waits, wait);
}

static uint32_t add_scope(const walk *self, og_scope_kind kind, uint32_t site)
{
    og_graph *graph = self->builder->graph;
    uint32_t phase = self->scope == OG_NONE ? OG_NONE : graph->scopes.items[self->scope].phase;
    if (kind == OG_SCOPE_PHASE)
        phase = site == OG_NONE ? OG_NONE : graph->names.sites.items[site].label;
    OG_PUSH(graph->scopes, (og_scope){self->scope, phase, self->task->process, 1, kind});
    return (uint32_t)graph->scopes.count - 1;
}

static void start_team(walk *self, const og_step *step)
{
    builder *all = self->builder;
    const og_team *team = &all->graph->tasks.teams.items[step->other];
    const uint32_t barriers = team->barriers;
    all->plans[step->other] = (team_plan){(uint32_t)all->points.count, UINT64_MAX};
    stretch(self);
    const uint32_t outer_scope = self->scope;
    self->scope = add_scope(self, OG_SCOPE_PARALLEL, OG_NONE);
    node_at(self, continue_to(self, OG_NODE_PARALLEL_BEGIN, step->site))->threads =
        team->member_count;
    for (uint32_t i = 0; i <= barriers + 1; i++) {
        if (i)
            self->node =
                add_node(self, i <= barriers ? OG_NODE_BARRIER : OG_NODE_PARALLEL_END, step->site);
        node_at(self, self->node)->is_incomplete = team->is_incomplete;
        OG_PUSH(all->points, (team_point){self->node, OG_NONE, i > barriers});
    }
    for (uint32_t m = 0; m < team->member_count; m++) {
        const uint32_t member = all->graph->tasks.members[team->first_member + m];
        uint64_t *end = &all->plans[step->other].end;
        all->placed[member].scope = self->scope;
        *end = OG_MIN(*end, all->graph->tasks.tasks.items[member].end_time);
    }
    self->scope = outer_scope;
    self->is_in_team = true;
}

/* Returns whether the step shows the task at work, and not in a taskgroup's closing wait. */
static bool take_step(walk *self, const og_step *step)
{
    switch (step->kind) {
    case OG_RESUME:
        self->running++;
        self->timeline = step->timeline;
        return false;
    case OG_SUSPEND:
        self->running -= self->running > 0;
        return false;
    case OG_END:
        self->has_ended = true;
        return true;
    case OG_CREATE:
        create_child(self, step);
        return step->timeline == self->timeline ||
               self->builder->graph->tasks.tasks.items[step->other].is_undeferred;
    case OG_WAIT_BEGIN:
        if (self->wait)
            end_wait(self);
        self->wait = step;
        return true;
    case OG_WAIT_END:
        if (self->wait)
            end_wait(self);
        return true;
    case OG_GROUP_BEGIN:
        continue_to(self, OG_NODE_TASKGROUP_BEGIN, step->site);
        OG_PUSH(self->builder->open_groups, step);
        return true;
    case OG_GROUP_END:
        if (self->builder->open_groups.count)
            end_group(self, step);
        return true;
    case OG_FORK:
        start_team(self, step);
        return true;
    case OG_JOIN:
        self->is_in_team = false;
        return true;
    case OG_PHASE_BEGIN:
        self->scope = add_scope(self, OG_SCOPE_PHASE, step->site);
        self->open_phases++;
        return true;
    case OG_PHASE_END:
        if (self->open_phases) {
            self->scope = self->builder->graph->scopes.items[self->scope].parent;
            self->open_phases--;
        }
        return true;
    default:
        return false;
    }
}

/* A task that is cut short would have ended what it had begun. */
static void close_open_waits(walk *self)
{
    if (self->wait)
        end_wait(self);
    while (self->builder->open_groups.count)
        end_group(self, NULL);
}

/* With several processes, the first scopes are theirs. */
static uint32_t process_scope(const walk *self)
{
    return self->builder->graph->tasks.initials.count > 1 ? self->task->process : OG_NONE;
}

static void begin_task(walk *self, placement *placed)
{
    const builder *all = self->builder;
    if (self->task->type == OG_TASK_INITIAL) {
        *placed = (placement){.spawn = OG_NONE, .scope = process_scope(self)};
    } else if (self->task->is_adopted) {
        const placement *initial = &all->placed[self->task->parent];
        *placed = (placement){.spawn = initial->first,
                              .join = initial->last,
                              .cover = initial->last,
                              .scope = initial->scope};
    }
    self->scope = placed->scope;
    if (og_is_member(self->task)) {
        self->point = all->plans[self->task->team].first_point;
        placed->first = placed->last = OG_NONE;
        return;
    }
    if (self->task->type == OG_TASK_PHASE)
        self->scope = placed->scope = add_scope(self, OG_SCOPE_PHASE, self->task->site);
    placed->first = self->node = begin_strand(self, OG_NODE_TASK, self->task->site, placed->spawn);
    if (self->task->type != OG_TASK_INITIAL) {
        add_edge(all, OG_EDGE_SPAWN, placed->spawn, self->node);
        OG_LAST(all->graph->edges).offset_ns = placed->offset;
    }
}

static void end_task(walk *self, placement *placed)
{
    const bool is_initial = self->task->type == OG_TASK_INITIAL;
    self->scope = placed->scope;
    if (self->has_structure || is_initial) {
        node_at(self, placed->first)->kind = OG_NODE_TASK_BEGIN;
        continue_to(self, OG_NODE_TASK_END, self->task->site);
    } else {
        node_at(self, self->node)->work_ns = self->work;
    }
    placed->last = self->node;
    join_children(self, is_initial ? placed->last : placed->cover, NULL, true);
    if (!is_initial)
        add_edge(self->builder, OG_EDGE_JOIN, placed->last, placed->join);
}

static void pass_time(walk *self, uint64_t now)
{
    og_usage *usage = &self->builder->graph->usage;
    const uint64_t since = self->time;
    self->time = now;
    if (!self->running || self->is_in_team || self->has_ended)
        return;
    if (!self->wait) {
        self->work += now - since;
    } else if (self->wait->detail != OG_WAIT_BARRIER) {
        usage->in_waits_ns += now - since;
    } else {
        /* A worker is seen to leave its last barrier only when the next region starts. */
        const uint64_t end =
            og_is_member(self->task) ? self->builder->plans[self->task->team].end : now;
        usage->in_barriers_ns += OG_MIN(now, end) - OG_MIN(since, end);
    }
}

void og_walk_task(builder *all, uint32_t index)
{
    const og_task *task = &all->graph->tasks.tasks.items[index];
    walk self = {.builder = all, .index = index, .task = task, .node = OG_NONE};
    begin_task(&self, &all->placed[index]);
    const og_step *steps = og_steps_of(&all->graph->tasks, task);
    for (const og_step *step = steps; step < steps + task->step_count; step++) {
        pass_time(&self, step->time);
        if (take_step(&self, step))
            self.since_last_step = (og_closing_stretch){.from = step, .running = self.running};
    }
    close_open_waits(&self);
    if (og_is_member(task))
        reach_next_point(&self);
    else
        end_task(&self, &all->placed[index]);
}
