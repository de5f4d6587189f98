/* MPI may take a lock at any call of its epoch, up to the unlock. Such a call has waited for the
 * lock if another rank gave up a lock that excludes it meanwhile. */
#include "model/mpi/waits/windows.h"

enum {
    MAX_LOOK_BACK = 1024 /* releases, for each call */
};

typedef struct {
    uint64_t ns; /* on the axis */
    const og_timed_access *access;
} release;

/* Of one window. */
typedef struct {
    og_needs *needs;
    const og_model *model;
    og_id_map processes;            /* by rank */
    OG_ARRAY(release) starts, ends; /* of the calls that unlock */
} window_state;

OG_COMPARATOR(compare_accesses, og_timed_access, OG_ASCENDING(what.window),
              OG_ASCENDING(call.process), OG_ASCENDING(what.rank), OG_ASCENDING(start),
              OG_ASCENDING(call.point))

OG_COMPARATOR(compare_releases, release, OG_ASCENDING(ns), compare_accesses(b->access, a->access))

static uint64_t axis_ns(const window_state *self, const og_timed_access *access, uint64_t time)
{
    return og_axis_ns(&self->model->processes.items[access->call.process].clock, time);
}

static bool excludes(const og_timed_access *a, const og_timed_access *b)
{
    return a->call.process != b->call.process && (a->what.is_exclusive || b->what.is_exclusive) &&
           (a->what.rank == b->what.rank || a->what.rank == OG_NONE || b->what.rank == OG_NONE);
}

/* Two calls that unlock may overlap, and then the one that ends first has had the lock. */
static void need_holder(const window_state *self, const og_timed_access *waiter)
{
    const bool unlocks = waiter->what.action == OG_UNLOCKS;
    const release *all = unlocks ? self->ends.items : self->starts.items;
    const uint64_t start = axis_ns(self, waiter, waiter->start);
    const uint64_t end = axis_ns(self, waiter, waiter->end);
    const size_t count = OG_BINARY_SEARCH(at, 0, self->ends.count, all[at].ns <= end);
    for (size_t i = count; i > 0 && i + MAX_LOOK_BACK > count && all[i - 1].ns > start; i--) {
        const og_timed_access *holder = all[i - 1].access;
        if (!excludes(waiter, holder))
            continue;
        og_add_call_need(self->needs, self->model, waiter->call.process,
                         &(og_call_need){unlocks ? holder->end : holder->start,
                                         .call = waiter->call.point, .partner = holder->call,
                                         .flags = OG_FOR_LOCK});
        return;
    }
}

/* The trace does not say which targets a call for all of them needs. */
static void need_target(const window_state *self, const og_timed_access *waiter)
{
    const uint32_t target = og_id_map_get(&self->processes, waiter->what.rank);
    if (target == OG_NONE) {
        og_add_unknown_need(self->needs, self->model, waiter->call.process, waiter->call.point);
        return;
    }
    og_add_call_need(self->needs, self->model, waiter->call.process,
                     &(og_call_need){self->model->processes.items[target].clock.first_time,
                                     UINT64_MAX, .call = waiter->call.point,
                                     .partner = {target, 0, OG_NONE},
                                     .flags = OG_FOR_TARGETS_PROGRESS});
}

/* Only the call that locks says whether the epoch is exclusive. */
static void add_needs_of_window(window_state *self, og_timed_access *first,
                                const og_timed_access *end)
{
    self->starts.count = self->ends.count = 0;
    for (og_timed_access *each = first; each < end; each++) {
        if (each->what.action == OG_JOINS_WINDOW) {
            if (each->what.rank != OG_NONE)
                og_id_map_intern(&self->processes, each->what.rank, each->call.process);
            continue;
        }
        if (each->what.action != OG_LOCKS && each > first && each[-1].what.action != OG_UNLOCKS &&
            each[-1].call.process == each->call.process && each[-1].what.rank == each->what.rank)
            each->what.is_exclusive = each[-1].what.is_exclusive;
        if (each->what.action == OG_UNLOCKS) {
            OG_PUSH(self->starts, (release){axis_ns(self, each, each->start), each});
            OG_PUSH(self->ends, (release){axis_ns(self, each, each->end), each});
        }
    }
    OG_SORT(self->starts, compare_releases);
    OG_SORT(self->ends, compare_releases);
    for (const og_timed_access *each = first; each < end; each++) {
        if (each->what.action == OG_JOINS_WINDOW)
            continue;
        need_holder(self, each);
        need_target(self, each);
    }
    og_id_map_free(&self->processes);
}

void og_add_needs_of_accesses(og_needs *needs, const og_model *model, og_timed_accesses *accesses)
{
    OG_SEND_TO(model->analysers, *accesses, access, access->what.window % model->analysers->count);
    OG_SORT(*accesses, compare_accesses);
    window_state self = {needs, .model = model};
    og_timed_access *all = accesses->items;
    for (size_t first = 0, end = 0; first < accesses->count; first = end) {
        while (end < accesses->count && all[end].what.window == all[first].what.window)
            end++;
        add_needs_of_window(&self, all + first, all + end);
    }
    OG_FREE(self.starts.items, self.ends.items, all);
    *accesses = (og_timed_accesses){0};
}
