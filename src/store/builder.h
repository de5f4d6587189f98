/* What the walks over the tasks share with the passes that follow them. */
#pragma once

#include "base/bitset.h"
#include "store/build.h"

/* A task that is still to be walked, with what its parent's walk has found out.
 *
 * Its `join` is the first node that waits for it, and its `cover` the first that waits for all
 * below it too. Where a task has no such node of its own, its children get its cover. */
typedef struct {
    uint64_t offset_ns;
    uint32_t task;   /* in the draft; for a dependence set or a meeting, OG_NONE */
    uint32_t parent; /* in the store */
    union {
        uint32_t origin;      /* of a task */
        uint32_t first_point; /* of a team's member */
    };
    union {
        uint32_t join;
        uint32_t point; /* of one of those */
    };
    uint32_t cover, scope;
    bool is_meeting;
} og_pending;

/* A point that a team shares, and the threads that do nothing but work after it. */
typedef struct {
    uint64_t work, longest; /* in ticks */
    uint32_t node;
    uint32_t team_node; /* or OG_NONE */
} og_team_point;

/* The stretch of a task from its last sign of work in a taskgroup to the group's end. */
typedef struct {
    og_action_reader from;
    const uint8_t *to; /* where a reader stands after the end */
    uint32_t running;  /* on how many threads the task is, at first */
} og_closing_stretch;

typedef struct {
    og_closing_stretch stretch;
    uint64_t work, last_end; /* in ticks; the latter of the tasks that the group joins */
    uint32_t node;           /* the group's end is the next */
} og_unmarked_wait;

typedef struct {
    size_t first_child; /* among the pending tasks */
    uint32_t site;
} og_open_taskgroup;

/* In ticks. */
typedef struct {
    uint64_t in_waits, in_barriers, for_locks, for_conditions;
    uint64_t in_mpi, setting_up, after_probes;
} og_idle_time;

typedef struct {
    og_store *store;
    const og_draft *draft;
    og_timeline *timeline;
    og_times_kept kept;

    /* Of the initial task that is being walked. */
    uint32_t process;
    uint64_t ticks_per_second;
    og_idle_time *idle;
    uint32_t last_node; /* once its own walk is over */
    OG_ARRAY(og_pending) pending;
    OG_ARRAY(og_team_point) team_points;
    OG_ARRAY(og_unmarked_wait) unmarked_waits;
    uint64_t *team_ends; /* by team: when its first thread is done */

    /* Where links end; only if there are any. */
    uint32_t *first_nodes, *last_nodes; /* by task of the draft */
    uint32_t *point_nodes;
    og_bitset *has_meeting; /* by point */

    /* Of the task that is being walked; here so that their memory is used again. */
    og_indices unjoined, uncovered; /* among the pending tasks */
    OG_ARRAY(og_open_taskgroup) open_taskgroups;
} og_builder;

/* Adds a task and its nodes, and pushes its children, in the order of their creation. */
void og_walk_task(og_builder *builder, const og_pending *placed);

/* The ticks of the stretch in which the task is taken to wait. */
uint64_t og_estimate_taskgroup_wait(const og_closing_stretch *stretch, uint64_t last_end);

/* Once all nodes are there: lists their children, adds the links, and sorts the nodes. */
void og_link_and_sort(const og_builder *builder, og_draft *draft, og_diagnosis *diagnosis);
