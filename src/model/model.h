/* The model of a run, from which its DAG is built: a forest of tasks, the actions of each task, and
 * links between them. Tasks are numbered in the order that the trace first names them. */
#pragma once

#include "base/io/spill.h"
#include "distributed/pooling.h"
#include "import/records/sink.h"
#include "model/axis/delays.h"
#include "model/call_parts.h"
#include "model/call_tree.h"
#include "model/clock.h"
#include "model/history.h"
#include "model/kinds.h"
#include "model/standstill.h"
#include "model/wait_graph.h"

typedef struct {
    og_action_list actions;
    uint32_t parent; /* for an implicit task, the one that started its team */
    uint8_t type;
    bool is_created : 1, is_started : 1, is_ended : 1, is_cancelled : 1;
    bool is_adopted : 1; /* its parent is unknown, so the initial task takes it */
    bool is_incomplete : 1;
    bool may_be_out_of_order : 1; /* its actions are, until they are checked */
    bool has_clauses : 1;
    bool names_all_memory : 1; /* a depend clause of some child has omp_all_memory */
    bool is_joined : 1;        /* a link leads from this pthread, process or kernel */
    bool is_abandoned : 1;     /* this pthread was at work when its process exited */
    bool has_stopped : 1;      /* it was running when the run was cut short */
} og_model_task;

typedef struct {
    uint32_t owner, site;
    uint32_t first_member, member_count;
    uint32_t barriers; /* not counting the one that closes the region */
    bool is_forked, is_incomplete;
} og_team;

/* A link is an edge that does not follow from the tree of tasks, such as a dependence or a message.
 * Each end is a task or a point. It leaves from a task's last node, and leads to a task's first. */
typedef struct {
    uint32_t from, to;
    uint32_t is_from_point : 1, is_to_point : 1;
    uint32_t kind : 4;
    uint32_t variable : 26;
} og_link;

enum {
    OG_MAX_VARIABLE = (1 << 26) - 1,
    /* These two define the repeated calls. */
    OG_SMALL_MESSAGE_BYTES = 1024,
    OG_NEXT_TO_NO_WORK_NS = 10000,
};

/* What a thread was doing when the run was cut short. */
typedef struct {
    uint32_t thread;
    uint32_t task;      /* or OG_NONE */
    uint32_t loop_site; /* of the worksharing loop that it was in, or OG_NONE */
    uint64_t time;
    bool is_in_ordered; /* if it waits for a lock */
} og_stopped_thread;

typedef struct {
    uint32_t task;
    og_partner partner;
    og_range
        operations; /* of MPI, in the standstill. With only posted ones, there is no partner. */
} og_open_wait;

/* Matched messages from one process to another. */
typedef struct {
    uint64_t count, bytes;
    uint32_t sender, receiver;
} og_messages_sent;

typedef struct {
    uint64_t location;
    uint32_t process;
    uint32_t number; /* among the threads, or the streams, of its process */
    bool is_stream;
    bool is_busy; /* some task has an action on it */
} og_thread;

typedef struct {
    og_clock clock;
    const char *outside_region_cause;    /* as in og_process_traits */
    uint32_t first_task;                 /* the tasks of a process are numbered in a row */
    uint32_t first_point;                /* and so are the points that are added while it is read */
    uint32_t initial;                    /* its first initial task, or OG_NONE if it has no task */
    uint32_t busy_threads, busy_streams; /* those that are busy */
    uint32_t rank;                       /* in MPI_COMM_WORLD, or OG_NONE */
    uint32_t partner;                    /* its parent in a union-find of connected processes */
    uint32_t shard;                      /* that has its tasks */
    bool lacks_teams;                    /* as in og_process_traits */
    bool is_recorded;                    /* by otter-graph record */
    og_process_identity identity;
    og_recorded_part window;
    uint32_t command;   /* a site that has the name of its program, or OG_NONE */
    uint8_t stop_cause; /* an og_stop_cause, if its threads have stopped */
} og_model_process;

/* The point where all members of a collective have arrived. Its node is placed in one member. */
typedef struct {
    uint32_t point;
    uint32_t call; /* the start of that member's call */
} og_join_point;

/* A link between two shards is a remote edge. It leads into an outgoing ghost node in one shard,
 * and on from an incoming ghost node in the other. Each ghost node is a point. Links from one point
 * to one shard may share a remote edge, as may links from one shard to one point. */
typedef struct {
    uint32_t peer; /* the shard at the other end of the edge */
    /* All links from this shard to the end of one remote call go through this ghost. */
    bool is_shared_to_call;
} og_ghost;

/* The outgoing nodes come first. Both kinds are sorted by peer, and a peer lists the other ends in
 * the same order. */
typedef struct {
    OG_ARRAY(og_ghost) nodes;
    uint32_t outgoing_count, first_point;
} og_ghosts;

/* Starts zeroed. It never changes once it is finished, so any number of DAGs can be built from
 * it. */
