/* The DAG of a run, in columns that never change once it is built. docs/graph.md says what its
 * nodes and edges mean, and forest.h how they are laid out.
 *
 * Tasks and nodes are numbered depth first, so a task and its descendants are a range of either. A
 * site is a location in the source code, as a number in `names`. */
#pragma once

#include "base/names.h"
#include "base/text.h"
#include "graph/focus.h"
#include "graph/forest.h"
#include "graph/samples.h"
#include "graph/stops.h"
#include "model/edits.h"

/* One task, unpacked from the columns. */
typedef struct {
    uint64_t id;     /* as users see it */
    uint32_t parent; /* for an implicit task, the one that started its team */
    uint32_t process, site;
    uint8_t type;
    bool is_adopted; /* its parent is unknown, so it hangs from the initial task */
} og_task;

enum {
    OG_IS_ADOPTED = OG_TASK_TYPE_COUNT /* is added to a task's type, in its flags */
};

typedef struct {
    og_column id, parent, process, site, flags;
} og_tasks;

typedef enum {
    OG_SCOPE_PROCESS,
    OG_SCOPE_PHASE,
    OG_SCOPE_PARALLEL,
} og_scope_kind;

/* A process, a phase or a parallel region that nodes lie in. Scopes nest, and a parent comes first.
 */
typedef struct {
    uint32_t parent;
    uint32_t phase; /* the name of the innermost phase, this one included, or OG_NONE */
    uint32_t process;
    uint8_t kind;
} og_scope;

typedef OG_ARRAY(og_scope) og_scopes;

/* What depend clauses name. Variable n, counted from 1, is in row n - 1; 0 stands for none. Several
 * rows may name the same variable. */
typedef struct {
    og_column address;
    og_column site; /* whose label is the variable's name, or OG_NONE */
} og_variable_table;

/* Links are the edges that do not follow from the forest, such as dependences and messages. Those
 * that leave node n lie from first[n] up to first[n + 1]. Without links, `first` is empty too. */
typedef struct {
    og_column first, target, kind, variable;
} og_links;

typedef struct {
    uint32_t initial; /* its first initial task, as its shard numbers it; or OG_NONE */
    og_clock clock;
    uint32_t rank;     /* in MPI_COMM_WORLD, or OG_NONE */
    uint32_t partner;  /* the lowest process that edges connect it with; may be itself */
    uint32_t threads;  /* that have run or created some task */
    uint64_t start_ns; /* on the time axis of the run, or of the part that is in focus */
    uint64_t elapsed_ns;
    uint64_t mpi_ns;
    /* Parts of that: in MPI_Init and MPI_Finalize, waiting for other ranks, in file operations, and
     * where waiting cannot be told from transfer. The rest is transfer. */
    uint64_t set_up_ns, wait_ns, file_ns, unknown_ns;
    /* Traced by our own recorder, which times it from its very start, and cannot see gcc's static
     * loops. */
    bool is_recorded;
    bool is_plain;    /* it uses neither OpenMP nor MPI */
    uint32_t command; /* a site that has the name of its program, or OG_NONE */
    uint32_t cores;   /* that it was allowed; 0 if that is unknown */
    uint64_t host;    /* equal for recorded processes of one machine; or 0 */
    og_binding binding;
    uint32_t largest_team; /* of OpenMP; only the shard that has the process knows it */
} og_process;

/* A barrier interval: a team's time from the start of its region, or a barrier, to the next barrier
 * or the region's end. The threads that only work there share one node, the team node. */
typedef struct {
    uint64_t elapsed_ns;
    /* Of all its threads; a region's first interval also has that of the region's explicit
     * tasks. */
    uint64_t preempted_ns;
    /* The team node's longest thread: without its preempted time, and with its waits for locks. */
    uint64_t longest_on_core_ns, longest_with_locks_ns;
    uint32_t start, region; /* nodes: the interval's start, and that of its region */
    uint32_t team_node;     /* or OG_NONE */
    uint32_t first_loop;    /* or OG_NONE */
    uint64_t single_ns;     /* in a team of one: its work in single constructs */
    /* If the team is smaller than a region's default: that default, and an og_team_limit. */
    uint32_t default_threads, team_limit;
} og_interval;

