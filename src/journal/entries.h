/* The entries that each thread appends to its file in the journal.
 * A killed job leaves a journal on its user's disk: add to these numbers, but change none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OG_SITE_PARALLEL,
    OG_SITE_TASK,
    OG_SITE_TASKWAIT,
    OG_SITE_TASKWAIT_DEPEND,
    OG_SITE_TASKGROUP,
    OG_SITE_TASKGROUP_WAIT,
    OG_SITE_BARRIER,
    OG_SITE_IMPLICIT_BARRIER,
    OG_SITE_RUNTIME_WAIT, /* the runtime's own, which orders nothing that the program asks for */
    OG_SITE_LOOP,
    OG_SITE_SECTIONS,
    OG_SITE_CRITICAL,
    OG_SITE_LOCK,
    OG_SITE_ORDERED,
    OG_SITE_MPI, /* its entry point says which call */
    /* From version 4 on. These are calls of libc, and the entry point says which. */
    OG_SITE_THREAD_CREATE,
    OG_SITE_THREAD_JOIN,
    OG_SITE_MUTEX, /* or a spin lock, or a read-write lock that is taken for writing */
    OG_SITE_READ_LOCK,
    OG_SITE_THREAD_BARRIER,
    OG_SITE_CONDITION_WAIT, /* at a condition variable or a futex */
    OG_SITE_CONDITION_SIGNAL,
    OG_SITE_SEMAPHORE_WAIT,
    OG_SITE_SEMAPHORE_POST,
    OG_SITE_SPAWN,
    OG_SITE_CHILD_WAIT, /* waitpid and its kin */
    OG_SITE_BLOCKING,   /* read, poll, sigsuspend and the like, which may wait for a child */
    OG_SITE_KIND_COUNT
} og_site_kind;

/* An entry is a byte for its kind, and varints: the time since the last entry, and then these. The
 * byte is written last, so a zero ends the file however the process has died.
 *
 * A thread counts its generation up at each task and each part in a team. A task is named by the
 * thread that made it and that generation; 0 is the thread's innermost implicit or initial task. */
