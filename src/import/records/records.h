/* Records: what a trace says, in terms that are the same for every tracer. The import layer writes
 * them, and the paradigms of the model read them. Nothing in this folder knows OTF2. */
#pragma once

#include "base/names.h"

#define OG_NO_TASK UINT64_MAX

/* `task` and `other` are the fields of og_record. */
typedef enum {
    OG_INITIAL,    /* `task` is an initial task: the root of a graph */
    OG_CREATE,     /* `task` creates task `other`; OG_NO_TASK stands for the initial task */
    OG_SWITCH,     /* the thread goes from `task` to task `other`; either may be OG_NO_TASK */
    OG_END,        /* `task` ends, and the thread goes to `other` unless that is OG_NO_TASK */
    OG_WAIT_BEGIN, /* the detail is an og_wait_kind */
    OG_WAIT_END,
    OG_TASKGROUP_BEGIN,
    OG_TASKGROUP_END,
    OG_PHASE_BEGIN,
    OG_PHASE_END,
    OG_MARK, /* the detail is an og_mark */
    /* The thread's next namespace holds the tasks that thread `other` creates in team `task`. */
    OG_NAMESPACE,

    OG_MEMBER, /* `task` is an implicit task of team `other` */
    OG_FORK,   /* `task` starts team `other` */
    OG_JOIN,
    OG_OWNS_TEAM, /* a member says that `task` started team `other`, in case the fork is lost */
    OG_TEAM_SITE, /* the site is where `task` started team `other` */

    OG_DEPEND, /* task `other` starts only after `task` has ended */
    /* The last child or wait of `task` has a depend clause on address `other`. The detail is the
     * type of the clause, and the site's label is the variable. */
    OG_CLAUSE,

    OG_CREATE_THREAD, /* `task` creates pthread `other` */
    OG_BEGIN_THREAD,  /* `task` is a pthread; if a pause hides its creation, with that one's site */
    OG_JOIN_THREAD,   /* `task` ends its wait for pthread `other` */
    OG_AWAIT_THREAD,  /* the wait that `task` has just begun is for pthread `other` */

    /* These are described in threads.h. */
    OG_SYNC_BEGIN,
    OG_SYNC_END,
    OG_SYNC_COUNT,
    OG_SPAWN,
    OG_CHILD_WAIT_BEGIN,
    OG_CHILD_WAIT_END,

    OG_STOP,       /* the run is cut short while `task` runs; the site is the loop that it is in */
    OG_STOP_CAUSE, /* the detail is the process's og_stop_cause */
    OG_STOP_IN_ORDERED, /* the last lock that the thread has waited for is that of an `ordered` */
    /* A slice of `task`, a child of `other`, is about to run. No other record tells of the task's
     * creation or its end. */
    OG_SLICE,
    OG_UNATTRIBUTED_MESSAGE, /* a message is sent, by an unknown task */

    /* Each pair of these two defines the thread's next frame of a call stack, counted from 0. The
     * site of the first is a function, with its name as the label and its module as the function.
     * That of the second is the line within it, and `other` is the caller's frame or OG_NO_TASK. */
    OG_FUNCTION,
    OG_FRAME,
    OG_STACK, /* the following samples have the innermost frame `other` */
    /* `task` has spent `other` ticks in that stack; the detail is an og_mark. With 0 ticks, it is
     * the stack from which the task starts its next team. */
    OG_SAMPLE,

    /* These are described in mpi.h. */
    OG_MPI_RANK,
    OG_MPI_BEGIN,
    OG_MPI_END,
    OG_MPI_CALL,
    OG_MPI_COMMUNICATOR,
    OG_MPI_STEPS,
    OG_MPI_AWAIT,
    OG_MPI_ACCESS,
    OG_RECORDING_PAUSED,

    /* A window of the process closes or, if `other` is 1, the next one opens. */
    OG_WINDOW_EDGE,

    /* An excerpt has these two for what it leaves out: `task` has the id `other`; and the thread
     * has an action at that time. */
    OG_TASK_ID,
    OG_THREAD_IS_BUSY,

    OG_DEVICE, /* described in devices.h */

    /* These two are for import/events/team_checks.c, and never reach the model. */
    OG_TEAM_SIZE, /* the thread is in team `other`; if it forks that, it asks for `task` threads */
    OG_OBSOLETE_TASK_EVENT,

    OG_RECORD_KIND_COUNT,
} og_record_kind;

