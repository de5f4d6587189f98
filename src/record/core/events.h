/* The events that a thread records, whichever runtime reports them. A task's id is its creator's
 * thread number and a count, so no memory is kept for a task. */
#pragma once

#include "journal/environment.h"
#include "journal/record_format.h"
#include "record/core/thread_state.h"

/* Returns the new team's number, which is never 0. */
uint64_t og_fork_team(og_thread_state *thread, uint32_t site, unsigned requested);
void og_join_team(og_thread_state *thread, uint64_t team);
/* Starts an implicit task. A worker thread may still be in its previous one, which ends here. */
void og_begin_implicit_task(og_thread_state *thread, uint64_t team, uint32_t site, bool is_worker);
void og_end_implicit_task(og_thread_state *thread);
/* These two change only the thread's state, and write no entry. */
void og_push_implicit_task(og_thread_state *thread, og_implicit_task implicit_task);
void og_pop_implicit_task(og_thread_state *thread);

/* Returns the id of the first. The others follow it. */
uint64_t og_create_tasks(og_thread_state *thread, uint64_t count, uint32_t site,
                         og_deferral deferral, uint64_t parent);
/* The number for an OG_ENTRY_ACQUIRE. The thread must hold the lock. */
unsigned og_next_acquisition(uint64_t lock);
void og_acquire_lock(og_thread_state *thread, uint64_t time, uint64_t lock);
/* Call this just before the lock is released. */
void og_release_lock(og_thread_state *thread, uint64_t lock);
/* The time of the last og_release_lock, for this lock or another that shares its slot. The thread
 * must hold the lock. */
uint64_t og_last_release(uint64_t lock);

/* Whether a site of that kind is told by its call stack at present. The thread stays in its period,
 * since its next entry may be for an earlier time. */
static inline bool og_reads_stack(og_thread_state *thread, og_site_kind kind)
{
    return !og_has_windows || !og_period_at(og_time_among_windows()).is_pause ||
           og_may_read_stack(thread, kind);
}

static inline uint32_t og_number_site(og_thread_state *thread, const og_call_site *call)
{
    og_begin_busy();
    const uint32_t site = og_site_of(&thread->sites, call);
    og_end_busy();
    return site;
}

/* The site of a call of OpenMP or MPI, with as much of its context as its kind needs. The region
 * gives the callers of a worker's stack, and a place for a barrier in a system's header. */
static inline uint32_t og_number_construct(og_thread_state *thread, og_call_site call)
{
    call.by_stack = og_is_split_by_callers(call.kind) && call.return_address &&
                    og_reads_stack(thread, call.kind);
    if (call.kind != OG_SITE_TASK)
        call.region = thread->implicit_task.region;
    if (call.kind == OG_SITE_PARALLEL && *thread->labels.text) {
        call.labels = thread->labels.text;
        for (const char *at = call.labels; *at; at++)
            call.labels_hash = (call.labels_hash ^ (uint8_t)*at) * 0x100000001B3U + 1;
    }
    return og_number_site(thread, &call);
}

static inline void og_enter(og_thread_state *thread, uint64_t time, uint32_t site)
{
    og_write_entry(thread, OG_ENTRY_ENTER, time, site, 0, 0);
}

/* For a site of the kinds OG_SITE_BARRIER and OG_SITE_IMPLICIT_BARRIER. */
static inline void og_enter_barrier(og_thread_state *thread, uint64_t time, uint32_t site)
{
    og_enter(thread, time, site);
    if (thread->pause.period.is_pause)
        og_count_paused_barrier(thread);
}

static inline void og_leave(og_thread_state *thread, uint64_t time, bool is_cancelled)
{
    og_write_entry(thread, OG_ENTRY_LEAVE, time, is_cancelled, 0, 0);
}

/* A depend clause of the task or wait that was recorded last. */
static inline void og_add_clause(og_thread_state *thread, og_depend_type type, const void *address)
{
    og_write_entry(thread, OG_ENTRY_CLAUSE, thread->time, type, (uintptr_t)address, 0);
}

static inline void og_switch_to(og_thread_state *thread, uint64_t time, uint64_t task)
{
    if (task == thread->current)
        return;
    const uint32_t generation = task == thread->implicit_task.id ? 0 : (uint32_t)task;
    og_write_entry(thread, OG_ENTRY_SWITCH, time, task >> 32, generation, 0);
    thread->current = task;
}

/* `flags` are a set of OG_WAS_ values. */
static inline void og_complete_task(og_thread_state *thread, uint64_t task, unsigned flags,
                                    uint64_t next)
{
    const uint64_t time = og_event_time();
    og_write_entry(thread, OG_ENTRY_COMPLETE, time, task >> 32, (uint32_t)task, flags);
    og_switch_to(thread, time, next);
}

typedef struct {
    og_schedule_kind kind;
    uint64_t chunk; /* in iterations; 0 if the loop states none */
} og_schedule;

static inline void og_begin_loop(og_thread_state *thread, uint32_t site, uint64_t iterations,
                                 og_schedule schedule)
{
    const bool is_plain =
        !schedule.kind || (schedule.kind == OG_STATIC_SCHEDULE && !schedule.chunk);
    og_write_fields(
        thread, is_plain ? OG_ENTRY_LOOP_BEGIN : OG_ENTRY_SCHEDULED_LOOP, og_event_time(),
        (const uint64_t[OG_MAX_ENTRY_FIELDS]){site, iterations, schedule.kind, schedule.chunk});
}

static inline void og_end_loop(og_thread_state *thread)
{
    og_write_entry(thread, OG_ENTRY_LOOP_END, og_event_time(), 0, 0, 0);
}

/* og_acquire_lock or og_leave ends the wait. */
static inline void og_wait_for_lock(og_thread_state *thread, uint32_t site, uint64_t lock)
{
    og_write_entry(thread, OG_ENTRY_LOCK_WAIT, og_event_time(), site, lock, 0);
}

/* The id of the lock that stands for a team's ordered regions. It is odd, so it cannot be the
 * address of a real lock. */
static inline uint64_t og_ordered_lock(const og_thread_state *thread)
{
    return thread->implicit_task.team * 2 + 1;
}
