/* The state of a DAG's construction, which the walk shares with the passes after it. */
#pragma once

#include "base/containers/bitset.h"
#include "base/containers/numbered_set.h"
#include "graph/build.h"
#include "graph/walk/idle_log.h"

/* A task that is still to be walked, with what its parent's walk has found out.
 *
 * Its `join` is the first node that waits for it. Its `deep_join` is the first node that also waits
 * for all its descendants; a child that the task itself never waits for is joined there. */
typedef struct {
    uint64_t offset_ns;
    uint32_t task;   /* in the model; OG_NONE for a dependence set or a join point */
    uint32_t parent; /* in the DAG */
    union {
        uint32_t origin;      /* of a task */
        uint32_t first_point; /* of a team's member */
    };
    union {
        uint32_t join;
        uint32_t point; /* of a dependence set or a join point */
    };
    uint32_t deep_join, scope;
    bool is_join_point;
    bool is_below_chosen_task;
} og_pending;

/* A point that all threads of a team pass: the start of their region, or a barrier. */
typedef struct {
    uint64_t work, longest; /* in ticks, of the threads that only work until the next point */
    uint64_t join_time;     /* in a region's last point: when it is joined, plus one; or 0 */
    uint32_t node, interval;
    uint32_t arrivals;        /* threads that have reached the next point */
    og_range longest_samples; /* those of the longest thread so far */
    bool is_nested;
} og_team_point;

/* The end of a taskgroup, from the task's last action that shows it working, such as a creation.
 * The task may have waited for any part of that time. */
typedef struct {
    og_action_reader from;
    const uint8_t *to; /* where a reader stands after the end */
    uint32_t running;  /* on how many threads the task is when the stretch begins */
} og_closing_stretch;

typedef struct {
    og_closing_stretch stretch;
    uint64_t work, last_end; /* in ticks; `last_end` is that of the tasks which the group joins */
    uint32_t node;           /* the last node before the group's end */
    bool is_logged;          /* in the idle log */
} og_unmarked_wait;

typedef struct {
    size_t first_child; /* among the pending tasks */
    uint32_t site;
} og_open_taskgroup;

/* Where the threads of one process have spent time without work, in ticks. */
typedef struct {
    uint64_t in_waits, in_barriers, for_locks, for_conditions, for_devices;
    uint64_t in_mpi, after_probes;
    uint64_t in_teams;           /* threads times the length of their parallel regions */
    uint64_t busy_outside_teams; /* working, in MPI or waiting for a lock */
    uint64_t with_no_task_ready, elsewhere, preempted, blocked, on_pipes;
} og_idle_time;

/* A lock that the task still holds. `offset` is in ticks of the node's work. */
typedef struct {
    uint64_t offset;
    og_hold hold;
    uint32_t depth; /* a lock may be nested */
} og_open_hold;

/* The frames of the DAG below which the stacks of a team's threads hang, or OG_NONE. */
typedef struct {
    uint32_t master; /* a thread */
    uint32_t of_master, of_workers;
} og_team_stacks;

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
    bool has_unstarted_tasks; /* if not, the walk need not look at a task before its turn */

    /* The links that follow from depend clauses; once the links are sorted, all of them. */
    OG_ARRAY(og_link) links;
    OG_ARRAY(og_dependence_set) dependence_sets;
    OG_ARRAY(og_join_point) join_points; /* the model's, sorted by call */
    uint32_t point_count;                /* those of the model, and of the dependence sets */
    uint32_t *barriers;                  /* by team */
    og_wait_graph wait_graph;
    bool skips_stops;

    /* Of the initial task that is being walked. */
    uint32_t process;
    uint64_t ticks_per_second;
    og_idle_time *idle;
    uint32_t last_node; /* the initial task's own last node */
    OG_ARRAY(og_pending) pending;
    OG_ARRAY(og_team_point) team_points;
    OG_ARRAY(og_unmarked_wait) unmarked_waits;
    uint64_t *team_ends;       /* by team: when its first thread is done */
    uint32_t *first_intervals; /* by team: an index into the DAG's intervals */

    /* Of the process that is being walked. With a focus, the walk's times are on the narrow
     * clock. */
    bool has_narrow_clock;
    og_narrow_clock narrow_clock;
    og_window bounds; /* of --from and --to */
    og_idle_log idle_log;
    /* By node, sparse: the time at which its wait could end, plus one. */
    og_column ready_times;
    /* Release times, when all that a task or a point depends on has ended. Both are sparse. */
    og_column task_releases, point_releases;

    og_team_stacks *team_stacks; /* by team; NULL without samples */
    og_id_map grafted_frames;    /* by the frame that they hang below, and the model's frame */

    og_id_map lock_numbers;
    OG_ARRAY(og_exclusion) exclusions;
    og_id_map first_exclusions; /* by task of the model */

    /* The nodes that links lead to and from. NULL if there are no links. */
    uint32_t *first_nodes, *last_nodes; /* by task of the model */
    uint32_t *point_nodes;              /* by position in `linked_points` */
    og_numbered_set linked_points;      /* the ends of links, and the join points */
    og_bitset *has_join_point;          /* by point */
    /* A call part, and the points of the calls without parts that lie just before it. The next
     * call is most often one of those, or the part's own. */
    size_t next_call_part;
    og_range calls_without_parts;

    /* Of the task that is being walked. They are here so that their memory is used again. */
    og_indices without_join, without_deep_join; /* its children, as indices into `pending` */
    OG_ARRAY(og_open_taskgroup) open_taskgroups;
    OG_ARRAY(og_open_hold) open_holds;
    og_indices moved_joins; /* the points of joins that an edit moves to its end */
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

