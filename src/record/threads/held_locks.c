#include "record/threads/held_locks.h"

#include "record/core/own_memory.h"

#include <errno.h>

enum {
    /* A caller's holds are all timed, unless they are many and short. */
    ALWAYS_TIMED_COUNT = 256,
    SHORT_HOLD_NS = 1000,
    MAX_UNTIMED = 64,
    /* Stacks are kept for its first holds, and after a long one. */
    ALWAYS_UNWOUND_COUNT = 32,
    LONG_HOLD_NS = 100000,
    MIN_FLUSH_NS = 250000000,
    FLUSHES_PER_AGE = 2
};

static void add_to(_Atomic uint64_t *total, uint64_t more)
{
    atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + more,
                          memory_order_relaxed);
}

/* NULL if memory has run out. */
static og_held_locks *list_of(og_thread_state *thread)
{
    if (!thread->held_locks)
        thread->held_locks = og_own_alloc(sizeof(og_held_locks));
    if (!thread->held_locks)
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
    return thread->held_locks;
}

void og_keep_stack(og_thread_state *thread, og_held_lock *lock)
{
    og_held_locks *held = list_of(thread);
    if (!held)
        return;
    lock->caller->skips_stack = ++lock->caller->stack_count >= ALWAYS_UNWOUND_COUNT;
    lock->stack = ++held->stack_count;
    og_capture_stack(&held->stacks[lock->stack % OG_KEPT_STACKS],
                     lock->caller->call.return_address);
}

uint32_t og_number_past_acquisition(og_thread_state *thread, const og_held_lock *lock)
{
    const og_held_locks *held = thread->held_locks;
    if (!lock->stack || held->stack_count - lock->stack >= OG_KEPT_STACKS)
        return og_number_site(thread, &lock->caller->call);
    og_call_site call = lock->caller->call;
    call.region = thread->implicit_task.region;
    return og_site_with_stack(&thread->sites, &call, &held->stacks[lock->stack % OG_KEPT_STACKS]);
}

void og_hold_lock(og_thread_state *thread, const og_held_lock *lock)
{
    og_held_locks *held = list_of(thread);
    if (!held)
        return;
    if (held->count == OG_MAX_HELD_LOCKS)
        og_drop_lock(thread, held->items);
    og_held_lock *added = &held->items[held->count++];
    *added = *lock;
    added->time = 0;
    if (lock->site != OG_NONE)
        return;
    if (lock->caller->untimed)
        lock->caller->untimed--;
    else
        added->time = og_now();
}

void og_write_acquisition(og_thread_state *thread, const og_held_lock *lock, uint64_t time)
{
    og_write_entry(thread, OG_ENTRY_LOCK_WAIT, time, lock->site, lock->name, 0);
    og_acquire_lock(thread, time, lock->name);
}

/* The lock was taken at its time if it has one, and else no later than `latest`. */
static void record_late(og_thread_state *thread, og_held_lock *lock, uint64_t latest)
{
    const uint64_t time = lock->time ? lock->time : latest;
    lock->site = og_number_past_acquisition(thread, lock);
    og_write_late(thread, OG_ENTRY_LOCK_WAIT, time, lock->site, lock->name);
    og_write_late(thread, OG_ENTRY_ACQUIRE, time, lock->name, og_next_acquisition(lock->name));
}

static uint64_t latest_acquisition(const og_held_lock *lock)
{
    const uint64_t arrival = og_contended_since(lock->name);
    return arrival ? arrival : og_now();
}

static void record_held(og_thread_state *thread, bool only_contended)
{
    og_held_locks *held = thread->held_locks;
    for (unsigned i = held ? held->count : 0; i-- > 0;)
        if (held->items[i].given_up)
            og_drop_lock(thread, &held->items[i]);
    for (unsigned i = 0; held && i < held->count; i++)
        if (held->items[i].site == OG_NONE &&
            (!only_contended || og_is_contended(held->items[i].name)))
            record_late(thread, &held->items[i], latest_acquisition(&held->items[i]));
}

void og_record_held_locks(og_thread_state *thread)
{
    record_held(thread, false);
}

void og_record_contended_locks(og_thread_state *thread)
{
    record_held(thread, true);
}

/* Now and then, so that the journal of a killed job has most of the counts. */
static void flush_if_due(og_thread_state *thread, uint64_t now)
{
    og_caller_table *table = thread->callers;
    if (now < table->next_flush)
        return;
    if (table->next_flush)
        og_write_lock_counts(thread, thread);
    table->next_flush = now + OG_MAX((now - og_start_time()) / FLUSHES_PER_AGE, MIN_FLUSH_NS);
}

/* The number of holds that go untimed varies, so that it cannot fall in step with a loop. */
static void count_timed_hold(og_thread_state *thread, const og_held_lock *lock)
{
    og_libc_caller *caller = lock->caller;
    const uint64_t now = og_now();
    add_to(&caller->held_ns, (now - lock->time) * caller->weight);
    const bool is_short = now - lock->time < SHORT_HOLD_NS && caller->count > ALWAYS_TIMED_COUNT;
    caller->untimed = is_short ? (og_hash_of_object(now) >> 32) % MAX_UNTIMED : 0;
    caller->weight = caller->untimed + 1;
    if (now - lock->time >= LONG_HOLD_NS)
        caller->skips_stack = false;
    if (thread->held_locks->count == 1)
        flush_if_due(thread, now);
}

void og_drop_lock(og_thread_state *thread, og_held_lock *lock)
{
    og_held_locks *held = thread->held_locks;
    const uint64_t given_up = __atomic_load_n(&lock->given_up, __ATOMIC_RELAXED);
    if (lock->site == OG_NONE && og_is_contended(lock->name))
        record_late(thread, lock, given_up ? given_up : latest_acquisition(lock));
    if (lock->site != OG_NONE && given_up) {
        og_write_late(thread, OG_ENTRY_RELEASE, given_up, lock->name, 0);
    } else if (lock->site != OG_NONE) {
        og_release_lock(thread, lock->name);
    } else if (!og_is_paused(thread)) {
        add_to(&lock->caller->count, 1);
        if (lock->time > thread->pause.period.start && !given_up)
            count_timed_hold(thread, lock);
    }
    held->count--;
    for (; lock < held->items + held->count; lock++)
        lock[0] = lock[1];
}

void og_give_up_lock(const og_thread_state *holder, const void *address)
{
    og_held_lock *lock = og_find_held_lock(holder, address);
    if (lock)
        __atomic_store_n(&lock->given_up, og_now(), __ATOMIC_RELAXED);
}

void og_end_locks_of_thread(og_thread_state *thread)
{
    og_held_locks *held = thread->held_locks;
    while (held && held->count)
        og_drop_lock(thread, &held->items[held->count - 1]);
    og_write_lock_counts(thread, thread);
}
