/* The records of condition variables, futexes, semaphores, pthread barriers and child processes. */
#pragma once

#include "journal/entries.h"

/* `task` begins an operation on object `other` with OG_SYNC_BEGIN, whose detail is one of these.
 * The object is 0 if the tracer does not name it, and has OG_SHARED_OBJECT if processes share it.
 *
 * OG_SYNC_COUNT may follow, with the operation's count as `other`. The first three are waits, which
 * OG_SYNC_END ends; its detail is OG_IS_CANCELLED if the wait has timed out or failed. */
typedef enum {
    OG_CONDITION_WAIT,
    OG_BARRIER_WAIT, /* the count is the barrier's number of threads */
    OG_SEMAPHORE_WAIT,
    OG_CONDITION_SIGNAL, /* the count is the most waits that it ends; without one, it ends all */
    OG_SEMAPHORE_POST,
    OG_SEMAPHORE_VALUE, /* the count is the value */
    /* After a value: the thread of the location that is the count has taken the semaphore unseen.
     */
    OG_SEMAPHORE_HOLDER,
} og_sync_kind;

/* With OG_SPAWN, `task` starts a child process. `other` is the child's pid, or a number from
 * OG_UNKNOWN_PID up. OG_CHILD_WAIT_BEGIN has one of these as its detail, and the `other` of
 * OG_CHILD_WAIT_END is the child that the call has reaped, or 0. Its detail is OG_IS_CANCELLED if a
 * window may have closed on the call. */
typedef enum {
    OG_REAP_CALL, /* `other` is the child that it asks for, or 0 for any */
    /* These two are waits only if they end with a child. */
    OG_READ_CALL,  /* read, poll or select */
    OG_SLEEP_CALL, /* sigsuspend, or a sleep between two polls for a child */
} og_child_wait_kind;

/* Those of a process's threads that share one set of cores. It is all zero if the trace does not
 * say.
 */
typedef struct {
    uint32_t threads, cores;
    uint32_t available; /* the cores that the process could have been given, or 0 */
    uint32_t first_core, last_core;
} og_binding;

/* Who a recorded process is. It is all zero if the trace does not say. */
typedef struct {
    uint64_t pid, parent_pid;
    uint64_t pid_space; /* equal for processes that see the same pids */
    uint32_t cores;     /* that it was allowed */
    bool is_replaced;   /* by exec */
    bool is_plain;      /* it uses neither OpenMP nor MPI */
    bool has_outlived;  /* it ran on after the recorded command, with which its archive ends */
    og_binding binding;
} og_process_identity;