typedef enum {
    OG_ENTRY_NONE,
    OG_ENTRY_THREAD_BEGIN,
    OG_ENTRY_THREAD_END,
    OG_ENTRY_FORK,         /* team, site, threads requested */
    OG_ENTRY_JOIN,         /* team */
    OG_ENTRY_MASTER_BEGIN, /* team, site */
    OG_ENTRY_WORKER_BEGIN, /* team, site; it ends whatever the thread was still in */
    OG_ENTRY_MEMBER_END,
    OG_ENTRY_ENTER,      /* site */
    OG_ENTRY_LEAVE,      /* whether the wait was cancelled */
    OG_ENTRY_UNTIED,     /* site, whether it leaves: a taskgroup that may end on another thread */
    OG_ENTRY_CREATE,     /* site, og_deferral */
    OG_ENTRY_CREATE_FOR, /* site, og_deferral, the parent as thread << 32 | generation */
    OG_ENTRY_CLAUSE,     /* og_depend_type, address */
    OG_ENTRY_SWITCH,     /* thread, generation */
    OG_ENTRY_COMPLETE,   /* thread, generation, OG_WAS_ flags */
    OG_ENTRY_LOOP_BEGIN, /* site, iterations */
    OG_ENTRY_LOOP_END,   /* it may be missing, or have no beginning */
    OG_ENTRY_LOCK_WAIT,  /* site, lock */
    OG_ENTRY_ACQUIRE,    /* lock, a number that grows with each acquisition; it ends the wait */
    OG_ENTRY_RELEASE,    /* lock */
    OG_ENTRY_PREEMPTED,  /* nanoseconds since the last such entry */
    /* These lie within an MPI call. A request is 0 for a blocking one, and never used twice. */
    OG_ENTRY_COMM,             /* its number, before any use; key, og_comm_kind, own rank, size */
    OG_ENTRY_SEND,             /* comm, request, peer, tag, bytes */
    OG_ENTRY_SYNCHRONOUS_SEND, /* the same */
    OG_ENTRY_RECEIVE,          /* the same, when it is complete */
    OG_ENTRY_COLLECTIVE,       /* comm, request, and root and operation as OTF2 has them */
    OG_ENTRY_POST_RECEIVE,     /* request */
    OG_ENTRY_POST_COLLECTIVE,  /* request */
    OG_ENTRY_SEND_END,         /* request */
    OG_ENTRY_CANCEL,           /* request */
    /* From version 4 on. */
    /* comm, request, peer, tag, og_awaited: what the present MPI call needs before it can return.
     * It reaches the archive only if the run stops in that call or, with OG_IS_ONLY_POSTED, before
     * the request is completed. */
    OG_ENTRY_AWAIT,
    OG_ENTRY_PTHREAD_CREATE, /* site, pthread; these are numbered from 1 in their process */
    /* pthread. OG_ENTRY_THREAD_END ends it, and the file may then serve a later pthread. */
    OG_ENTRY_PTHREAD_BEGIN,
    /* site, object, whether it has a timeout, detail. OG_ENTRY_LEAVE ends it, as cancelled if it
     * has not got what it waited for. Only OG_ENTRY_ACQUIRE ends a lock's wait with success, and
     * only OG_ENTRY_REAP a child's.
     *
     * The object of a join is the pthread, and that of a child's wait is the child, or 0 for any.
     * The detail of a barrier is its number of threads, and that of a lock is the number of its
     * holder's file plus one. Either is 0 if it is unknown. */
    OG_ENTRY_WAIT,
    OG_ENTRY_SIGNAL, /* site, object, the most waiters that it wakes or 0 for all; 1 for a post */
    /* object, value, holder: a semaphore has this value, and all its waits and posts are recorded
     * from here on. `holder` is as for a lock: a thread that has taken it unrecorded. */
    OG_ENTRY_SEMAPHORE,
    /* site, child: its pid or, where libc keeps that to itself, a number from OG_UNKNOWN_PID up.
     * Its time is before the child exists. */
    OG_ENTRY_SPAWN,
    OG_ENTRY_REAP, /* child */
    /* The nanoseconds since the last such entry in which the thread neither ran nor was ready to,
     * recorded waits included; and the part of those that may have gone to pipes or sockets outside
     * recorded waits. */
    OG_ENTRY_ASLEEP,
    /* site, count, nanoseconds held: acquisitions that have no entries, and that no earlier entry
     * of this kind in any file has counted. */
    OG_ENTRY_UNCONTENDED,
    /* In place of OG_ENTRY_LOOP_BEGIN: site, iterations, og_schedule_kind, chunk size or 0 */
    OG_ENTRY_SCHEDULED_LOOP,
    /* These two describe the next OG_ENTRY_COLLECTIVE of the same call. The first has the bytes
     * that it sends to all members together, and receives from them. A journal that has sizes also
     * has one such entry in the call that starts MPI. */
    OG_ENTRY_SIZES,
    OG_ENTRY_SOURCES, /* first rank, count: it needs only the members that such entries list */
    /* comm, request, twice the round and 1 for a receive, first byte, bytes: a part of a
     * partitioned message is ready, or has arrived. */
    OG_ENTRY_PART,
    OG_ENTRY_EPOCH, /* the comm of a window, og_epoch_call, the other rank or OG_WILDCARD for all */
    OG_ENTRY_SMALL_TEAM, /* og_team_limit, the default size; it follows OG_ENTRY_MASTER_BEGIN */
    OG_ENTRY_SINGLE,     /* whether it begins; only in a team of one, and the end may be missing */
    /* The cores that the thread may run on from now on: the first, the last and how many; and how
     * many the process could be given. */
    OG_ENTRY_BINDING,
    OG_ENTRY_COMM_ORIGIN, /* comm, the site of the call that has made it */
    /* comm, offset, and three words that each have OG_BYTES_IN_NAME_WORD more bytes of its name,
     * the first lowest. A 0 ends the name. */
    OG_ENTRY_COMM_NAME,
    /* The rest is for windows. An entry from a pause has the time of that pause's start. */
    OG_ENTRY_RECORDING,        /* whether the program switches it on, and when */
    OG_ENTRY_SKIPPED_BARRIERS, /* how many of its team's the thread has passed in a pause */
    /* In place of OG_ENTRY_PTHREAD_BEGIN: pthread, the site that has created it in a pause */
    OG_ENTRY_EARLIER_PTHREAD,
    /* For the next message or collective of the same call: how many earlier ones of its channel
     * have no entries. */
    OG_ENTRY_SKIPPED_OPERATIONS,
    /* Only cutter.c makes these three. */
    OG_ENTRY_EDGE,           /* whether a window opens here, and does not close */
    OG_ENTRY_CREATE_EARLIER, /* site plus one, generation: a task from a pause is about to run */
    OG_ENTRY_LEFT_OUT,       /* an entry that has counted the generation up */
    OG_ENTRY_KIND_COUNT
} og_entry_kind;