/* The detail of OG_INITIAL: the thread has no events, or they are lost. */
enum {
    OG_HAS_NO_EVENTS = 1
};

typedef enum {
    OG_RECORDING_ENDED, /* the process may have gone on */
    OG_WAS_KILLED,      /* by a signal, at the time of the stop */
    OG_HAS_FAILED,      /* at that time it crashed, or exited amid its work */
    OG_DIED_UNSEEN,     /* at that time or later */
    OG_STILL_RUNS,
} og_stop_cause;

/* The detail of OG_CREATE. */
enum {
    OG_IS_UNDEFERRED = 1,
    OG_HAS_UNRECORDED_DEPENDENCES = 2,
    OG_IS_PHASE = 4,
    OG_IS_UNDEFERRED_BY_PROGRAM = 8, /* by a clause, and not because the team has one thread */
    OG_IS_DETACHED = 16,             /* only a call that names the child waits for it */
    OG_MAY_BE_EARLIER = 32,          /* the child was created at any time since its parent began */
    OG_IS_FROM_PAUSE = 64, /* it was created before the window, and its parent is a guess */
};

/* The detail of OG_SLICE: the tracer gives the task no id, so the slice stands alone. */
enum {
    OG_IS_UNNAMED_SLICE = 1
};

/* The detail of OG_SWITCH: the thread has no more events, and the task may have migrated. */
enum {
    OG_MAY_MIGRATE_UNSEEN = 1
};

/* The detail of OG_END, where the task may never have started; and of OG_WAIT_END, where the wait
 * has joined nothing. */
enum {
    OG_IS_CANCELLED = 1
};

/* The detail of OG_WAIT_END: from now on the task runs on this thread, and on no other. */
enum {
    OG_MIGRATES_HERE = 2
};

/* The detail of OG_TASKGROUP_END: the wait at the taskgroup's end has records of its own. */
enum {
    OG_WAIT_IS_MARKED = 1
};

typedef enum {
    OG_WAIT_CHILDREN,
    OG_WAIT_DESCENDANTS,
    OG_WAIT_DEPENDENCES,
    OG_WAIT_TASKGROUP, /* joins nothing itself: the OG_TASKGROUP_END after it does */
    OG_WAIT_BARRIER,
    OG_WAIT_UNNAMED,                 /* a taskwait or a barrier; the tracer does not say which */
    OG_WAIT_UNNAMED_AFTER_WORKSHARE, /* the same, where compilers put a barrier */
    OG_WAIT_LOCK,                    /* for lock `other` */
    OG_WAIT_RUNTIME,                 /* the runtime's own wait, which orders nothing */
    OG_WAIT_MPI,
    OG_WAIT_MPI_PROBE,
    OG_WAIT_MPI_SET_UP, /* in MPI_Init or MPI_Finalize */
    OG_WAIT_THREAD,
    OG_WAIT_CONDITION,      /* or a futex or a semaphore */
    OG_WAIT_THREAD_BARRIER, /* pthread_barrier_wait */
    OG_WAIT_PROCESS,        /* for a child */
    OG_WAIT_DEVICE,
    OG_WAIT_YIELD,   /* other tasks may run meanwhile, but none has to */
    OG_WAIT_UNKNOWN, /* the trace names a kind that we do not know */
    OG_WAIT_KIND_COUNT,
} og_wait_kind;