/* One run of a worksharing loop, or of sections. */
typedef struct {
    uint64_t work_ns, longest_ns; /* of all its threads, and of the slowest */
    uint64_t iterations;          /* 0 if unknown */
    /* When its first thread left it; and its slowest, less that one's preempted time. */
    uint64_t first_end_ns, slowest_end_ns;
    uint64_t handing_out_ns; /* the part of the work that is sampled in the runtime */
    uint32_t site, threads;
    uint32_t next;         /* the next loop in its interval, or OG_NONE */
    uint32_t chunk : 29;   /* in iterations, at most OG_MAX_CHUNK; 0 if it is unknown */
    uint32_t schedule : 2; /* an og_schedule_kind */
    uint32_t is_sections : 1;
} og_loop_run;

#define OG_MAX_CHUNK ((1U << 29) - 1)

/* A part of a node's work that holds a lock, and the wait before it. In a team node, one entry may
 * stand for `count` of them. */
typedef struct {
    uint64_t offset_ns, length_ns, wait_ns;
    uint32_t node, site;
    uint32_t lock; /* numbered in the run; OG_NONE for a wait that acquires nothing */
    uint32_t count : 30;
    uint32_t is_shared : 1;       /* other readers may hold the lock too */
    uint32_t needs_no_thread : 1; /* the waiter needs no thread, as with mutexinoutset */
} og_hold;

/* How often a site has taken locks for which no thread waited, and how long it held them. */
typedef struct {
    uint64_t count, held_ns;
    uint32_t site;
} og_uncontended;

/* Parts of the threads' time (threads times elapsed time) that are no work. docs/stats.md defines
 * them. */
typedef struct {
    uint64_t serial_ns, imbalance_ns, runtime_ns;
    uint64_t elsewhere_ns; /* on what the focus leaves out */
    uint64_t preempted_ns; /* overlaps the other parts, and the work */
    /* A part of the work, asleep or in I/O; and the part of that which may be on pipes or sockets.
     */
    uint64_t blocked_ns, on_pipes_ns;
} og_thread_time;

/* How the traced run used its threads. */
typedef struct {
    uint64_t threads, streams, elapsed_ns;
    uint64_t in_waits_ns, in_barriers_ns; /* with no other task to run */
    uint64_t for_locks_ns;                /* a part of `in_waits_ns` */
    uint64_t in_mpi_ns;
    uint64_t for_conditions_ns, for_devices_ns; /* parts of `in_waits_ns` too */
    uint64_t after_probes_ns;                   /* work between a probe and the next receive */
    uint64_t preempted_waiting_ns;              /* in MPI, where a core would have been of no use */
    uint64_t estimated_waits;
    uint64_t messages, collectives;
    og_thread_time rest; /* only with `divides_thread_time` */
} og_usage;

/* Read them through mpi_waits.h. */
typedef struct {
    og_column part; /* an index into the model's */
    og_column process, node, ns;
    og_column offset_ns; /* into the node's work; 0 for a wait that has an edge */
} og_mpi_waits;

/* The model's repeated calls and barriers. */
typedef struct {
    og_column node;   /* that the call has made last, or lies in */
    og_column site;   /* as in the model; see og_site_in_run */
    og_column ns;     /* of the call, without any long wait for another rank */
    og_column starts; /* 1 if the call is the one at that site, and 0 if it completes that */
} og_repeated_calls;

/* The MPI calls that make no node, such as MPI_Irecv. Only with `divides_thread_time`. */
typedef struct {
    og_column node; /* that the call lies in */
    og_column site; /* as in the model; see og_site_in_run */
} og_inner_calls;

