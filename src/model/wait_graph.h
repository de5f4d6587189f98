/* The wait-for graph of a run that was cut short: who can go on only once who else has.
 *
 * A node needs all its edges' targets to go on, or any one of them. A node without edges can go on.
 * So whatever the trace does not show makes no deadlock. Paradigms add the edges that only they
 * know, graph/stops/needs.c adds the rest, and deadlock.c beside it finds the nodes that are stuck.
 */
#pragma once

#include "base/memory.h"

/* What a node stands for. Beside the kind, it has a process and an index. */
typedef enum {
    OG_FREE_NODE,    /* something that may happen at any time */
    OG_UNKNOWN_NODE, /* something that the trace does not name */
    OG_TASK_NODE,    /* a task goes on; the index counts from its process's first task */
    OG_WAIT_NODE,    /* the wait of that task can end */
    OG_BARRIER_NODE, /* the barrier of a team opens; the index is that of its first member */
    OG_THREAD_NODE,  /* that team has a thread for a task that is ready */
    OG_TURN_NODE,    /* one of that team's threads, on which the others wait, goes on */
    OG_PROCESS_NODE, /* any task of the process goes on */
    OG_RUN_NODE,     /* any task of the run does */
    OG_RANK_NODE,    /* the process makes another MPI call */
    OG_RANKS_NODE,   /* all of some ranks do, or any one */
} og_wait_node_kind;

/* The same in all shards. */
typedef uint64_t og_wait_node;

/* How a node needs the targets of its edges. OG_NEEDS_ANYONE is as OG_NEEDS_ANY, for a wait that
 * names no partner; such edges make no cycle that is worth showing. */
typedef enum {
    OG_NEEDS_ALL,
    OG_NEEDS_ANY,
    OG_NEEDS_ANYONE
} og_need;

typedef struct {
    og_wait_node from, to;
    og_need need; /* the same for all edges of one node */
} og_wait_edge;

typedef OG_ARRAY(og_wait_edge) og_wait_graph;

typedef enum {
    OG_NO_PARTNER,
    OG_PARTNER_HAS_ARRIVED, /* so the wait is about to end */
    OG_SIGNALLER,
    OG_POSTER,
    OG_BARRIER_THREADS,
    OG_ABSENT_MEMBER, /* of a team: it has gone on to the end of the region */
    OG_CHILD_PROCESS,
    OG_OTHER_RANKS,
} og_partner_kind;

/* Whom a wait of MPI or of libc is for. */
typedef struct {
    uint32_t count;   /* of the threads or children that are missing */
    uint32_t process; /* the first of those, or OG_NONE */
    /* For a semaphore: the location, plus one, of a thread that has taken it without an event. */
    uint32_t holder;
    uint8_t kind;
    bool is_shared;  /* the object is one that processes share */
    bool is_handler; /* a signal handler has posted the semaphore, and may do so again */
} og_partner;

static inline og_wait_node og_wait_node_of(og_wait_node_kind kind, uint32_t process, uint32_t index)
{
    return (uint64_t)process << 36 | (uint64_t)kind << 32 | index;
}

static inline void og_add_need(og_wait_graph *graph, og_wait_node from, og_need need,
                               og_wait_node to)
{
    OG_PUSH(*graph, (og_wait_edge){from, to, need});
}
