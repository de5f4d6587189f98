/* What the walks over the tasks share with the passes that follow them. */
#pragma once

#include "base/containers/bitset.h"
#include "graph/build.h"
#include "graph/walk/idle_log.h"

/* A task that is still to be walked, with what its parent's walk has found out.
 *
 * Its `join` is the first node that waits for it, and its `cover` the first that waits for all
 * below it too. Where a task has no such node of its own, its children get its cover. */
typedef struct {
    uint64_t offset_ns;
    uint32_t task;   /* in the model; for a dependence set or a join_point, OG_NONE */
    uint32_t parent; /* in the DAG */
    union {
        uint32_t origin;      /* of a task */
        uint32_t first_point; /* of a team's member */
    };
    union {
        uint32_t join;
        uint32_t point; /* of one of those */
    };
    uint32_t deep_join, scope;
    bool is_join_point;
    bool is_below_chosen_task;
} og_pending;

/* A point that a team shares, and the threads that do nothing but work after it. */
typedef struct {
    uint64_t work, longest; /* in ticks */
    uint64_t join_time;     /* only in a region's last; 0 if it is never joined */
    uint32_t node, interval;
    uint32_t arrivals; /* at the next */
    bool is_nested;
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
    bool is_logged;          /* among the idle times */
} og_unmarked_wait;

typedef struct {
    size_t first_child; /* among the pending tasks */
    uint32_t site;
} og_open_taskgroup;

/* In ticks. */
typedef struct {
    uint64_t in_waits, in_barriers, for_locks, for_conditions, for_devices;
    uint64_t in_mpi, setting_up, after_probes;
    uint64_t in_teams;           /* all the time of their threads */
    uint64_t busy_outside_teams; /* working, in MPI or waiting for a lock */
    uint64_t with_no_task_ready, elsewhere, preempted;
} og_idle_time;

/* In ticks of the node's work. */
typedef struct {
    uint64_t offset;
    og_hold hold;
    uint32_t depth; /* a lock may be nested */
} og_open_hold;

/* A task's mutexinoutset clause. */
typedef struct {
    uint32_t task, lock;
} og_exclusion;

/* The point in which the links between two sets of siblings meet. */
typedef struct {
    uint32_t point;
    uint32_t after; /* the last task of the first set */
} og_dependence_set;

struct og_builder {
    og_dag *dag;
    const og_model *model;
    og_timeline *timeline;
    og_build_request request;
    const og_windows *windows; /* of the focus, from an earlier DAG; or NULL */
    bool has_edits;

    /* The links that follow from depend clauses; once the links are sorted, all of them. */
    OG_ARRAY(og_link) links;
    OG_ARRAY(og_dependence_set) dependence_sets;
    OG_ARRAY(og_join_point) join_points; /* the model's, sorted by call */
    uint32_t point_count;                /* those of the model, and of the dependence sets */
    uint32_t *barriers;                  /* by team */

    /* Of the initial task that is being walked. */
    uint32_t process;
    uint64_t ticks_per_second;
    og_idle_time *idle;
    uint32_t last_node; /* once its own walk is over */
    OG_ARRAY(og_pending) pending;
    OG_ARRAY(og_team_point) team_points;
    OG_ARRAY(og_unmarked_wait) unmarked_waits;
    uint64_t *team_ends;       /* by team: when its first thread is done */
    uint32_t *first_intervals; /* by team */

    /* Of the process that is being walked. Times in the walk are those of this clock, if it is
     * narrow. */
    bool has_narrow_clock;
    og_narrow_clock narrow_clock;
    og_window bounds; /* of --from and --to */
    og_idle_log idle_log;
    /* By node, sparse: one more than the time at which its wait could end. */
    og_column ready_times;
    /* Sparse, by task of the model and by point: when all that it depends on has ended. */
    og_column task_releases, point_releases;

    og_id_map lock_numbers;
    OG_ARRAY(og_exclusion) exclusions;
    og_id_map first_exclusions; /* by task of the model */

    /* Where links end; only if there are any. */
    uint32_t *first_nodes, *last_nodes; /* by task of the model */
    uint32_t *point_nodes;
    og_bitset *has_join_point; /* by point */

    /* Of the task that is being walked; here so that their memory is used again. */
    og_indices without_join, without_deep_join; /* among the pending tasks */
    OG_ARRAY(og_open_taskgroup) open_taskgroups;
    OG_ARRAY(og_open_hold) open_holds;
};

static OG_INLINE bool og_next_edited_action(const og_builder *builder, og_action_reader *in,
                                            og_action *action)
{
    while (og_next_action(in, action))
        if (!builder->has_edits || og_edit_action(&builder->dag->edits, builder->model, action))
            return true;
    return false;
}

static inline bool og_keeps_dependences(const og_builder *builder, uint32_t task)
{
    return !builder->has_edits ||
           !og_is_edited(&builder->dag->edits, og_get_index(&builder->model->sites, task),
                         OG_REMOVE_DEPENDENCES);
}

/* The model's links that no edit removes, and then the builder's own. NULL after the last. */
static OG_INLINE const og_link *og_next_link(const og_builder *builder, size_t *next)
{
    const og_model *model = builder->model;
    while (*next < model->links.count) {
        const og_link *link = &model->links.items[(*next)++];
        if (link->kind != OG_EDGE_DEPEND || og_keeps_dependences(builder, link->to))
            return link;
    }
    const size_t own = (*next)++ - model->links.count;
    return own < builder->links.count ? &builder->links.items[own] : NULL;
}

#define OG_EACH_LINK(link, builder)                                                                \
    for (size_t next_link = 0, once = 1; once; once = 0)                                           \
        for (const og_link *(link); ((link) = og_next_link(builder, &next_link));)

static OG_INLINE uint64_t og_walk_time(const og_builder *builder, uint64_t time)
{
    if (builder->has_narrow_clock)
        return og_narrow_time(builder->narrow_clock, time);
    return time;
}

static inline uint64_t og_end_time_of(const og_builder *builder, uint32_t task)
{
    return og_walk_time(builder, og_get(&builder->model->end_times, task));
}

/* Adds the links between siblings with depend clauses, and the variables that they name. */
void og_derive_dependences(og_builder *builder);
/* For a run that was cut short. The dependences must be derived. */
void og_list_stops(const og_builder *builder);

/* Adds a task and its nodes, and pushes its children, in the order of their creation. */
void og_walk_task(og_builder *builder, const og_pending *placed);

/* The ticks of the stretch in which the task is taken to wait. It logs that wait. */
uint64_t og_estimate_taskgroup_wait(const og_builder *builder, const og_unmarked_wait *wait);

/* The accounts of time: before any walk, around those of each process, and after those below each
 * initial task, whose first node is given. */
void og_find_releases(og_builder *builder);
void og_begin_process_time(og_builder *builder, size_t tasks);
void og_end_process_time(og_builder *builder);
void og_settle_waits_and_teams(og_builder *builder, uint32_t first_node);
/* Once all processes are walked. */
void og_sum_up_thread_time(og_builder *builder, const og_idle_time *by_process);

/* Once all nodes are there: lists their children, adds the links, and sorts the nodes. */
void og_link_and_sort(og_builder *builder, og_diagnosis *diagnosis);
/* False if there is a cycle. The order then lacks all that it leads to. */
bool og_sort_nodes(og_dag *dag);
/* The same for a DAG without links. */
void og_list_depth_first(og_dag *dag);

/* Adds the ends of the wires, after all other nodes. */
void og_add_ghosts(const og_builder *builder);
/* Last of all: gives every analyser the processes, stops and names of the whole run. */
void og_complete_shard(og_dag *dag);
