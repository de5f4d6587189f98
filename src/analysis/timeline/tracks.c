#include "analysis/timeline/tracks.h"

og_tracks og_tracks_new(size_t threads)
{
    return (og_tracks){og_alloc(threads, sizeof(og_track)), threads};
}

OG_COMPARATOR(compare_slices, og_track_slice, OG_ASCENDING(start_ns), OG_DESCENDING(end_ns),
              OG_ASCENDING(task))

void og_tracks_sort(og_tracks *tracks)
{
    for (size_t thread = 0; thread < tracks->count; thread++)
        OG_SORT(tracks->by_thread[thread], compare_slices);
}

void og_tracks_free(og_tracks *tracks)
{
    for (size_t thread = 0; thread < tracks->count; thread++)
        free(tracks->by_thread[thread].items);
    free(tracks->by_thread);
}

og_track_slice *og_slice_around(const og_tracks *tracks, og_instant instant)
{
    const og_track *track = &tracks->by_thread[instant.thread];
    const size_t begun =
        OG_BINARY_SEARCH(i, 0, track->count, track->items[i].start_ns <= instant.ns);
    if (!begun || track->items[begun - 1].end_ns <= instant.ns)
        return NULL;
    return &track->items[begun - 1];
}

/* A wait may begin long before the event that it waits for, but the task's next slice cannot. */
static bool aim_past_wait(const og_tracks *tracks, og_arrow *arrow, const og_track_slice *wait)
{
    const og_instant after = {arrow->to.ns + 1, arrow->to.thread};
    const og_track_slice *next = og_slice_around(tracks, after);
    if (!next || next->start_ns != after.ns || (wait && next->task != wait->task))
        return false;
    arrow->to = after;
    return true;
}

bool og_aim_arrow(og_tracks *tracks, og_arrow *arrow)
{
    const og_track_slice *source = og_slice_around(tracks, arrow->from);
    if (!source || arrow->to.ns + arrow->ends_wait < arrow->from.ns)
        return false;
    if (source->is_split && arrow->from.ns == source->end_ns - 1)
        arrow->from.ns--;
    og_track_slice *target = og_slice_around(tracks, arrow->to);
    if (arrow->ends_wait && aim_past_wait(tracks, arrow, target))
        return true;
    if (!target || arrow->to.ns < arrow->from.ns)
        return false;
    if (target->start_ns < source->start_ns) {
        target->is_split = true;
        arrow->to.ns = target->end_ns - 1;
    }
    return true;
}