/* Marks annotate a task's time. Those in records make no node and no edge. */
typedef enum {
    OG_MARK_ACQUIRE,        /* lock `other` */
    OG_MARK_ACQUIRE_SHARED, /* the same, for reading */
    OG_MARK_RELEASE,
    OG_MARK_LOOP, /* the task joins a loop of `other` iterations in all; 0 if unknown */
    OG_MARK_SECTIONS,
    OG_MARK_SCHEDULE,  /* the loop that has just begun has the og_schedule_kind `other` */
    OG_MARK_CHUNK,     /* and chunks of `other` iterations */
    OG_MARK_LOOP_END,  /* of a loop or sections; a barrier ends them too */
    OG_MARK_PREEMPTED, /* for `other` ticks since the last such mark, mostly just after that */
    /* In the model, the site of these five is a frame. The second of each pair is one that the task
     * has taken while it worked alone. */
    OG_MARK_SAMPLE,
    OG_MARK_SERIAL_SAMPLE,
    OG_MARK_CALLS, /* the time is measured, between the events of an instrumented function */
    OG_MARK_SERIAL_CALLS,
    OG_MARK_TEAM_STACK, /* the stack with which a team's thread enters its region */
    OG_MARK_BLOCKED,    /* `other` ticks of the work so far were asleep or in I/O */
    OG_MARK_ON_PIPES,   /* and `other` ticks of those may have gone to pipes or sockets */
    /* The site has taken locks `other` times without marks; the next mark says how long it held
     * them. */
    OG_MARK_UNCONTENDED,
    OG_MARK_HELD,
    /* These describe the wait that has just begun. */
    OG_MARK_TIMEOUT,     /* it has one */
    OG_MARK_HOLDER,      /* its lock is held by the thread of location `other` */
    OG_MARK_JOINS,       /* it is for pthread `other`, which the model turns into a task's number */
    OG_MARK_HANDING_OUT, /* `other` ticks of the present loop's work were the runtime's */
    /* The task's team is smaller than the default: that, times OG_TEAM_LIMIT_COUNT, plus why. */
    OG_MARK_SMALL_TEAM,
    OG_MARK_SINGLE, /* in a team of one: such a construct begins or, if `other` is 0, ends */
    /* Only the model makes this: the task passes point `other`, and needs a node if that has a
     * kind. */
    OG_MARK_POINT,
} og_mark;

static inline bool og_is_sample_mark(og_mark mark)
{
    return mark >= OG_MARK_SAMPLE && mark <= OG_MARK_TEAM_STACK;
}

typedef struct {
    uint64_t time;        /* in ticks; never decreases on a thread */
    uint64_t task, other; /* a task's name is unique in its process */
    const void *payload;  /* `other` bytes, only in kinds that say so; not aligned */
    uint32_t site;        /* among the run's names, or OG_NONE */
    uint8_t kind, detail;
} og_record;

/* In place of a team, for tasks that are numbered across the whole process. */
#define OG_ANY_TEAM UINT64_MAX

/* OTF2's own events number a task within a team and a creating thread. Such a pair is a namespace.
 * A task's name is then the thread's index of the namespace, in the upper 32 bits, and the number.
 * Starts zeroed. */
typedef struct {
    og_id_map teams, pairs;
} og_namespaces;

/* Numbers the namespaces from 0, in the order that they first come. */
static inline uint32_t og_number_namespace(og_namespaces *known, uint64_t team, uint32_t thread)
{
    /* Most traces have only OG_ANY_TEAM, so that gets the low ids, which need no hashing. */
    uint64_t team_number = 0;
    if (team != OG_ANY_TEAM)
        team_number = 1 + (uint64_t)og_id_map_number(&known->teams, team);
    return og_id_map_number(&known->pairs, team_number << 32 | thread);
}

static inline void og_namespaces_free(og_namespaces *known)
{
    og_id_map_free(&known->teams);
    og_id_map_free(&known->pairs);
}