/* Shards go through their nodes in supersteps, and after each they send on what has reached their
 * out-ghosts. This is where one superstep ends: in the order, and in the lists `sent` and
 * `received`. */
typedef struct {
    uint32_t order, sent, received;
} og_superstep;

/* Under otter-graph-mpi, each analyser has one shard of the DAG: the tasks and nodes of its own
 * processes, numbered from 0. An edge between two shards leads into an out-ghost in one, and on
 * from its twin, an in-ghost, in the other. Ghosts are the last nodes, and do no work. All shards
 * have the same processes, usage, stops and names. Analyses use whole_run.h, and not these
 * fields. */
typedef struct {
    const og_analysers *analysers; /* NULL if the DAG has the whole run */
    og_range processes;
    uint64_t tasks_in_run, nodes_in_run;
    uint32_t first_ghost, first_in_ghost; /* the out-ghosts come first */
    og_column peers;                      /* by ghost: the shard that has its twin */
    OG_ARRAY(og_superstep) supersteps;
    og_column sent, received; /* out-ghosts and in-ghosts, in the order of the supersteps */
    /* The numbers in `names` of the sites of each shard's model, and where each shard's begin. */
    og_indices sites, first_sites;
} og_shard;

/* Starts zeroed. */
typedef struct {
    /* What it was built from. The model is borrowed. */
    const og_model *model;
    og_edits edits; /* by the model's sites */
    og_focus focus;

    og_shard shard;
    og_tasks tasks;
    og_forest forest;
    /* By strand: the node that its last node leads to, or OG_NONE; and how far into its origin's
     * work the strand was created. */
    og_column exit, offset_ns;
    og_children children;
    og_links links;
    bool has_messages; /* some links are MPI's */
    bool has_wakes;    /* some links are from signals, or pthread barriers */
    bool lacks_links, lacks_waits, has_pthreads, has_child_processes; /* as in og_model */
    /* The processes are no ranks of MPI, so their cores are counted for the whole run. */
    bool shares_cores;
    /* By node, sparse: a pthread was in the node when its process exited. Nothing waits for the
     * node, so its work is no part of the span or of a prediction. */
    og_column is_abandoned;
    uint64_t device_tasks;
    og_column host_work_ns; /* by node, with 0 on devices; only if there are device tasks */
    /* By node, sparse: the length of the MPI call or pthread barrier that ends in the node. Only
     * with a timeline, or `times_calls`. */
    og_column blocked_ns;
    og_mpi_waits mpi_waits;
    og_repeated_calls repeated_calls;
    og_inner_calls inner_calls;
    /* By node, sparse: how long its MPI calls could have gone on, and the thread had no core. */
    og_column preempted_in_mpi_ns;
    og_column order; /* the nodes in topological order */

    og_variable_table variables;

    /* By node, sparse: the part of its work in which it had no core; and the site, plus one, of the
     * function that takes most of its time. */
    og_column preempted_ns, function;
    og_samples samples;
    OG_ARRAY(og_interval) intervals; /* in the order of their points */
    OG_ARRAY(og_loop_run) loops;
    OG_ARRAY(og_hold) holds;              /* in the order of their nodes */
    OG_ARRAY(og_uncontended) uncontended; /* a site may have several */
    uint32_t lock_count;
    bool has_samples; /* in some shard */

    bool is_narrowed;
    /* Sparse: the nodes and the tasks that begin outside the focus. */
    og_column is_node_left_out, is_task_left_out;
    og_windows windows;

    og_scopes scopes;
    OG_ARRAY(og_process) processes;
    OG_ARRAY(og_thread) threads;
    og_axis axis;
    og_usage usage;
    og_stops stops; /* of a run that was cut short */
    og_stop_verdict verdict;
    og_names names; /* borrowed from the model, unless the DAG is one of several shards */
} og_dag;