typedef enum {
    OG_OPENS_EPOCH,  /* MPI_Win_post or MPI_Win_start, with an entry for each rank of its group */
    OG_CLOSES_EPOCH, /* MPI_Win_complete, MPI_Win_wait or MPI_Win_test */
    OG_LOCKS_WINDOW,
    OG_SHARES_WINDOW,
    OG_UNLOCKS_WINDOW,
    OG_FLUSHES_WINDOW,
} og_epoch_call;

/* An object is a lock, a barrier, a condition variable, a futex or a semaphore, named by its
 * address. One that processes share has this bit instead, and a number that is the same in all. */
#define OG_SHARED_OBJECT ((uint64_t)1 << 63)
#define OG_UNKNOWN_PID ((uint64_t)1 << 32)
/* A task that is created in a pause has this bit in its generation, whose other bits count in the
 * whole process. In place of a thread, it has its site plus one, or 0. */
#define OG_UNRECORDED_TASK 0x80000000U

enum {
    OG_WAS_CANCELLED = 1,
    OG_WAS_DETACHED = 2,
    OG_MAX_ENTRY_FIELDS = 5,
    OG_BYTES_IN_NAME_WORD = 7,
    OG_MAX_COMM_NAME_BYTES = 63,
    OG_MAX_ENTRY_BYTES = 64,
    OG_MIN_WINDOW_BYTES = 16 * 1024,
    OG_MAX_WINDOW_BYTES = 1 << 20
};

static const uint8_t og_entry_field_counts[OG_ENTRY_KIND_COUNT] = {
    [OG_ENTRY_FORK] = 3,
    [OG_ENTRY_JOIN] = 1,
    [OG_ENTRY_MASTER_BEGIN] = 2,
    [OG_ENTRY_WORKER_BEGIN] = 2,
    [OG_ENTRY_ENTER] = 1,
    [OG_ENTRY_LEAVE] = 1,
    [OG_ENTRY_UNTIED] = 2,
    [OG_ENTRY_CREATE] = 2,
    [OG_ENTRY_CREATE_FOR] = 3,
    [OG_ENTRY_CLAUSE] = 2,
    [OG_ENTRY_SWITCH] = 2,
    [OG_ENTRY_COMPLETE] = 3,
    [OG_ENTRY_LOOP_BEGIN] = 2,
    [OG_ENTRY_LOCK_WAIT] = 2,
    [OG_ENTRY_ACQUIRE] = 2,
    [OG_ENTRY_RELEASE] = 1,
    [OG_ENTRY_PREEMPTED] = 1,
    [OG_ENTRY_COMM] = 5,
    [OG_ENTRY_SEND] = 5,
    [OG_ENTRY_SYNCHRONOUS_SEND] = 5,
    [OG_ENTRY_RECEIVE] = 5,
    [OG_ENTRY_COLLECTIVE] = 4,
    [OG_ENTRY_POST_RECEIVE] = 1,
    [OG_ENTRY_POST_COLLECTIVE] = 1,
    [OG_ENTRY_SEND_END] = 1,
    [OG_ENTRY_CANCEL] = 1,
    [OG_ENTRY_AWAIT] = 5,
    [OG_ENTRY_PTHREAD_CREATE] = 2,
    [OG_ENTRY_PTHREAD_BEGIN] = 1,
    [OG_ENTRY_WAIT] = 4,
    [OG_ENTRY_SIGNAL] = 3,
    [OG_ENTRY_SEMAPHORE] = 3,
    [OG_ENTRY_SPAWN] = 2,
    [OG_ENTRY_REAP] = 1,
    [OG_ENTRY_ASLEEP] = 2,
    [OG_ENTRY_UNCONTENDED] = 3,
    [OG_ENTRY_SCHEDULED_LOOP] = 4,
    [OG_ENTRY_SIZES] = 2,
    [OG_ENTRY_SOURCES] = 2,
    [OG_ENTRY_PART] = 5,
    [OG_ENTRY_COMM_ORIGIN] = 2,
    [OG_ENTRY_COMM_NAME] = 5,
    [OG_ENTRY_EPOCH] = 3,
    [OG_ENTRY_SMALL_TEAM] = 2,
    [OG_ENTRY_SINGLE] = 1,
    [OG_ENTRY_BINDING] = 4,
    [OG_ENTRY_RECORDING] = 2,
    [OG_ENTRY_SKIPPED_BARRIERS] = 1,
    [OG_ENTRY_EARLIER_PTHREAD] = 2,
    [OG_ENTRY_SKIPPED_OPERATIONS] = 1,
    [OG_ENTRY_EDGE] = 1,
    [OG_ENTRY_CREATE_EARLIER] = 2,
};

