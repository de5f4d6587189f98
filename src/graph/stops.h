/* Where a run stood when it was cut short, and whether that is a deadlock. */
#pragma once

#include "model/wait_graph.h"

/* A task, as a message names it. */
typedef struct {
    uint64_t id;
    uint32_t site, process;
    uint32_t thread; /* that it had, by its number in the process; or OG_NONE */
    uint8_t type;
    bool is_known, has_ended;
} og_named_task;

enum {
    OG_MAX_STOP_FRAMES = 8
};

/* A thread with its task, if it has one; or a task that waits without a thread. */
typedef struct {
    uint32_t process, thread;
    og_named_task task;
    uint32_t site;      /* of the innermost wait, loop or task that it was in */
    uint32_t last_call; /* the site of the last MPI call that it has left, or OG_NONE */
    bool is_waiting, has_started;
    uint8_t wait; /* an og_wait_kind */
    uint8_t section;
    uint8_t cause; /* an og_stop_cause */
    bool has_timeout, is_in_ordered;
    bool is_deadlocked;
    uint32_t index;        /* of its task's nodes in the wait-for graph */
    uint64_t since, until; /* the beginning of its wait, and the stop, on its process's clock */

    /* One of the `awaited_count` tasks that hold it up: a lock's holders, or the children,
     * predecessors or members of a team that are not done. */
    og_named_task awaited;
    uint32_t awaited_count;
    uint32_t lock_site; /* where the holder took it */
    og_partner partner;
    og_range operations; /* of MPI, in the model's standstill; the awaited ones come first */

    /* Of a thread that was computing: the innermost frames of its last sample, as two sites. */
    struct {
        uint32_t function, line;
    } frames[OG_MAX_STOP_FRAMES];
    uint32_t frame_count;
} og_stop;

/* The stops come in three sections: threads, tasks that have started, and tasks that have not. */
enum {
    OG_STOP_SECTIONS = 3
};

typedef OG_ARRAY(og_stop) og_stops;

/* A wait that is shorter may be about to end. */
#define OG_MIN_DEADLOCK_NS 500000000U

/* What the stops add up to. The first that holds is given. */
typedef enum {
    OG_NO_VERDICT, /* as for a healthy job that is killed */
    OG_DEADLOCK,
    OG_RANK_ENDED_FIRST,
    OG_RANK_IS_UNRECORDED,
    OG_WAITS_ARE_SHORT,      /* they would be a deadlock if they had lasted */
    OG_LENGTH_IS_UNKNOWN,    /* the same, and they may have lasted */
    OG_PARTNERS_ARE_UNKNOWN, /* every thread waits, but not every wait says for whom */
} og_verdict_kind;

typedef struct {
    og_verdict_kind kind;
    uint32_t process; /* the rank that has ended first, or the first process that is deadlocked */
    og_indices cycle; /* stops, each of which waits for the next; a deadlock need not have one */
} og_stop_verdict;
