#include "model/axis/delays.h"

#include <string.h>

/* Whether `middle` lies below the line between the other two. */
static OG_INLINE bool is_below(const og_delay *left, const og_delay *middle, const og_delay *right)
{
    return (__int128_t)(int64_t)(middle->received - left->received) *
               (int64_t)(right->sent - left->sent) <
           (__int128_t)(int64_t)(right->received - left->received) *
               (int64_t)(middle->sent - left->sent);
}

/* Replaces the points from `first` up to `end` by the added one. */
static OG_INLINE void splice(og_hull *hull, size_t first, size_t end, og_delay added)
{
    const size_t later = hull->points.count - end;
    hull->points.count = first + 1 + later;
    /* Where all ranks send to all, most hulls never have a second point. */
    if (hull->points.count > hull->points.capacity) {
        hull->points.capacity = 2 * hull->points.capacity + 1;
        hull->points.items = og_resize(hull->points.items, hull->points.capacity, sizeof added);
    }
    if (later)
        memmove(hull->points.items + first + 1, hull->points.items + end, later * sizeof added);
    hull->points.items[first] = added;
}

static OG_INLINE void add_to_hull(og_hull *hull, og_delay added)
{
    const og_delay *points = hull->points.items;
    const size_t count = hull->points.count;
    size_t first = count;
    while (first && points[first - 1].sent >= added.sent)
        first--;
    size_t end = first;
    if (end < count && points[end].sent == added.sent) {
        const og_delay *rival = &points[end++];
        if (rival->received < added.received ||
            (rival->received == added.received && rival->waited >= added.waited))
            return;
    } else if (first && end < count && !is_below(&points[first - 1], &added, &points[end])) {
        return;
    }
    while (first > 1 && !is_below(&points[first - 2], &points[first - 1], &added))
        first--;
    while (end + 1 < count && !is_below(&added, &points[end], &points[end + 1]))
        end++;
    splice(hull, first, end, added);
}

uint32_t og_number_hull(og_delays *delays, uint64_t key, og_route route)
{
    const uint32_t number = og_id_map_number(&delays->numbers, 2 * key + route.is_doubtful);
    if (number >= delays->hulls.count)
        OG_PUSH(delays->hulls, (og_hull){.route = route});
    return number;
}

void og_add_delay(og_delays *delays, uint32_t hull, og_delay delay)
{
    if (hull != OG_NONE)
        add_to_hull(&delays->hulls.items[hull], delay);
}

void og_delays_free(og_delays *delays)
{
    OG_EACH (hull, delays->hulls)
        free(hull->points.items);
    free(delays->hulls.items);
    og_id_map_free(&delays->numbers);
    *delays = (og_delays){0};
}
