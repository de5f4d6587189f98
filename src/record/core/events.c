#include "record/core/events.h"

#include "record/core/own_memory.h"

#include <errno.h>

enum {
    FIRST_DEPTH = 64,
    LOCK_SLOT_BITS = 10,
    CACHE_LINE_BYTES = 64
};

static atomic_uint_fast64_t team_count;

/* Locks share these by a hash, so that no lock needs memory of its own. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) atomic_uint acquisitions;
    _Atomic uint64_t release_time;
} lock_slot;

static lock_slot lock_slots[1 << LOCK_SLOT_BITS];

static uint64_t next_task_id(og_thread_state *thread)
{
    if (++thread->generation == OG_UNRECORDED_TASK - 1)
        og_stop_recording(OG_WRITING_FAILED, EOVERFLOW);
    return (uint64_t)thread->number << 32 | thread->generation;
}

uint64_t og_fork_team(og_thread_state *thread, uint32_t site, unsigned requested)
{
    const uint64_t team = ++team_count;
    og_write_entry(thread, OG_ENTRY_FORK, og_event_time(), team, site, requested);
    return team;
}

void og_join_team(og_thread_state *thread, uint64_t team)
{
    og_write_entry(thread, OG_ENTRY_JOIN, og_event_time(), team, 0, 0);
}

void og_push_implicit_task(og_thread_state *thread, og_implicit_task implicit_task)
{
    if (thread->depth == thread->max_depth) {
        const size_t max = thread->max_depth * 2 + FIRST_DEPTH;
        og_implicit_task *larger = og_own_alloc(max * sizeof *larger);
        if (!larger) {
            og_stop_recording(OG_WRITING_FAILED, ENOMEM);
            return;
        }
        for (size_t i = 0; i < thread->depth; i++)
            larger[i] = thread->outer_tasks[i];
        og_own_free(thread->outer_tasks, thread->max_depth * sizeof *larger);
        thread->outer_tasks = larger;
        thread->max_depth = max;
    }
    thread->outer_tasks[thread->depth++] = thread->implicit_task;
    thread->implicit_task = implicit_task;
    thread->implicit_task.interrupted = thread->current;
}

void og_pop_implicit_task(og_thread_state *thread)
{
    if (!thread->depth)
        return;
    thread->current = thread->implicit_task.interrupted;
    thread->implicit_task = thread->outer_tasks[--thread->depth];
}

void og_begin_implicit_task(og_thread_state *thread, uint64_t team, uint32_t site, bool is_worker)
{
    while (is_worker && thread->depth)
        og_pop_implicit_task(thread);
    /* In a pause, this entry may withdraw the last one, with its generation. */
    const og_entry_kind kind = is_worker ? OG_ENTRY_WORKER_BEGIN : OG_ENTRY_MASTER_BEGIN;
    og_write_entry(thread, kind, og_event_time(), team, site, 0);
    og_push_implicit_task(
        thread, (og_implicit_task){next_task_id(thread), .team = team, .region = site + 1});
    thread->current = thread->implicit_task.id;
}

void og_end_implicit_task(og_thread_state *thread)
{
    og_write_entry(thread, OG_ENTRY_MEMBER_END, og_event_time(), 0, 0, 0);
    og_pop_implicit_task(thread);
}

uint64_t og_create_tasks(og_thread_state *thread, uint64_t count, uint32_t site,
                         og_deferral deferral, uint64_t parent)
{
    const uint64_t time = og_event_time();
    if (og_is_paused_at(thread, time))
        return og_name_unrecorded_tasks(thread, site, count);
    const og_entry_kind kind = parent == thread->current ? OG_ENTRY_CREATE : OG_ENTRY_CREATE_FOR;
    const uint64_t fields[OG_MAX_ENTRY_FIELDS] = {site, deferral, parent};
    uint64_t last = 0;
    /* Each id needs its entry, even if the window closes meanwhile. */
    og_begin_busy();
    for (uint64_t i = 0; i < count; i++) {
        if (og_may_write(thread, time))
            og_put_entry(thread, kind, time, fields);
        last = next_task_id(thread);
    }
    og_end_busy();
    return last + 1 - count;
}

static lock_slot *slot_of(uint64_t lock)
{
    return &lock_slots[lock * 0x9E3779B97F4A7C15U >> (64 - LOCK_SLOT_BITS)];
}

unsigned og_next_acquisition(uint64_t lock)
{
    return atomic_fetch_add_explicit(&slot_of(lock)->acquisitions, 1, memory_order_relaxed);
}

void og_acquire_lock(og_thread_state *thread, uint64_t time, uint64_t lock)
{
    og_write_entry(thread, OG_ENTRY_ACQUIRE, time, lock, og_next_acquisition(lock), 0);
}

void og_release_lock(og_thread_state *thread, uint64_t lock)
{
    const uint64_t time = og_event_time();
    og_write_entry(thread, OG_ENTRY_RELEASE, time, lock, 0, 0);
    atomic_store_explicit(&slot_of(lock)->release_time, time, memory_order_relaxed);
}

uint64_t og_last_release(uint64_t lock)
{
    return atomic_load_explicit(&slot_of(lock)->release_time, memory_order_relaxed);
}
