#include "graph/focus.h"

void og_add_window(og_windows *windows, og_window added)
{
    if (added.from > added.to)
        return;
    if (windows->count) {
        og_window *last = &OG_LAST(*windows);
        if (last->process == added.process && last->from <= added.from && added.from <= last->to) {
            last->to = OG_MAX(last->to, added.to);
            return;
        }
    }
    OG_PUSH(*windows, added);
}

OG_COMPARATOR(compare_windows, og_window, OG_ASCENDING(process), OG_ASCENDING(from))

void og_merge_windows(og_windows *windows)
{
    OG_SORT(*windows, compare_windows);
    og_windows merged = {0};
    OG_EACH (window, *windows)
        og_add_window(&merged, *window);
    for (size_t i = 1; i < merged.count; i++) {
        const og_window *last = &merged.items[i - 1];
        if (last->process == merged.items[i].process)
            merged.items[i].before = last->before + last->to - last->from;
    }
    free(windows->items);
    *windows = merged;
}

/* The first window that begins after the given time of the given process. */
static const og_window *find_later(og_narrow_clock all, uint32_t process, uint64_t time)
{
    const og_window wanted = {.from = time, .process = process};
    return all.first + OG_BINARY_SEARCH(i, 0, all.end - all.first,
                                        compare_windows(&all.first[i], &wanted) <= 0);
}

og_narrow_clock og_narrow_clock_of(const og_windows *windows, uint32_t process)
{
    if (!windows->count)
        return (og_narrow_clock){0};
    const og_narrow_clock all = {windows->items, windows->items + windows->count};
    og_narrow_clock own = {all.first, find_later(all, process, UINT64_MAX)};
    if (process)
        own.first = find_later(all, process - 1, UINT64_MAX);
    return own;
}

/* The last window that has begun by `time`, or NULL. */
static const og_window *window_at(og_narrow_clock clock, uint64_t time)
{
    if (clock.first == clock.end || time < clock.first->from)
        return NULL;
    return find_later(clock, clock.first->process, time) - 1;
}

uint64_t og_narrow_time(og_narrow_clock clock, uint64_t time)
{
    const og_window *window = window_at(clock, time);
    return window ? window->before + OG_MIN(time, window->to) - window->from : 0;
}

bool og_is_in_window(og_narrow_clock clock, uint64_t time)
{
    const og_window *window = window_at(clock, time);
    return window && time <= window->to;
}
