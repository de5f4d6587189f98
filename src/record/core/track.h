/* One thread's file in the journal. It is written through a shared mapping, so each entry is the
 * kernel's at once, and outlives any death of the process. */
#pragma once

#include "base/containers/varint.h"
#include "record/core/process.h"
#include "record/core/sites.h"

#include <stdatomic.h>

/* A thread's part in a team or, outside any, its initial task. */
typedef struct {
    uint64_t host; /* that implicit or initial task */
    uint64_t team;
    uint64_t interrupted;    /* the task that ran before */
    unsigned flags;          /* the runtime's layer may use them */
    bool is_in_runtime_wait; /* such as the barrier of a reduction, in which a lock is no wait */
} og_part;

typedef struct og_track {
    uint8_t *at, *limit;    /* an entry that starts before the limit has room */
    int64_t archive_credit; /* bytes set aside for its events, and not yet used */
    uint64_t time;          /* of the last entry */
    uint64_t next_sample;
    uint64_t current; /* the running task */
    uint32_t number, generation;
    og_part part;
    og_site_cache sites;

    /* The last entry that may be taken back, and the time before it. */
    uint8_t *tentative, *tentative_end;
    uint64_t time_before_tentative;
    uint32_t polling_site;

    og_part *outer_parts;
    size_t depth, max_depth;
    uint8_t *window;
    uint64_t window_offset, window_bytes, file_bytes;
    uint64_t preempted;
    bool has_initial_task, is_closed;
    atomic_bool is_vacant; /* its worker has gone, and another may write on */

    /* For libomp's layer, whose other threads read these: the task that this one is a worker for.
     */
    const void *_Atomic worker_data;
    atomic_uint_fast64_t worker_task, worker_team;
    struct og_track *older;
} og_track;

extern OG_THREAD_LOCAL og_track *og_own_track;

/* NULL if nothing is recorded. */
og_track *og_open_track(bool is_worker);
/* The start of the list of all tracks, which only grows. */
const og_track *og_newest_track(void);
/* Notes how long the thread has been without a core since the last time. */
void og_sample_preemption(og_track *track);
/* In a forked child, which must not write into its parent's files. */
void og_forget_tracks(void);
/* Ends a wait that may turn out to go on. */
void og_leave_for_now(og_track *track, uint64_t time);
/* Undoes that, unless another entry has followed. */
bool og_take_back_entry(og_track *track);
/* For og_write_entry. False once the recording has ended. */
bool og_prepare_entry(og_track *track, uint64_t time);

/* For a thread that acts for itself, and not for a team that another has started. */
static inline og_track *og_this_track(void)
{
    if (og_own_track)
        return og_own_track;
    return og_open_track(false);
}

static inline og_track *og_worker_track(void)
{
    if (og_own_track)
        return og_own_track;
    return og_open_track(true);
}

/* The kind says how many of the fields count. There must be room. */
static OG_INLINE void og_put_entry(og_track *track, og_entry_kind kind, uint64_t time,
                                   const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    uint8_t *start = track->at;
    uint8_t *at = og_put_varint(start + 1, OG_MAX(time, track->time) - track->time);
    for (unsigned i = 0; i < og_entry_field_counts[kind]; i++)
        at = og_put_varint(at, fields[i]);
    __atomic_store_n(start, kind, __ATOMIC_RELEASE);
    track->at = at;
    track->archive_credit -= og_archive_bytes_of_entry(kind);
    track->time = OG_MAX(time, track->time);
}

static OG_INLINE bool og_has_room(const og_track *track)
{
    return track->at < track->limit && track->archive_credit > 0;
}

/* A sample after each long gap tells whether the thread was preempted at work or in a wait. */
static OG_INLINE bool og_is_sample_due(const og_track *track, uint64_t time)
{
    const uint64_t long_gap_ns = 2000000;
    return time >= track->next_sample || (time >= track->time + long_gap_ns && track->time);
}

static OG_INLINE bool og_may_write(og_track *track, uint64_t time)
{
    return (og_has_room(track) && !og_is_sample_due(track, time)) || og_prepare_entry(track, time);
}

static OG_INLINE void og_write_fields(og_track *track, og_entry_kind kind, uint64_t time,
                                      const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    if (og_may_write(track, time))
        og_put_entry(track, kind, time, fields);
}

static OG_INLINE void og_write_entry(og_track *track, og_entry_kind kind, uint64_t time,
                                     uint64_t first, uint64_t second, uint64_t third)
{
    og_write_fields(track, kind, time, (const uint64_t[OG_MAX_ENTRY_FIELDS]){first, second, third});
}