/* At most what an entry's events take in the archive beyond its own length: a timestamp, their
 * types, and numbers that the journal leaves out. A beginning pays for its end's region. */
static inline int64_t og_archive_bytes_of_entry(og_entry_kind kind)
{
    switch (kind) {
    case OG_ENTRY_COMM:
    case OG_ENTRY_COMM_ORIGIN:
    case OG_ENTRY_RECORDING:
        return 128;
    case OG_ENTRY_MASTER_BEGIN:
    case OG_ENTRY_WORKER_BEGIN:
    case OG_ENTRY_PTHREAD_CREATE:
    case OG_ENTRY_WAIT:
    case OG_ENTRY_SIGNAL:
    case OG_ENTRY_SPAWN:
    case OG_ENTRY_UNCONTENDED:
    case OG_ENTRY_SCHEDULED_LOOP:
    case OG_ENTRY_PART:
    case OG_ENTRY_SKIPPED_BARRIERS:
        return 48;
    case OG_ENTRY_CREATE:
    case OG_ENTRY_CREATE_FOR:
        return 36;
    case OG_ENTRY_SWITCH:
    case OG_ENTRY_LEAVE:
    case OG_ENTRY_CLAUSE:
        return 14;
    default:
        return 24;
    }
}

/* How far a thread's file extends beyond the page in which its entries end, just after it has
 * grown. In version 2, that is anything up to OG_MAX_WINDOW_BYTES. */
static inline uint64_t og_window_bytes(uint64_t written, uint64_t page)
{
    const uint64_t least = 2 * page > OG_MIN_WINDOW_BYTES ? 2 * page : OG_MIN_WINDOW_BYTES;
    const uint64_t bytes = written / 4 < OG_MAX_WINDOW_BYTES ? written / 4 : OG_MAX_WINDOW_BYTES;
    return bytes > least ? bytes / page * page : least;
}

/* Whether a site of this kind is one construct for each of its callers. */
static inline bool og_is_split_by_callers(og_site_kind kind)
{
    return 1U << kind &
           (1U << OG_SITE_PARALLEL | 1U << OG_SITE_LOOP | 1U << OG_SITE_SECTIONS |
            1U << OG_SITE_CRITICAL | 1U << OG_SITE_LOCK | 1U << OG_SITE_MPI |
            1U << OG_SITE_THREAD_CREATE | 1U << OG_SITE_MUTEX | 1U << OG_SITE_READ_LOCK);
}

static inline bool og_is_entry_of_mpi(og_entry_kind kind)
{
    return (kind >= OG_ENTRY_COMM && kind <= OG_ENTRY_AWAIT) ||
           (kind >= OG_ENTRY_SIZES && kind <= OG_ENTRY_EPOCH) || kind == OG_ENTRY_COMM_ORIGIN ||
           kind == OG_ENTRY_COMM_NAME || kind == OG_ENTRY_SKIPPED_OPERATIONS;
}

static inline bool og_is_call_of_libc(og_site_kind kind)
{
    return kind >= OG_SITE_THREAD_CREATE;
}
