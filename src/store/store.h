/* The graph of a run, in columns that never change once it is built. docs/graph.md says what it
 * means.
 *
 * Tasks and nodes are numbered depth first, so a task and all below it are a range of either. */
#pragma once

#include "base/names.h"
#include "paradigm/draft.h"
#include "store/forest.h"

/* One row of the columns. */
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
    OG_SCOPE_LOOP,
} og_scope_kind;

/* A frame around nodes. Scopes nest; in the store a parent comes first. */
typedef struct {
    uint32_t parent;
    uint32_t phase; /* the name of the innermost phase, this one included, or OG_NONE */
    uint32_t process;
    uint32_t times; /* in a view: the rounds of a loop, or the processes that look alike */
    /* Of such processes, if their work is unlike: who has most, and how many times the mean. */
    uint32_t heaviest;
    float imbalance;
    uint8_t kind;
} og_scope;

typedef OG_ARRAY(og_scope) og_scopes;

/* The edges that do not follow from the forest. Those that leave node n lie from first[n] up to
 * first[n + 1]. With none at all, `first` is empty too. */
typedef struct {
    og_column first, target, kind;
} og_links;

typedef struct {
    uint32_t initial; /* its first initial task, or OG_NONE */
    og_clock clock;
    uint32_t rank;    /* in MPI_COMM_WORLD, or OG_NONE */
    uint32_t partner; /* the first of those that edges connect it with, which may be itself */
    uint32_t threads; /* that have to do with some task */
    uint64_t elapsed_ns;
    uint64_t mpi_ns, set_up_ns; /* the latter, in MPI_Init and MPI_Finalize, is a part */
} og_process;

/* How the traced run used its threads. */
typedef struct {
    uint64_t threads, elapsed_ns;
    uint64_t in_waits_ns, in_barriers_ns; /* with no other task to run */
    uint64_t for_locks_ns;                /* a part of the former */
    uint64_t in_mpi_ns;
    uint64_t for_conditions_ns; /* a part of the waits too */
    uint64_t after_probes_ns;   /* work between a probe and the next receive */
    uint64_t estimated_waits;
    uint64_t messages, collectives;
} og_usage;

/* Starts zeroed. */
typedef struct {
    og_tasks tasks;
    og_forest forest;
    /* By strand: the node that its last leads to, or OG_NONE; and how far into its origin's work it
     * was created. */
    og_column exit, offset_ns;
    og_children children;
    og_links links;
    bool has_messages; /* some links are of MPI */
    bool lacks_links;  /* as in og_draft */
    /* By node, sparse: how long the MPI call took that ends in it, with any probe before. */
    og_column blocked_ns;
    og_column order; /* the nodes, each after all that lead to it */

    og_scopes scopes;
    OG_ARRAY(og_process) processes;
    OG_ARRAY(og_thread) threads;
    og_usage usage;
    og_stops stops; /* of a run that was cut short */
    og_names names;
} og_store;

/* All that grows with the tasks. */
size_t og_store_bytes(const og_store *store);
void og_store_free(og_store *store);

static OG_INLINE uint32_t og_task_count(const og_store *store)
{
    return (uint32_t)store->tasks.id.count;
}

static OG_INLINE og_task_type og_type_of(const og_store *store, uint32_t task)
{
    return (og_task_type)(og_get(&store->tasks.flags, task) % OG_IS_ADOPTED);
}

static OG_INLINE og_task og_task_at(const og_store *store, uint32_t task)
{
    return (og_task){
        .id = og_get(&store->tasks.id, task),
        .parent = og_get_index(&store->tasks.parent, task),
        .process = og_get_index(&store->tasks.process, task),
        .site = og_get_index(&store->tasks.site, task),
        .type = og_type_of(store, task),
        .is_adopted = og_get(&store->tasks.flags, task) >= OG_IS_ADOPTED,
    };
}

static OG_INLINE uint32_t og_process_of(const og_store *store, uint32_t node)
{
    return og_get_index(&store->tasks.process, og_get(&store->forest.task, node));
}

/* Whether edges connect the node's process with that one. */
static OG_INLINE bool og_is_partner(const og_store *store, uint32_t node, uint32_t process)
{
    const og_process *all = store->processes.items;
    return all[og_process_of(store, node)].partner == all[process].partner;
}

/* Whether an explicit task begins in the node. */
static OG_INLINE bool og_counts_task(const og_store *store, uint32_t node)
{
    return og_get(&store->forest.flags, node) & OG_BEGINS_EXPLICIT_TASK;
}

/* The task and all below it. Linear in those. */
og_range og_subtree_of(const og_store *store, uint32_t task);
/* NULL outside any phase. */
const char *og_phase_name(const og_names *names, const og_scopes *scopes, uint32_t scope);
