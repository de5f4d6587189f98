/* What a thread does, in words that belong to no runtime. A task's name is its thread and
 * generation, so nothing is kept for it. */
#pragma once

#include "journal/environment.h"
#include "journal/record_format.h"
#include "record/core/track.h"

/* Returns the new team's number, which is never 0. */
uint64_t og_fork_team(og_track *track, uint32_t site, unsigned requested);
void og_join_team(og_track *track, uint64_t team);
/* Starts an implicit task. A worker need not have ended its last. */
void og_begin_part(og_track *track, uint64_t team, uint32_t site, bool is_worker);
void og_end_part(og_track *track);
/* These two write nothing. */
void og_push_part(og_track *track, og_part part);
void og_pop_part(og_track *track);

/* Returns the task's name. */
uint64_t og_create_task(og_track *track, uint64_t time, uint32_t site, og_deferral deferral,
                        uint64_t parent);
void og_acquire_lock(og_track *track, uint64_t time, uint64_t lock);

static inline uint32_t og_number_site(og_track *track, const og_call *call)
{
    return og_site_of(&track->sites, call);
}

static inline void og_enter(og_track *track, uint64_t time, uint32_t site)
{
    og_write_entry(track, OG_ENTRY_ENTER, time, site, 0, 0);
}

static inline void og_leave(og_track *track, uint64_t time, bool is_cancelled)
{
    og_write_entry(track, OG_ENTRY_LEAVE, time, is_cancelled, 0, 0);
}

/* It belongs to the task or wait just before. */
static inline void og_add_clause(og_track *track, og_depend_type type, const void *address)
{
    og_write_entry(track, OG_ENTRY_CLAUSE, track->time, type, (uintptr_t)address, 0);
}

static inline void og_switch_to(og_track *track, uint64_t time, uint64_t task)
{
    if (task == track->current)
        return;
    uint32_t generation = (uint32_t)task;
    if (task == track->part.host)
        generation = 0;
    og_write_entry(track, OG_ENTRY_SWITCH, time, task >> 32, generation, 0);
    track->current = task;
}

/* `flags` are OG_WAS_ ones. */
static inline void og_complete_task(og_track *track, uint64_t task, unsigned flags, uint64_t next)
{
    const uint64_t time = og_now();
    og_write_entry(track, OG_ENTRY_COMPLETE, time, task >> 32, (uint32_t)task, flags);
    og_switch_to(track, time, next);
}

static inline void og_begin_loop(og_track *track, uint32_t site, uint64_t iterations)
{
    og_write_entry(track, OG_ENTRY_LOOP_BEGIN, og_now(), site, iterations, 0);
}

static inline void og_end_loop(og_track *track)
{
    og_write_entry(track, OG_ENTRY_LOOP_END, og_now(), 0, 0, 0);
}

/* og_acquire_lock or og_leave ends the wait. */
static inline void og_wait_for_lock(og_track *track, uint32_t site, uint64_t lock)
{
    og_write_entry(track, OG_ENTRY_LOCK_WAIT, og_now(), site, lock, 0);
}

static inline void og_release_lock(og_track *track, uint64_t lock)
{
    og_write_entry(track, OG_ENTRY_RELEASE, og_now(), lock, 0, 0);
}

/* The turns of a team's ordered loops, as a lock. It is odd, and no lock's address is. */
static inline uint64_t og_ordered_lock(const og_track *track)
{
    return track->part.team * 2 + 1;
}
