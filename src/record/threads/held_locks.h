/* The locks that a thread holds. An acquisition gets entries only if the lock is contended, becomes
 * so while it is held, or is held while the thread waits. Any other is only counted. */
#pragma once

#include "record/threads/callers.h"
#include "record/threads/waiters.h"

typedef struct {
    const void *address;
    uint64_t name; /* in the journal */
    og_libc_caller *caller;
    uint64_t time;     /* of the acquisition, or 0 if it is not timed */
    uint32_t site;     /* OG_NONE until the acquisition is recorded */
    uint32_t depth;    /* of a recursive mutex, or a lock for reading */
    uint64_t stack;    /* the number of its captured stack, or 0 */
    uint64_t given_up; /* when another thread released it, or 0 */
} og_held_lock;

enum {
    OG_KEPT_STACKS = 4,
    OG_MAX_HELD_LOCKS = 64 /* beyond that, the oldest counts as released */
};

typedef struct og_held_locks {
    unsigned count;
    og_held_lock items[OG_MAX_HELD_LOCKS];
    uint64_t stack_count;
    og_captured_stack stacks[OG_KEPT_STACKS]; /* the latest */
} og_held_locks;

/* Adds the lock. If it has a site, the caller has written its entries. */
void og_hold_lock(og_thread_state *thread, const og_held_lock *lock);
/* Takes the lock off the list, before the real call releases it. */
void og_drop_lock(og_thread_state *thread, og_held_lock *lock);
/* Another thread releases the lock that `holder` took. POSIX forbids that, and glibc allows it. */
void og_give_up_lock(const og_thread_state *holder, const void *address);
/* Called during an acquisition that may go unrecorded. Where that costs next to nothing, it keeps
 * the stack, in case the acquisition is written late. */
void og_keep_stack(og_thread_state *thread, og_held_lock *lock);
/* The site of an acquisition that has returned. */
uint32_t og_number_past_acquisition(og_thread_state *thread, const og_held_lock *lock);
/* Writes an acquisition that has had no wait. */
void og_write_acquisition(og_thread_state *thread, const og_held_lock *lock, uint64_t time);
/* Before the thread waits: writes the acquisitions that have no entries yet, so that the journal of
 * a job that hangs has the whole cycle. */
void og_record_held_locks(og_thread_state *thread);
/* Before any other entry, which a late acquisition could not precede: the same for the locks that
 * are contended by now. */
void og_record_contended_locks(og_thread_state *thread);
/* At the thread's end: releases them all, and writes its counts. */
void og_end_locks_of_thread(og_thread_state *thread);

/* NULL if the thread does not hold it. */
static OG_INLINE og_held_lock *og_find_held_lock(const og_thread_state *thread, const void *address)
{
    og_held_locks *held = thread->held_locks;
    for (unsigned i = held ? held->count : 0; i-- > 0;)
        if (held->items[i].address == address)
            return &held->items[i];
    return NULL;
}
