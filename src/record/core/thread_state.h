/* The recorder's state for one thread, and the writing of entries into that thread's file in the
 * journal. The file is written through a shared mapping, so each entry survives any death of the
 * process. */
#pragma once

#include "base/containers/varint.h"
#include "record/core/binding.h"
#include "record/core/kernel_times.h"
#include "record/core/pause.h"
#include "record/core/poll_loop.h"
#include "record/core/process.h"
#include "record/core/sites.h"

#include <stdatomic.h>

/* An implicit task of a thread or, outside any team, its initial task. */
typedef struct {
    uint64_t id;
    uint64_t team;
    uint64_t interrupted;    /* the task that the thread ran before this one began */
    uint32_t region;         /* the site of its parallel region, plus one; or 0 */
    unsigned flags;          /* the runtime's layer may use them */
    bool is_alone;           /* in its team */
    bool is_in_runtime_wait; /* such as a reduction's barrier; locks there are no waits */
} og_implicit_task;

/* Whose thread it is. Only a thread of the same role may reuse a state. */
typedef enum {
    OG_UNKNOWN_THREAD,
    OG_INITIAL_THREAD, /* the main thread, or one of unknown origin that uses OpenMP or MPI */
    OG_PROGRAM_THREAD, /* from the program's pthread_create */
    OG_RUNTIME_THREAD  /* it is recorded only as an OpenMP worker */
} og_thread_role;

/* Since the last sample: the time in calls that may have blocked on a pipe or a socket, and in
 * other calls that sleep. */
typedef struct {
    uint64_t pipe_ns, explained_ns;
} og_sleep_causes;

enum {
    OG_MAX_LABELS = 16,
    OG_MAX_THREADS = 1 << 19 /* a task's id has no bits for more */
};

/* The labels of Kokkos's open regions and kernel, outermost first. */
typedef struct {
    char text[UINT8_MAX];
    uint8_t ends[OG_MAX_LABELS]; /* of the text before each */
    size_t depth;
} og_labels;

typedef struct og_thread_state {
    uint8_t *at, *limit;              /* an entry that starts before the limit has room */
    int64_t archive_credit;           /* bytes reserved for the archive, and not yet used */
    uint64_t time;                    /* of the last entry */
    atomic_uint_fast64_t next_sample; /* 0 sends the next entry down the slow path */
    uint64_t sample_time;             /* of the last one, which may have had nothing to write */
    uint64_t current;                 /* the running task */
    uint32_t number, generation;
    bool is_often_preempted;
    og_implicit_task implicit_task;
    og_site_cache sites;
    og_pause pause;

    /* The last entry that may be withdrawn, the time of the entry before it, and its first field.
     */
    uint8_t *tentative, *tentative_end;
    uint64_t time_before_tentative, tentative_field;

    og_implicit_task *outer_tasks;
    size_t depth, max_depth;
    uint8_t *mapping;
    uint64_t mapping_offset, mapping_bytes, file_bytes;
    og_thread_role role;
    bool is_closed;
    atomic_bool is_vacant; /* its thread has ended, so another may reuse it */

    og_thread_times sampled; /* as far as the journal accounts for them */
    uint64_t unwritten_sleep_ns;
    og_sleep_causes sleep_causes;
    og_core_set cores; /* as last written */
    uint64_t next_binding_check;
    /* At exit, another thread writes this one's last sample. Both hold `is_sampled` meanwhile. */
    atomic_bool is_sampled;
    _Atomic pid_t id; /* the kernel's; 0 once the thread has ended */
    const volatile unsigned *busy_depth;

    struct og_sampler *sampler; /* of call stacks; it stays with the state when that is reused */

    /* For the layer of pthreads. The tables stay with the state when it is reused. */
    bool is_in_wait;
    const void *start_routine;
    struct og_held_locks *held_locks;
    struct og_caller_table *_Atomic callers;

    og_labels labels;
    og_poll_loop polls;

    /* For the libomp layer, in which other threads read these: the implicit task that this thread
     * runs as a worker. */
    const void *_Atomic worker_data;
    atomic_uint_fast64_t worker_task, worker_team;
    struct og_thread_state *older;
} og_thread_state;

extern OG_THREAD_LOCAL og_thread_state *og_own_state;

/* False in a child that has not run the handlers of fork, and still has its parent's files. */
extern bool *og_is_own_memory;

