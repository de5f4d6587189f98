#include "graph/stops/locks.h"

static uint64_t key_of(uint32_t process, uint64_t id)
{
    return id & OG_SHARED_OBJECT ? id : og_hash(process, id);
}

uint32_t og_want_lock(og_lock_holders *self, uint32_t process, uint64_t id)
{
    return og_id_map_number(&self->numbers, key_of(process, id));
}

static void list_events(og_lock_holders *self, const og_model *model, uint32_t task)
{
    og_action_reader in = og_actions_of(model, task);
    for (og_action mark; og_next_action(&in, &mark);) {
        if (mark.kind != OG_ACTION_MARK || mark.detail > OG_MARK_RELEASE)
            continue;
        const uint32_t lock = og_id_map_get(
            &self->numbers, key_of(model->threads.items[mark.thread].process, mark.other));
        const og_lock_event event = {lock,        mark.time, task,
                                     mark.thread, mark.site, mark.detail == OG_MARK_RELEASE};
        if (lock == OG_NONE)
            continue;
        self->last_times[lock] = OG_MAX(self->last_times[lock], mark.time);
        /* Most releases undo the event just before, which keeps the list short. */
        const og_lock_event *last = self->holds.count ? &OG_LAST(self->holds) : NULL;
        if (event.is_release && last && !last->is_release && last->lock == lock &&
            last->task == task)
            self->holds.count--;
        else
            OG_PUSH(self->holds, event);
    }
}

OG_COMPARATOR(compare_events, og_lock_event, OG_ASCENDING(lock), OG_ASCENDING(time),
              OG_ASCENDING(task), OG_ASCENDING(is_release))

/* A release ends its thread's last hold or, if another thread has taken the lock, the first. A
 * reader's acquisition may lack an event, but then taking away another's only frees a wait. */
static size_t release(og_lock_event *holds, size_t count, const og_lock_event *event)
{
    size_t ended = 0;
    for (size_t i = 0; i < count; i++)
        if (holds[i].thread == event->thread)
            ended = i;
    memmove(holds + ended, holds + ended + 1, (count - ended - 1) * sizeof *holds);
    return count - 1;
}

void og_find_holders(og_lock_holders *self, const og_model *model)
{
    self->last_times = og_alloc(self->numbers.count, sizeof *self->last_times);
    for (uint32_t task = 0; self->numbers.count && task < model->tasks.count; task++)
        list_events(self, model, task);
    OG_SORT(self->holds, compare_events);
    og_lock_event *all = self->holds.items;
    size_t first = 0; /* of the present lock's holds */
    size_t kept = 0;
    for (size_t i = 0; i < self->holds.count; i++) {
        const og_lock_event event = all[i];
        if (kept && all[kept - 1].lock != event.lock)
            first = kept;
        if (!event.is_release)
            all[kept++] = event;
        else if (kept > first)
            kept = first + release(all + first, kept - first, &event);
    }
    self->holds.count = kept;
}

og_range og_holds_of_lock(const og_lock_holders *self, uint32_t lock)
{
    const og_lock_event *all = self->holds.items;
    return (og_range){(uint32_t)OG_BINARY_SEARCH(i, 0, self->holds.count, all[i].lock < lock),
                      (uint32_t)OG_BINARY_SEARCH(i, 0, self->holds.count, all[i].lock <= lock)};
}

void og_lock_holders_free(og_lock_holders *self)
{
    og_id_map_free(&self->numbers);
    OG_FREE(self->holds.items, self->last_times);
}
