/* The walk turns one task's actions into nodes. This is its state, and how it adds a node. Only the
 * files of this folder use it. */
#pragma once

#include "graph/builder.h"

#include <assert.h>

/* Where a task's time has gone, in ticks. */
typedef struct {
    uint64_t work, in_mpi, for_locks; /* since the present node began */
    uint64_t total_work;              /* in earlier nodes */
    uint64_t busy;                    /* at work, in MPI or waiting for a lock, in earlier nodes */
    uint64_t in_call;                 /* in the present MPI call */
    uint64_t preempted_in_call;
    uint64_t work_at_probe; /* all its work up to the last probe, plus one; 0 after a receive */
} og_spent_time;

/* What the walk needs only if the DAG has a focus. */
typedef struct {
    uint64_t traced_time; /* the present time on the trace's clock, and not on the narrow one */
    bool is_below_chosen_task;
    bool is_left_out; /* the present node lies outside the focus */
    /* For a team's thread that has no node yet: since when, and its work outside the focus. */
    uint64_t stretch_begin, left_out_work;
} og_walk_focus;

/* What marks have said of the present node: its locks, loops, preemption and functions. */
typedef struct {
    bool has_any;
    size_t first_hold;                  /* of the node, among the DAG's holds */
    uint64_t claimed_wait;              /* the part of the wait for locks that holds account for */
    bool has_acquired;                  /* a lock, in the present wait */
    uint64_t preempted, preempted_next; /* the latter lies in the time up to the next action */
    uint32_t first_sample;              /* of the node, among the DAG's */
    uint32_t forking_stack;             /* a frame of the DAG, plus one; or 0 */
    uint32_t loop;                      /* the thread's last in this interval, or OG_NONE */
    uint64_t work_before_loop;          /* or before a single construct */
    bool is_in_loop, is_in_single;
} og_walk_marks;

typedef struct {
    og_builder *builder;
    og_forest *forest;
    const og_model_task *task;
    uint32_t model_index, index; /* the task's numbers in the model and in the DAG */
    uint32_t site;
    uint32_t team; /* the innermost around the task, or OG_NONE */

    /* Where the walk is in the DAG. */
    uint32_t node;          /* OG_NONE while a team's thread has needed none */
    uint32_t point;         /* for a team's thread: the last point that it passed */
    uint32_t closing_point; /* and the point after which its region ends */
    uint32_t scope, open_phases;
    uint32_t last_child;
    size_t forked_point; /* the last point of the team that the task has started */
    bool has_structure;  /* the task needs more than one node */

    /* What the task is doing. Times are in ticks. */
    uint64_t time, end_time;
    uint32_t running; /* on how many threads */
    uint32_t thread;
    og_action wait;         /* the beginning of the present wait; outside a wait, its kind is 0 */
    uint64_t waiting_since; /* at a barrier or a taskgroup's end, plus one; or 0 */
    og_closing_stretch since_last_work;
    bool is_in_team, has_ended;
    bool is_logged; /* in the idle log, since its thread belongs to a team */

    og_spent_time spent;
    og_walk_focus focus;
    og_walk_marks marks;
} og_walk;

/* These are in marks.c. */
void og_take_mark(og_walk *self, const og_action *mark);
void og_take_clause(og_walk *self, const og_action *clause);
void og_take_exclusions(og_walk *self);
void og_end_lock_wait(og_walk *self, const og_action *begin);
void og_end_loop_share(og_walk *self);
/* Stores what the marks have said of the node that the walk is leaving. */
void og_settle_marks(og_walk *self, uint32_t node);

/* These are in samples.c. The second is called where the task starts a team, and the third for each
 * thread of a team node. */
void og_take_sample(og_walk *self, const og_action *mark);
void og_note_team_stacks(og_walk *self, uint32_t team);
void og_note_shorter_samples(const og_walk *self, og_team_point *point);