static OG_INLINE void og_place_point(const og_builder *builder, size_t point, uint32_t node)
{
    if (builder->point_nodes && og_numbered_set_has(&builder->linked_points, point))
        builder->point_nodes[og_position_in(&builder->linked_points, point)] = node;
}

/* For one of the linked points. OG_NONE if it has no node. */
static OG_INLINE uint32_t og_node_of_point(const og_builder *builder, uint32_t point)
{
    return builder->point_nodes[og_position_in(&builder->linked_points, point)];
}

static inline uint32_t og_source_of(const og_builder *builder, const og_link *link)
{
    if (link->is_from_point)
        return og_node_of_point(builder, link->from);
    return builder->last_nodes[link->from];
}

static inline uint32_t og_target_of(const og_builder *builder, const og_link *link)
{
    if (link->is_to_point)
        return og_node_of_point(builder, link->to);
    return builder->first_nodes[link->to];
}

#define OG_EACH_LINK(link, builder)                                                                \
    for (size_t next_link = 0, once = 1; once; once = 0)                                           \
        for (const og_link *(link); ((link) = og_next_link(builder, &next_link));)

static OG_INLINE uint64_t og_walk_time(const og_builder *builder, uint64_t time)
{
    return builder->has_narrow_clock ? og_narrow_time(builder->narrow_clock, time) : time;
}

static inline uint64_t og_end_time_of(const og_builder *builder, uint32_t task)
{
    return og_walk_time(builder, og_get(&builder->model->end_times, task));
}

/* Adds the links between siblings with depend clauses, and the variables that they name. */
void og_derive_dependences(og_builder *builder);
/* For a run that was cut short. The dependences must be derived. */
void og_list_stops(og_builder *builder);
/* Once the shard has all stops. It frees the wait-for graph. */
void og_judge_stops(og_builder *builder);

/* Adds a task and its nodes, and pushes its children, in the order of their creation. */
void og_walk_task(og_builder *builder, const og_pending *pending);

/* These two run before and after the walk of all tasks. */
void og_begin_samples(og_builder *builder);
void og_finish_samples(og_builder *builder);

/* How many ticks of the stretch the task probably waited. It adds that wait to the idle log. */
uint64_t og_estimate_taskgroup_wait(const og_builder *builder, const og_unmarked_wait *wait);

/* These divide the threads' time. The first runs before the walk, the next two around the walk of
 * each process, and the fourth after each initial task, whose first node is given. */
void og_find_releases(og_builder *builder);
void og_begin_process_time(og_builder *builder, size_t tasks);
void og_end_process_time(og_builder *builder);
void og_settle_waits_and_teams(og_builder *builder, uint32_t first_node);
/* Sets the number of threads of each process, and returns that of the run. */
uint64_t og_count_threads(const og_builder *builder);
/* Once all processes are walked. */
void og_sum_up_thread_time(og_builder *builder, const og_idle_time *by_process);

/* Once all nodes are there: lists their children, adds the links, and sorts the nodes
 * topologically. */
void og_link_and_sort(og_builder *builder, og_diagnosis *diagnosis);
/* Sorts topologically. False if there is a cycle; the order then lacks all nodes that the cycle
 * leads to. */
bool og_sort_nodes(og_dag *dag);
/* After that has failed: takes links on cycles out of the builder's list. With `spares_plausible`,
 * it spares each dependence whose successor did start after its predecessor had ended. False if the
 * cycles are too large for shards. */
bool og_cut_cycles(og_builder *builder, bool spares_plausible, og_diagnosis *diagnosis);
/* Sorts a DAG without links. */
void og_list_depth_first(og_dag *dag);

/* Adds a shard's ghost nodes, after all other nodes. */
void og_add_ghosts(const og_builder *builder);
/* The last step: gives every shard the processes, stops and names of the whole run. */
void og_complete_shard(og_dag *dag);
/* Adds edits that are by the DAG's sites to those that are by the sites of its model. */
void og_add_edits_of_shard(og_edits *edits, const og_dag *dag, const og_edits *more);
