#include "record/core/events.h"

#include <errno.h>

enum {
    LOCK_COUNTER_BITS = 6,
    CACHE_LINE_BYTES = 64
};

static atomic_uint_fast64_t team_count;
/* Locks share these, so that none needs memory of its own. */
static struct {
    _Alignas(CACHE_LINE_BYTES) atomic_uint count;
} acquisitions[1 << LOCK_COUNTER_BITS];

static uint64_t next_name(og_track *track)
{
    if (++track->generation == UINT32_MAX)
        og_stop_recording(OG_WRITING_FAILED, EOVERFLOW);
    return (uint64_t)track->number << 32 | track->generation;
}

uint64_t og_fork_team(og_track *track, uint32_t site, unsigned requested)
{
    const uint64_t team = ++team_count;
    og_write_entry(track, OG_ENTRY_FORK, og_now(), team, site, requested);
    return team;
}

void og_join_team(og_track *track, uint64_t team)
{
    og_write_entry(track, OG_ENTRY_JOIN, og_now(), team, 0, 0);
}

void og_push_part(og_track *track, og_part part)
{
    if (track->depth == track->max_depth) {
        const size_t max = track->max_depth * 2 + 4;
        og_part *larger = reallocarray(track->outer_parts, max, sizeof *larger);
        if (!larger) {
            og_stop_recording(OG_WRITING_FAILED, ENOMEM);
            return;
        }
        track->outer_parts = larger;
        track->max_depth = max;
    }
    track->outer_parts[track->depth++] = track->part;
    track->part = part;
    track->part.interrupted = track->current;
}

void og_pop_part(og_track *track)
{
    if (!track->depth)
        return;
    track->current = track->part.interrupted;
    track->part = track->outer_parts[--track->depth];
}

void og_begin_part(og_track *track, uint64_t team, uint32_t site, bool is_worker)
{
    while (is_worker && track->depth)
        og_pop_part(track);
    og_push_part(track, (og_part){next_name(track), .team = team});
    track->current = track->part.host;
    if (is_worker)
        og_write_entry(track, OG_ENTRY_WORKER_BEGIN, og_now(), team, site, 0);
    else
        og_write_entry(track, OG_ENTRY_MASTER_BEGIN, og_now(), team, site, 0);
}

void og_end_part(og_track *track)
{
    og_write_entry(track, OG_ENTRY_MEMBER_END, og_now(), 0, 0, 0);
    og_pop_part(track);
}

uint64_t og_create_task(og_track *track, uint64_t time, uint32_t site, og_deferral deferral,
                        uint64_t parent)
{
    if (parent == track->current)
        og_write_entry(track, OG_ENTRY_CREATE, time, site, deferral, 0);
    else
        og_write_entry(track, OG_ENTRY_CREATE_FOR, time, site, deferral, parent);
    return next_name(track);
}

void og_acquire_lock(og_track *track, uint64_t time, uint64_t lock)
{
    atomic_uint *count =
        &acquisitions[lock * 0x9E3779B97F4A7C15U >> (64 - LOCK_COUNTER_BITS)].count;
    og_write_entry(track, OG_ENTRY_ACQUIRE, time, lock,
                   atomic_fetch_add_explicit(count, 1, memory_order_relaxed), 0);
}