/* These are in focus.c, and only for a narrowed DAG. */
void og_focus_on_task(og_walk *self);
/* Call it where a node begins. `node` is OG_NONE where a team's thread begins a stretch without
 * one. */
void og_focus_on_node(og_walk *self, uint32_t node);
/* Call it where the first thread of a team passes the barrier. */
void og_focus_on_barrier(og_walk *self, uint32_t node);
/* A thread's node belongs to the phase in which it is first needed, with all its work so far. */
void og_focus_on_thread_node(og_walk *self);
/* Accounts for the time up to an action, and returns the action's time on the narrow clock. */
uint64_t og_pass_narrow_time(og_walk *self, uint64_t time);

static OG_INLINE void log_change(const og_walk *self, uint64_t time, og_readiness change)
{
    if (self->is_logged)
        og_log_change(&self->builder->idle_log, time, change);
}

/* Logs a change at the time from which a newly created child could run. */
static OG_INLINE void log_readiness(const og_walk *self, uint32_t child, og_readiness change)
{
    const og_builder *builder = self->builder;
    if (!self->is_logged ||
        (builder->has_unstarted_tasks && !builder->model->tasks.items[child].is_started))
        return;
    const uint64_t release = og_walk_time(builder, og_get_sparse(&builder->task_releases, child));
    log_change(self, OG_MAX(self->time, release), change);
}

/* Notes that the wait which ends in the node lasts at least until `time`. */
static OG_INLINE void hold_up(const og_walk *self, uint32_t node, uint64_t time)
{
    og_builder *builder = self->builder;
    const uint64_t value = og_saturating_sub(time, builder->idle_log.origin) + 1;
    if (builder->idle_log.bins && value > og_get_sparse(&builder->ready_times, node))
        og_set_sparse(&builder->ready_times, node, value);
}

static OG_INLINE void log_wait(const og_walk *self, uint32_t node, uint64_t begin)
{
    log_change(self, begin, OG_ONE_LESS_READY);
    if (self->is_logged)
        hold_up(self, node, begin);
}

static OG_INLINE uint64_t to_ns(const og_walk *self, uint64_t ticks)
{
    return og_ticks_to_ns(ticks, self->builder->ticks_per_second);
}

static OG_INLINE og_node new_node(const og_walk *self, og_node_kind kind, uint32_t site)
{
    return (og_node){.task = self->index,
                     .site = site,
                     .scope = self->scope,
                     .kind = kind,
                     .is_incomplete = self->task->is_incomplete};
}

static OG_INLINE uint32_t begin_strand(const og_walk *self, og_node node, uint32_t origin,
                                       uint32_t exit, uint64_t offset_ns)
{
    node.up = origin;
    node.begins_strand = true;
    og_append_index(&self->builder->dag->exit, exit);
    og_append(&self->builder->dag->offset_ns, offset_ns);
    return og_forest_add(self->forest, &node);
}

static inline og_team_point *last_point(const og_walk *self)
{
    assert(self->builder->team_points.items && self->point < self->builder->team_points.count);
    return &self->builder->team_points.items[self->point];
}

static inline og_interval *present_interval(const og_walk *self)
{
    return &self->builder->dag->intervals.items[last_point(self)->interval];
}

/* Begins a strand from the last point of the team to the next. */
static inline uint32_t begin_stretch(const og_walk *self, og_node node)
{
    const og_team_point *point = last_point(self);
    og_add_flags(self->forest, point->node, OG_IS_BYPASSED);
    return begin_strand(self, node, point->node, point->node + 1, 0);
}

static inline void begin_thread_node(og_walk *self)
{
    const og_model *model = self->builder->model;
    og_node node = new_node(self, OG_NODE_THREAD, self->site);
    og_action first;
    if (og_first_action(&model->history, self->task->actions, &first))
        node.threads = model->threads.items[first.thread].number;
    self->node = begin_stretch(self, node);
    if (self->builder->dag->is_narrowed)
        og_focus_on_thread_node(self);
}

