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

og_window og_bounds_of(const og_focus *focus, const og_model *model, uint32_t process)
{
    const og_clock *clock = &model->processes.items[process].clock;
    if (focus->to_ns && focus->to_ns < clock->start_ns)
        return (og_window){.from = 1, .process = process};
    og_window bounds = {og_time_at(clock, focus->from_ns), clock->last_time, .process = process};
    if (focus->to_ns)
        bounds.to = OG_MIN(bounds.to, og_time_at(clock, focus->to_ns));
    if (!focus->selection.has_process)
        bounds.start_ns = og_saturating_sub(clock->start_ns, focus->from_ns);
    return bounds;
}

/* The times on the axis in which any process has a window, as the windows of a process 0. */
static og_windows unite_on_axis(const og_windows *windows, const og_model *model)
{
    og_windows united = {0};
    OG_EACH (window, *windows) {
        const og_clock *clock = &model->processes.items[window->process].clock;
        og_add_window(&united, (og_window){og_axis_ns(clock, window->from),
                                           .to = og_axis_ns(clock, window->to)});
    }
    OG_GATHER(model->analysers, united);
    og_merge_windows(&united);
    return united;
}

static void add_shared_windows(og_windows *windows, const og_clock *clock, uint32_t process,
                               og_narrow_clock united)
{
    const og_window *each = window_at(united, clock->start_ns);
    if (!each)
        each = united.first;
    for (; each < united.end && each->from <= og_end_ns(clock); each++) {
        const uint64_t from_ns = OG_MAX(each->from, clock->start_ns);
        if (each->to >= from_ns)
            OG_PUSH(*windows, (og_window){og_time_at(clock, from_ns),
                                          OG_MIN(og_time_at(clock, each->to), clock->last_time), 0,
                                          process, og_narrow_time(united, from_ns)});
    }
}

void og_share_windows(og_windows *windows, const og_model *model)
{
    og_indices processes = {0};
    OG_EACH (window, *windows)
        if (!processes.count || OG_LAST(processes) != window->process)
            OG_PUSH(processes, window->process);
    if (og_sum(model->analysers, processes.count) > 1) {
        const og_windows united = unite_on_axis(windows, model);
        const og_narrow_clock all = og_narrow_clock_of(&united, 0);
        /* A process keeps its own windows too, which the way over the axis may round. */
        OG_EACH (window, *windows)
            window->start_ns = og_narrow_time(
                all, og_axis_ns(&model->processes.items[window->process].clock, window->from));
        OG_EACH (process, processes)
            add_shared_windows(windows, &model->processes.items[*process].clock, *process, all);
        og_merge_windows(windows);
        free(united.items);
    }
    free(processes.items);
}
