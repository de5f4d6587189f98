/* Where the walk of one task stands, and how it adds nodes. Only the walk's own files use this. */
#pragma once

#include "store/builder.h"

#include <assert.h>

typedef struct {
    og_builder *builder;
    og_forest *forest;
    const og_draft_task *task;
    uint32_t draft_index, index, site;
    uint32_t team; /* of a member */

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
} og_walk;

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
    og_append_index(&self->builder->store->exit, exit);
    og_append(&self->builder->store->offset_ns, offset_ns);
    return og_forest_add(self->forest, &node);
}

static inline og_team_point *last_point(const og_walk *self)
{
    assert(self->builder->team_points.items && self->point < self->builder->team_points.count);
    return &self->builder->team_points.items[self->point];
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
    const og_draft *draft = self->builder->draft;
    og_node node = new_node(self, OG_NODE_THREAD, self->site);
    og_action first;
    if (og_first_action(&draft->history, self->task->actions, &first))
        node.threads = draft->threads.items[first.thread].number;
    self->node = begin_stretch(self, node);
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
    if (self->in_mpi)
        og_add_sparse(&self->forest->mpi_ns, node, to_ns(self, self->in_mpi));
    if (self->for_locks)
        og_add_sparse(&self->forest->lock_wait_ns, node, to_ns(self, self->for_locks));
    self->total_work += self->work;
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
    if (self->builder->kept == OG_KEEP_MOMENTS)
        note_moment(self, self->node, self->time);
    return self->node;
}

static inline uint32_t continue_to(og_walk *self, og_node_kind kind, uint32_t site)
{
    const og_node next = new_node(self, kind, site);
    return continue_with(self, &next);
}

/* Ends a wait in MPI or for a pthread. `call` is its first point, or 0 if it needs no node. */
void og_end_call(og_walk *self, const og_action *begin, uint32_t call);