/* The present node. A team's thread gets one of its own only when it creates or waits. */
static OG_INLINE uint32_t present_node(og_walk *self)
{
    if (self->node == OG_NONE)
        begin_thread_node(self);
    else if (!self->has_structure)
        og_set_kind(self->forest, self->node, OG_NODE_TASK_BEGIN);
    self->has_structure = true;
    return self->node;
}

static inline void note_moment(const og_walk *self, uint32_t node, uint64_t time)
{
    og_timeline *timeline = self->builder->timeline;
    while (timeline->moment_time.count <= node) {
        og_append(&timeline->moment_time, time);
        og_append_index(&timeline->moment_thread, OG_NONE);
    }
    if (self->task->is_started && og_moment_of(timeline, node).thread == OG_NONE) {
        og_set(&timeline->moment_time, node, time);
        og_set_index(&timeline->moment_thread, node, self->thread);
    }
}

/* Stores the node's time in MPI and in waits for locks, and starts counting anew. */
static OG_INLINE void settle_waits(og_walk *self, uint32_t node)
{
    if (self->marks.has_any)
        og_settle_marks(self, node);
    if (self->spent.in_mpi)
        og_add_sparse(&self->forest->mpi_ns, node, to_ns(self, self->spent.in_mpi));
    if (self->spent.for_locks)
        og_add_sparse(&self->forest->lock_wait_ns, node, to_ns(self, self->spent.for_locks));
    self->spent.total_work += self->spent.work;
    self->spent.busy += self->spent.work + self->spent.in_mpi + self->spent.for_locks;
    self->spent.work = self->spent.in_mpi = self->spent.for_locks = 0;
}

static OG_INLINE void leave_node(og_walk *self)
{
    og_set(&self->forest->work_ns, self->node, to_ns(self, self->spent.work));
    settle_waits(self, self->node);
}

static inline uint32_t continue_with(og_walk *self, const og_node *next)
{
    present_node(self);
    leave_node(self);
    self->node = og_forest_add(self->forest, next);
    if (self->builder->request.times == OG_KEEP_MOMENTS)
        note_moment(self, self->node, self->time);
    if (self->builder->dag->is_narrowed)
        og_focus_on_node(self, self->node);
    return self->node;
}

static inline uint32_t continue_to(og_walk *self, og_node_kind kind, uint32_t site)
{
    const og_node next = new_node(self, kind, site);
    return continue_with(self, &next);
}

/* Lets `node` wait for the children from `first` on, among the pending tasks. */
static OG_INLINE void join_children(const og_walk *self, uint32_t node, size_t first,
                                    bool joins_descendants)
{
    og_builder *builder = self->builder;
    og_indices *without_join = &builder->without_join;
    og_indices *without_deep_join = &builder->without_deep_join;
    while (without_join->count && OG_LAST(*without_join) >= first)
        builder->pending.items[without_join->items[--without_join->count]].join = node;
    while (joins_descendants && without_deep_join->count && OG_LAST(*without_deep_join) >= first)
        builder->pending.items[without_deep_join->items[--without_deep_join->count]].deep_join =
            node;
}

static inline uint32_t add_scope(const og_walk *self, og_scope_kind kind, uint32_t site)
{
    og_scopes *scopes = &self->builder->dag->scopes;
    uint32_t phase = OG_NONE;
    if (kind == OG_SCOPE_PHASE)
        phase = og_site_at(&self->builder->model->names, site).label;
    else if (self->scope != OG_NONE)
        phase = scopes->items[self->scope].phase;
    OG_PUSH(*scopes, (og_scope){self->scope, phase, self->builder->process, kind});
    return (uint32_t)scopes->count - 1;
}

void og_start_team(og_walk *self, uint32_t index);
/* Takes a team's thread to the next point that the team shares, and returns that. */
uint32_t og_reach_next_point(og_walk *self);

/* Ends a wait in MPI or for a pthread. `call` is its first point, or 0 if it needs no node. */
void og_end_call(og_walk *self, const og_action *begin, uint32_t call);
