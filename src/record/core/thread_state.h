/* The recorder's state for one thread, and the writing of entries into that thread's file in the
 * journal. The file is written through a shared mapping, so each entry survives any death of the
 * process. */
#pragma once

#include "base/containers/varint.h"
#include "record/core/process.h"
#include "record/core/sites.h"

#include <stdatomic.h>

/* An implicit task of a thread or, outside any team, its initial task. */
typedef struct {
    uint64_t id;
    uint64_t team;
    uint64_t interrupted;    /* the task that the thread ran before this one began */
    unsigned flags;          /* the runtime's layer may use them */
    bool is_in_runtime_wait; /* such as a reduction's barrier; locks there are no waits */
} og_implicit_task;

typedef struct og_thread_state {
    uint8_t *at, *limit;    /* an entry that starts before the limit has room */
    int64_t archive_credit; /* bytes reserved for the archive, and not yet used */
    uint64_t time;          /* of the last entry */
    uint64_t next_sample;
    uint64_t current; /* the running task */
    uint32_t number, generation;
    og_implicit_task implicit_task;
    og_site_cache sites;

    /* The last entry that may be withdrawn, and the time of the entry before it. */
    uint8_t *tentative, *tentative_end;
    uint64_t time_before_tentative;
    uint32_t polling_site;

    og_implicit_task *outer_tasks;
    size_t depth, max_depth;
    uint8_t *mapping;
    uint64_t mapping_offset, mapping_bytes, file_bytes;
    uint64_t preempted;
    bool has_initial_task, is_closed;
    atomic_bool is_vacant; /* its worker thread has ended, so another may reuse it */

    /* For the libomp layer, in which other threads read these: the implicit task that this thread
     * runs as a worker. */
    const void *_Atomic worker_data;
    atomic_uint_fast64_t worker_task, worker_team;
    struct og_thread_state *older;
} og_thread_state;

extern OG_THREAD_LOCAL og_thread_state *og_own_state;

/* NULL if nothing is recorded. */
og_thread_state *og_open_thread(bool is_worker);
/* The head of the list of all thread states, which only grows. */
const og_thread_state *og_newest_thread(void);
/* Notes how long the thread has been without a core since the last time. */
void og_sample_preemption(og_thread_state *thread);
/* In a forked child, which must not write into its parent's files. */
void og_forget_threads(void);
/* Writes the end of a wait, tentatively: the next poll may show that the wait goes on. */
void og_leave_tentatively(og_thread_state *thread, uint64_t time);
/* Withdraws the tentative end, unless another entry has followed it. */
bool og_withdraw_leave(og_thread_state *thread);
/* For og_write_entry. False once the recording has ended. */
bool og_prepare_entry(og_thread_state *thread, uint64_t time);

/* For a thread that runs its own initial task, and is not a worker in another thread's team. */
static inline og_thread_state *og_this_thread(void)
{
    return og_own_state ? og_own_state : og_open_thread(false);
}

static inline og_thread_state *og_this_worker(void)
{
    return og_own_state ? og_own_state : og_open_thread(true);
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

/* A sample after each long gap tells whether the thread was preempted at work or in a wait. */
static OG_INLINE bool og_is_sample_due(const og_thread_state *thread, uint64_t time)
{
    const uint64_t long_gap_ns = 2000000;
    return time >= thread->next_sample || (time >= thread->time + long_gap_ns && thread->time);
}

static OG_INLINE bool og_may_write(og_thread_state *thread, uint64_t time)
{
    return (og_has_room(thread) && !og_is_sample_due(thread, time)) ||
           og_prepare_entry(thread, time);
}

static OG_INLINE void og_write_fields(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                                      const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    if (og_may_write(thread, time))
        og_put_entry(thread, kind, time, fields);
}

static OG_INLINE void og_write_entry(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                                     uint64_t first, uint64_t second, uint64_t third)
{
    og_write_fields(thread, kind, time,
                    (const uint64_t[OG_MAX_ENTRY_FIELDS]){first, second, third});
}