/* The bytes that grow with the number of tasks. */
size_t og_dag_bytes(const og_dag *dag);
void og_dag_free(og_dag *dag);

static OG_INLINE uint32_t og_task_count(const og_dag *dag)
{
    return (uint32_t)dag->tasks.id.count;
}

static OG_INLINE og_task_type og_type_of(const og_dag *dag, uint32_t task)
{
    return (og_task_type)(og_get(&dag->tasks.flags, task) % OG_IS_ADOPTED);
}

static OG_INLINE og_task og_task_at(const og_dag *dag, uint32_t task)
{
    return (og_task){
        .id = og_get(&dag->tasks.id, task),
        .parent = og_get_index(&dag->tasks.parent, task),
        .process = og_get_index(&dag->tasks.process, task),
        .site = og_get_index(&dag->tasks.site, task),
        .type = og_type_of(dag, task),
        .is_adopted = og_get(&dag->tasks.flags, task) >= OG_IS_ADOPTED,
    };
}

/* The name of the process's program, or NULL if it is unknown. */
const char *og_program_of(const og_dag *dag, uint32_t process);
/* The same, but NULL if it tells no processes apart, as that of a rank or of the one OpenMP program
 * of a run. */
const char *og_command_of(const og_dag *dag, uint32_t process);
/* Whether the run is recorded, and uses neither OpenMP nor MPI. */
bool og_is_plain(const og_dag *dag);
/* The cores that the run was allowed or, if the trace does not say, its threads. */
uint64_t og_cores_of_run(const og_dag *dag);
bool og_has_dependences(const og_dag *dag);

/* The process's rank in MPI_COMM_WORLD, or its number if it has none. */
static inline uint32_t og_rank_of(const og_dag *dag, uint32_t process)
{
    const uint32_t rank = dag->processes.items[process].rank;
    return rank == OG_NONE ? process : rank;
}

static OG_INLINE uint32_t og_process_of(const og_dag *dag, uint32_t node)
{
    return og_get_index(&dag->tasks.process, og_get(&dag->forest.task, node));
}

static OG_INLINE bool og_is_abandoned(const og_dag *dag, uint32_t node)
{
    return og_get_sparse(&dag->is_abandoned, node);
}

static OG_INLINE bool og_is_in_ghost(const og_dag *dag, uint32_t node)
{
    return node >= dag->shard.first_in_ghost;
}

/* The work of each node, with 0 for a node on a device. */
static OG_INLINE const og_column *og_host_work_of(const og_dag *dag)
{
    return dag->device_tasks ? &dag->host_work_ns : &dag->forest.work_ns;
}

/* Whether an explicit task begins in the node. */
static OG_INLINE bool og_counts_task(const og_dag *dag, uint32_t node)
{
    return og_get(&dag->forest.flags, node) & OG_BEGINS_EXPLICIT_TASK;
}

/* The interval that begins at a point of a team, or NULL. */
const og_interval *og_interval_at(const og_dag *dag, uint32_t point);
/* A node's range in `dag->holds`. */
og_range og_holds_of(const og_dag *dag, uint32_t node);
/* A variable's name, or else its address, which is written into `room`. `variable` is a link's, and
 * not 0. */
const char *og_variable_name(const og_dag *dag, uint32_t variable, og_short_text *room);
/* Whether two variables have the same name or, without names, the same address. Either may be 0. */
bool og_is_same_variable(const og_dag *dag, uint32_t a, uint32_t b);
/* Empty for a process of another shard. */
og_range og_nodes_of_process(const og_dag *dag, uint32_t process);
/* The task and its descendants. Linear in their number. */
og_range og_subtree_of(const og_dag *dag, uint32_t task);
/* The phases' names as string numbers, in the order in which the run first has them. The caller
 * frees the list. */
og_indices og_list_phase_names(const og_dag *dag);
/* NULL outside any phase. */
const char *og_phase_name(const og_names *names, const og_scopes *scopes, uint32_t scope);
