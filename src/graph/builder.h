/* What the walks over the tasks share with the passes that follow them. */
#pragma once

#include "graph/stages.h"

typedef struct {
    uint64_t offset;
    uint32_t spawn, join, cover, scope;
    uint32_t first, last; /* its own nodes */
} placement;

/* A point that a team shares, and the stretches that follow it. */
typedef struct {
    uint32_t node;
    uint32_t idle_threads; /* the team node, or OG_NONE */
    bool is_passed;
} team_point;

typedef struct {
    uint32_t first_point;
    uint64_t end; /* when its first thread is done */
} team_plan;

typedef struct {
    uint32_t task;
    const og_step *created;
} pending_child;

typedef OG_ARRAY(pending_child) pending_children;

typedef struct {
    og_closing_stretch stretch;
    uint32_t node, group_end;
} unmarked_wait;

typedef struct {
    og_graph *graph;
    placement *placed;
    team_plan *plans;
    OG_ARRAY(team_point) points;
    OG_ARRAY(unmarked_wait) unmarked_waits;
    OG_ARRAY(og_moment) moments;
    /* Of the task being walked; here so that their memory is used again. */
    pending_children unjoined, uncovered;
    OG_ARRAY(const og_step *) open_groups;
} builder;

static inline void add_edge(const builder *self, og_edge_kind kind, uint32_t from, uint32_t to)
{
    OG_PUSH(self->graph->edges, (og_edge){.from = from, .to = to, .kind = kind});
}

/* Gives every node so far a moment, which is unknown at first. */
static inline void add_moments(builder *self)
{
    while (self->graph->keeps_times && self->moments.count < self->graph->nodes.count)
        OG_PUSH(self->moments, (og_moment){0});
}

/* Adds the nodes and edges of one task, whose parent has been walked. */
void og_walk_task(builder *all, uint32_t index);