typedef struct {
    /* If analysers share the run, all processes are listed, but only this shard's have tasks. */
    const og_analysers *analysers;
    og_run_outline outline;
    og_ghosts ghosts;

    OG_ARRAY(og_model_task) tasks;
    /* By task. A task's team is the innermost one around it. The end time of a task that never ends
     * is that of its last action. */
    og_column ids, sites, task_teams, end_times;
    og_history history;
    og_indices adopted;     /* tasks, by process */
    uint64_t earlier_tasks; /* that were created in a pause of the recording */

    OG_ARRAY(og_team) teams;
    uint32_t *members;

    /* A point is a moment inside a task that a link can attach to: a wait, a join point, or the
     * start or end of a call. Points are numbered from 1. For the two ends of a call, this has the
     * kind of node that they need, or OG_NO_NODE. */
    og_bytes point_kinds;
    OG_ARRAY(og_join_point) join_points;
    uint64_t messages, collectives; /* matched ones, and unattributed messages */
    OG_ARRAY(og_link) links;
    bool has_stated_links; /* the trace lists dependences outright */
    bool has_call_links;   /* of MPI, pthreads, processes or devices */
    bool has_pthreads, has_child_processes;
    bool lacks_links; /* so many are missing that paths mean little */
    bool lacks_waits; /* in some process; see og_process_traits */
    bool has_unnamed_waits;
    bool is_cut_short;
    OG_ARRAY(og_stopped_thread) stopped_threads;
    OG_ARRAY(og_open_wait) open_waits; /* of those threads, where a paradigm knows the partner */
    og_wait_graph wait_graph;
    og_standstill standstill;

    OG_ARRAY(og_thread) threads;
    OG_ARRAY(og_model_process) processes;
    og_axis axis;
    bool fits_clocks; /* set before reading; otherwise each clock starts with the run */
    /* For pairs of fitted clocks that send to each other: half their fastest round trip. */
    og_id_map round_trips;
    og_delays delays;    /* until the axis is settled */
    bool divides_calls;  /* set before reading, and only with `fits_clocks` */
    bool times_messages; /* likewise */
    /* If it is not 0, a run with more calls clears `divides_calls`. */
    uint64_t max_calls_to_divide;
    /* With `divides_calls`: those that this shard has matched, by pair. With `times_messages`, each
     * has an entry of its own, and the time at which its send starts. */
    OG_ARRAY(og_messages_sent) traffic;
    OG_ARRAY(uint64_t) send_times;
    /* By the point of a call's start, sparse: the site, plus one, of the barrier or of the repeated
     * small operation that the call starts or completes. Only with `divides_calls`. */
    og_column repeated_calls;
    og_call_parts call_parts;
    og_call_tree call_tree;
    og_names names;
    og_spill spill;
} og_model;

uint32_t og_add_task(og_model *model, uint64_t id);
/* Adds an initial task that has begun and ended, and has no actions. */
uint32_t og_add_empty_initial_task(og_model *model, uint64_t id);
uint32_t og_process_of_task(const og_model *model, uint32_t task);
const og_model_process *og_process_around(const og_model *model, uint32_t task);
/* Notes that a link connects the two processes. */
void og_connect_processes(og_model *model, uint32_t a, uint32_t b);
/* The lowest process that links connect with this one, directly or not. */
uint32_t og_component_of(const og_model *model, uint32_t process);
/* Whether the processes are ranks of MPI. All shards must ask together. */
bool og_has_ranks(const og_model *model);
/* Adds processes without tasks, until there are `count`. */
void og_add_processes(og_model *model, size_t count);
/* False if the DAG is sure to have no cycle. Linear in the links and the points. */
bool og_may_have_cycle(const og_model *model);
/* "rank 2" or, without a rank, "process 2". */
void og_put_process(og_writer *out, uint32_t process, uint32_t rank);
/* "thread 1" or "stream 0". */
void og_put_thread(og_writer *out, const og_thread *thread);
/* Lists the arrays that grow with the trace in `model->spill`. The model must not move after this.
 */
void og_prepare_spill(og_model *model);
void og_model_free(og_model *model);

/* Returns the first of `count` new points. */
static OG_INLINE uint32_t og_add_points(og_model *model, size_t count)
{
    og_bytes *kinds = &model->point_kinds;
    const size_t first = OG_MAX(kinds->count, (size_t)1);
    memset(og_bytes_end(kinds, count + 1), OG_NO_NODE, count + 1);
    kinds->count = first + count;
    return (uint32_t)first;
}

static inline uint32_t og_add_point(og_model *model)
{
    return og_add_points(model, 1);
}

/* Returns the point of a call's start, for the action that ends its wait. Its end is the next. */
static inline uint32_t og_add_call(og_model *model)
{
    return og_add_points(model, 2);
}

static inline og_action_reader og_actions_of(const og_model *model, uint32_t task)
{
    return og_read_actions(&model->history, model->tasks.items[task].actions.first);
}

static inline og_wait_node og_node_of_task(const og_model *model, og_wait_node_kind kind,
                                           uint32_t task)
{
    const uint32_t process = og_process_of_task(model, task);
    return og_wait_node_of(kind, process, task - model->processes.items[process].first_task);
}

/* An implicit task that still has its team. */
static inline bool og_is_member(const og_model_task *task)
{
    return task->type == OG_TASK_IMPLICIT && !task->is_adopted;
}

static inline bool og_has_whole_life(const og_model_task *task)
{
    return task->is_created && task->is_ended && (task->is_started || task->is_cancelled);
}