/* NULL if nothing is recorded. */
og_thread_state *og_open_thread(og_thread_role role);
/* For og_claim_thread. */
og_thread_state *og_open_main_thread(void);
/* The head of the list of all thread states, which only grows. */
og_thread_state *og_newest_thread(void);
/* Notes how long the thread has been without a core, and asleep, since the last time. */
void og_sample_preemption(og_thread_state *thread);
/* As the process ends: the same for this thread, and for the program's threads that sleep. */
void og_sample_all_threads(void);
/* In a forked child, which must not write into its parent's files. */
void og_forget_threads(void);
/* Writes the end of a wait, tentatively: the next poll may show that the wait goes on. */
void og_leave_tentatively(og_thread_state *thread, uint64_t time);
/* The same for any entry. */
void og_write_tentatively(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                          const uint64_t fields[OG_MAX_ENTRY_FIELDS]);
/* Withdraws the tentative entry, if it is of that kind and no other entry has followed it. */
bool og_withdraw(og_thread_state *thread, og_entry_kind kind);
/* The same for the end of a cancelled wait, which og_withdraw leaves alone. */
bool og_withdraw_cancelled_leave(og_thread_state *thread);
/* Writes an entry whose time is long past. A sample that is due waits for the next entry. */
void og_write_late(og_thread_state *thread, og_entry_kind kind, uint64_t time, uint64_t first,
                   uint64_t second);
/* For og_write_entry. False once the recording has ended. */
bool og_prepare_entry(og_thread_state *thread, uint64_t time);
/* The same without a sample. */
bool og_make_room(og_thread_state *thread, uint64_t time);
/* When the thread first sees that a window has opened at that time, or has closed. */
void og_sample_window_start(og_thread_state *thread, uint64_t time);
void og_sample_window_end(og_thread_state *thread, uint64_t time);

/* Whether an entry with that time would lie in a pause. */
static OG_INLINE bool og_is_paused_at(og_thread_state *thread, uint64_t time)
{
    return og_has_windows && og_pass_into_period(thread, time);
}

static OG_INLINE bool og_is_paused(og_thread_state *thread)
{
    return og_has_windows && og_pass_into_period(thread, og_time_among_windows());
}

/* For a thread that runs its own initial task, and is not a worker in another thread's team. */
static inline og_thread_state *og_this_thread(void)
{
    return og_own_state ? og_own_state : og_open_thread(OG_INITIAL_THREAD);
}

static inline og_thread_state *og_this_worker(void)
{
    return og_own_state ? og_own_state : og_open_thread(OG_RUNTIME_THREAD);
}

/* For a wrapper of libc, which may be called from anywhere: from an allocator, a signal handler or
 * the recorder itself. NULL if the call is not to be recorded. Otherwise the thread is busy until
 * og_release_thread. */
static OG_INLINE og_thread_state *og_claim_thread(void)
{
    if (og_busy_depth || !*og_is_own_memory)
        return NULL;
    og_thread_state *thread = og_own_state ? og_own_state : og_open_main_thread();
    if (!thread || thread->is_closed || (thread->role == OG_RUNTIME_THREAD && !thread->depth))
        return NULL;
    og_begin_busy();
    return thread;
}

static OG_INLINE void og_release_thread(void)
{
    og_end_busy();
}

/* The kind says how many of the fields are written. The mapping must have room. */
static OG_INLINE void og_put_entry(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                                   const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    uint8_t *start = thread->at;
    uint8_t *at = og_put_varint(start + 1, OG_MAX(time, thread->time) - thread->time);
    for (unsigned i = 0; i < og_entry_field_counts[kind]; i++)
        at = og_put_varint(at, fields[i]);
    __atomic_store_n(start, kind, __ATOMIC_RELEASE);
    thread->at = at;
    thread->archive_credit -= og_archive_bytes_of_entry(kind);
    thread->time = OG_MAX(time, thread->time);
}

static OG_INLINE bool og_has_room(const og_thread_state *thread)
{
    return thread->at < thread->limit && thread->archive_credit > 0;
}

/* A sample after each gap tells whether the thread was preempted at work or in a wait. OpenMP's
 * tasks may be short, so one preemption among them would set the span. Other threads are spared the
 * cost while they have their cores, and so is one that polls and withdraws its entries. */
static OG_INLINE bool og_is_sample_due(const og_thread_state *thread, uint64_t time)
{
    const uint64_t short_gap_ns = 100000;
    const uint64_t long_gap_ns = 2000000;
    const bool is_watched =
        (thread->generation || thread->is_often_preempted) && thread->sample_time <= thread->time;
    const uint64_t due = is_watched ? thread->time + short_gap_ns
                                    : OG_MAX(thread->time, thread->sample_time) + long_gap_ns;
    return time >= atomic_load_explicit(&thread->next_sample, memory_order_relaxed) ||
           (time >= due && thread->time);
}

static OG_INLINE bool og_may_write(og_thread_state *thread, uint64_t time)
{
    return (og_has_room(thread) && !og_is_sample_due(thread, time)) ||
           og_prepare_entry(thread, time);
}

static OG_INLINE void og_write_fields(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                                      const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    og_begin_busy();
    if (!(og_has_windows && og_write_if_paused(thread, kind, time, fields)) &&
        og_may_write(thread, time))
        og_put_entry(thread, kind, time, fields);
    og_end_busy();
}

static OG_INLINE void og_write_entry(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                                     uint64_t first, uint64_t second, uint64_t third)
{
    og_write_fields(thread, kind, time,
                    (const uint64_t[OG_MAX_ENTRY_FIELDS]){first, second, third});
}
