/* The slices that each thread shows, and where an arrow between two of them must lie. Perfetto ties
 * an arrow to the slices around its ends, and points it away from the one that began first. */
#pragma once

#include "analysis/timeline/departures.h"

typedef struct {
    uint64_t start_ns, end_ns;
    uint32_t task;
    bool is_split; /* its last nanosecond is a slice of its own, for an arrow to end in */
} og_track_slice;

typedef OG_ARRAY(og_track_slice) og_track;

typedef struct {
    og_track *by_thread;
    size_t count;
} og_tracks;

typedef struct {
    og_instant from, to;
    bool ends_wait; /* then `to` is the wait's last nanosecond */
} og_arrow;

/* The caller pushes the slices, and then sorts them. */
og_tracks og_tracks_new(size_t threads);
void og_tracks_sort(og_tracks *tracks);
void og_tracks_free(og_tracks *tracks);

/* The slice around an instant, or NULL. */
og_track_slice *og_slice_around(const og_tracks *tracks, og_instant instant);
/* Moves an arrow so that it ends in a slice that begins no earlier than the one it leaves. False if
 * it leads back in time, or has an end in no slice. It may split a slice, which other arrows then
 * avoid, so aim all arrows once before any is used. */
bool og_aim_arrow(og_tracks *tracks, og_arrow *arrow);
