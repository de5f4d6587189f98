/* Where the walk of one task stands, and how it adds nodes. Only the walk's own files use this. */
#pragma once

#include "graph/builder.h"

#include <assert.h>

typedef struct {
    og_builder *builder;
    og_forest *forest;
    const og_model_task *task;
    uint32_t model_index, index, site;
    uint32_t team; /* the innermost around it, or OG_NONE */

    uint32_t node;          /* the present one; OG_NONE while a team's thread has needed none */
    uint32_t point;         /* of a team's thread: the last that it passed */
    uint32_t closing_point; /* and the one after which its region ends */
    uint32_t scope, open_phases;
    uint64_t work, time;               /* in ticks */
    uint64_t in_mpi, for_locks;        /* since the present node began */
    uint64_t in_call;                  /* the MPI call that it is in */
    uint64_t in_probes, work_at_probe; /* of those that no receive has followed yet */
    uint64_t total_work;               /* of the nodes that it has left */
    uint32_t running, thread;
    og_action wait; /* its kind is 0 outside any */
    og_closing_stretch since_last_work;
    bool is_in_team, has_ended, has_structure;

    uint64_t end_time;    /* once it has ended */
    uint64_t traced_time; /* which a narrow clock leaves as it is */
    bool is_below_chosen_task;
    bool is_left_out;                      /* the present node's work */
    uint64_t stretch_begin, left_out_work; /* of a team's thread that has needed no node yet */

    bool is_logged; /* its thread belongs to a team, whose idle time is wanted */
    uint64_t busy;  /* at work, in MPI or waiting for a lock, in the nodes that it has left */
    uint64_t waiting_since; /* at a barrier or a taskgroup's end, plus one; or 0 */
    size_t forked_point;    /* the last of the team that it has started */

    /* Of the marks; all but the first are for the present node. */
    uint32_t last_child;
    size_t first_hold;
    uint64_t claimed_wait; /* of `for_locks`, by the holds */
    uint64_t preempted, preempted_next;
    uint64_t in_function;
    uint32_t function;
    uint32_t loop; /* its last in this interval, or OG_NONE */
    uint64_t work_before_loop;
    bool is_in_loop, has_acquired, has_marks;
} og_walk;

/* These are in walk_marks.c. */
void og_take_mark(og_walk *self, const og_action *mark);
void og_take_clause(og_walk *self, const og_action *clause);
void og_take_exclusions(og_walk *self);
void og_end_lock_wait(og_walk *self, const og_action *begin);
void og_end_loop_share(og_walk *self);
/* Gives the node that is left what the marks have said of it. */
void og_settle_marks(og_walk *self, uint32_t node);

/* These are in walk_focus.c, and only for a DAG that is narrowed. */
void og_focus_on_task(og_walk *self);
/* Where a node begins or, with OG_NONE, a stretch of a team's thread. */
void og_focus_on_node(og_walk *self, uint32_t node);
/* A thread's node is in the phase that it is first needed in, with all its work so far. */
void og_focus_on_thread_node(og_walk *self);
/* Takes the time up to an action, and returns that action's on the narrow clock. */
uint64_t og_pass_narrow_time(og_walk *self, uint64_t time);

static OG_INLINE void log_change(const og_walk *self, uint64_t time, og_readiness change)
{
    if (self->is_logged)
        og_log_change(&self->builder->idle_log, time, change);
}

/* At the time from which a child that has just been created could run. */
static OG_INLINE void log_readiness(const og_walk *self, uint32_t child, og_readiness change)
{
    const og_builder *builder = self->builder;
    if (!self->is_logged || !builder->model->tasks.items[child].is_started)
        return;
    const uint64_t release = og_walk_time(builder, og_get_sparse(&builder->task_releases, child));
    log_change(self, OG_MAX(self->time, release), change);
}

/* The wait that ends in the node lasts until then, at least. */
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

/* Gives a node the waits that were no part of its work. */
static OG_INLINE void settle_waits(og_walk *self, uint32_t node)
{
    if (self->has_marks)
        og_settle_marks(self, node);
    if (self->in_mpi)
        og_add_sparse(&self->forest->mpi_ns, node, to_ns(self, self->in_mpi));
    if (self->for_locks)
        og_add_sparse(&self->forest->lock_wait_ns, node, to_ns(self, self->for_locks));
    self->total_work += self->work;
    self->busy += self->work + self->in_mpi + self->for_locks;
    self->work = self->in_mpi = self->for_locks = 0;
}

static OG_INLINE void leave_node(og_walk *self)
{
    og_set(&self->forest->work_ns, self->node, to_ns(self, self->work));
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
