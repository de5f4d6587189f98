/* Condition variables, futexes, semaphores and pthread barriers. No trace says which signal ends
 * which wait, so they are paired by their times. A signal's time is from before it takes effect,
 * and a wait's end from after, so every link leads forwards in time. */
#include "model/threads/sync.h"

enum {
    MAX_SIGNALS_TRIED = 64 /* for a wait on an unnamed object */
};

typedef struct {
    OG_ARRAY(og_sync) all;
    size_t open_wait; /* of the present thread, plus one */
} sync_state;

static const og_sync_kind families[] = {
    [OG_CONDITION_WAIT] = OG_CONDITION_WAIT,   [OG_CONDITION_SIGNAL] = OG_CONDITION_WAIT,
    [OG_BARRIER_WAIT] = OG_BARRIER_WAIT,       [OG_SEMAPHORE_WAIT] = OG_SEMAPHORE_WAIT,
    [OG_SEMAPHORE_POST] = OG_SEMAPHORE_WAIT,   [OG_SEMAPHORE_VALUE] = OG_SEMAPHORE_WAIT,
    [OG_SEMAPHORE_HOLDER] = OG_SEMAPHORE_WAIT,
};

static void begin_sync(sync_state *self, og_collector *collector, uint32_t task,
                       const og_record *record)
{
    og_model *model = collector->model;
    const og_sync_kind kind = record->detail;
    const uint64_t owner = record->other & OG_SHARED_OBJECT ? 0 : model->processes.count;
    og_sync added = {og_hash(og_hash(owner, families[kind]), record->other),
                     record->time,
                     record->time,
                     0,
                     task,
                     collector->thread,
                     0,
                     kind,
                     kind <= OG_SEMAPHORE_WAIT,
                     !record->other,
                     .is_open = kind <= OG_SEMAPHORE_WAIT};
    if (record->other & OG_SHARED_OBJECT)
        added.key |= OG_SHARED_OBJECT;
    else
        added.key &= ~OG_SHARED_OBJECT;
    if (kind <= OG_SEMAPHORE_WAIT) {
        added.point = og_add_call(model);
        self->open_wait = self->all.count + 1;
        const og_wait_kind wait =
            kind == OG_BARRIER_WAIT ? OG_WAIT_THREAD_BARRIER : OG_WAIT_CONDITION;
        og_add_action(collector, &model->tasks.items[task], OG_ACTION_WAIT_BEGIN,
                      &(og_record){record->time, .site = record->site, .detail = wait},
                      added.point);
    } else if (kind <= OG_SEMAPHORE_POST) {
        added.point = og_mark_point(collector, task, record);
    }
    OG_PUSH(self->all, added);
}

static void end_wait(sync_state *self, og_collector *collector, uint32_t task,
                     const og_record *record)
{
    og_model_task *waiter = &collector->model->tasks.items[task];
    og_sync *wait = &self->all.items[self->open_wait - 1];
    wait->is_open = false;
    wait->has_failed = record->detail == OG_IS_CANCELLED;
    if (!wait->has_failed)
        wait->end = record->time;
    /* This mark becomes an acquisition if the semaphore is a lock. */
    if (!wait->has_failed && wait->kind == OG_SEMAPHORE_WAIT)
        og_add_action(collector, waiter, OG_ACTION_MARK,
                      &(og_record){record->time, .site = OG_NONE, .detail = OG_MARK_POINT},
                      wait->point);
    og_add_action(collector, waiter, OG_ACTION_WAIT_END,
                  &(og_record){record->time, .site = OG_NONE}, wait->point);
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    sync_state *self = state;
    const uint32_t task = og_task_named(collector, record->task);
    if (record->kind == OG_SYNC_BEGIN)
        begin_sync(self, collector, task, record);
    else if (record->kind == OG_SYNC_COUNT)
        OG_LAST(self->all).count = record->other;
    else if (task != OG_NONE)
        end_wait(self, collector, task, record);
}

static void add_link(og_model *model, og_link link, const og_sync *from, const og_sync *to)
{
    OG_PUSH(model->links, link);
    model->has_call_links = true;
    og_connect_processes(model, model->threads.items[from->thread].process,
                         model->threads.items[to->thread].process);
}

void og_wake(og_model *model, const og_sync *signal, const og_sync *wait)
{
    if (signal->task == wait->task)
        return;
    model->point_kinds.items[signal->point] = OG_NODE_SIGNAL;
    model->point_kinds.items[wait->point + 1] = OG_NODE_WAKE;
    add_link(model, (og_link){signal->point, wait->point + 1, true, true, .kind = OG_EDGE_WAKE},
             signal, wait);
}

/* The first signal from `index` on that can still end a wait. `next` is a union-find. */
static uint32_t find_unspent(uint32_t *next, uint32_t index)
{
    while (next[index] != index)
        index = next[index] = next[next[index]];
    return index;
}

/* A wait is ended by the first signal within it that has not ended others. If the condition is
 * unnamed, earlier signals are more likely those of other conditions, so the last one counts. */
static void pair_condition(og_model *model, og_syncs all)
{
    OG_ARRAY(og_sync *) signals = {0};
    og_indices next = {0};
    OG_PUSH(next, 0);
    for (og_sync *each = all.first; each < all.end; each++) {
        if (each->kind == OG_CONDITION_SIGNAL) {
            OG_PUSH(signals, each);
            OG_PUSH(next, (uint32_t)signals.count);
            continue;
        }
        const uint32_t count = (uint32_t)signals.count;
        uint32_t found = find_unspent(
            next.items, OG_BINARY_SEARCH(i, 0, count, signals.items[i]->begin < each->begin));
        if (found >= count)
            continue;
        for (uint32_t i = count - 1; each->is_unnamed && i > found && count - i < MAX_SIGNALS_TRIED;
             i--)
            if (next.items[i] == i)
                found = i;
        og_sync *signal = signals.items[found];
        og_wake(model, signal, each);
        signal->is_spent = signal->count && !--signal->count;
        next.items[found] += signal->is_spent;
    }
    OG_FREE(signals.items, next.items);
}

static void meet(og_model *model, og_syncs group)
{
    const uint32_t point = og_add_point(model);
    OG_PUSH(model->join_points, (og_join_point){point, group.first->point});
    for (const og_sync *each = group.first; each < group.end; each++) {
        model->point_kinds.items[each->point + 1] = OG_NODE_THREAD_BARRIER;
        add_link(model, (og_link){each->point, point, true, true, .kind = OG_EDGE_MEET}, each,
                 group.first);
        add_link(model, (og_link){point, each->point + 1, true, true, .kind = OG_EDGE_WAKE}, each,
                 group.first);
    }
}

/* Threads meet if they are at the barrier together, up to its number of threads. */
static void pair_barrier(og_model *model, og_syncs all)
{
    for (og_syncs group = {all.first, all.first}; group.end < all.end; group.first = group.end) {
        uint64_t first_end = UINT64_MAX;
        const uint64_t max = group.first->count ? group.first->count : UINT64_MAX;
        do {
            first_end = OG_MIN(first_end, group.end->end);
            group.end++;
        } while (group.end < all.end && (uint64_t)(group.end - group.first) < max &&
                 group.end->begin <= first_end);
        if (group.end - group.first > 1)
            meet(model, group);
    }
}

static uint64_t time_of(const og_sync *sync)
{
    return sync->kind == OG_BARRIER_WAIT ? sync->begin : sync->end;
}

/* At one time, a value comes first and a wait last. */
static int rank_of(const og_sync *sync)
{
    return sync->kind == OG_SEMAPHORE_VALUE ? -OG_SEMAPHORE_HOLDER - 1 : -sync->kind;
}

OG_COMPARATOR(compare_syncs, og_sync, OG_ASCENDING(key), OG_COMPARE(time_of(a), time_of(b)),
              OG_COMPARE(rank_of(a), rank_of(b)), OG_ASCENDING(point))

/* A failed wait at a semaphore still becomes a wait for a lock, if the semaphore is one. The
 * barriers and semaphores of EZTrace cannot be told apart, and make no edges. */
static bool can_be_paired(const og_sync *sync)
{
    return (!sync->has_failed || sync->kind == OG_SEMAPHORE_WAIT) &&
           (!sync->is_unnamed || families[sync->kind] == OG_CONDITION_WAIT);
}

static void complete(void *state, og_model *model)
{
    sync_state *self = state;
    size_t kept = 0;
    OG_ARRAY(og_sync) open = {0};
    OG_EACH (each, self->all) {
        if (each->is_open && !each->is_unnamed)
            OG_PUSH(open, *each);
        if (can_be_paired(each))
            self->all.items[kept++] = *each;
    }
    self->all.count = kept;
    OG_SORT(self->all, compare_syncs);
    og_semaphore_locks locks = {0};
    for (size_t first = 0, end = 0; first < kept; first = end) {
        while (end < kept && self->all.items[end].key == self->all.items[first].key)
            end++;
        const og_syncs object = {self->all.items + first, self->all.items + end};
        if (families[object.first->kind] == OG_CONDITION_WAIT)
            pair_condition(model, object);
        else if (object.first->kind == OG_BARRIER_WAIT)
            pair_barrier(model, object);
        else
            og_pair_semaphore(model, object, &locks);
    }
    og_rewrite_as_locks(model, &locks);
    OG_SORT(open, compare_syncs);
    if (open.count)
        og_note_open_syncs(model, (og_syncs){open.items, open.items + open.count},
                           (og_syncs){self->all.items, self->all.items + kept});
    free(open.items);
}

static void free_state(void *state)
{
    free(((sync_state *)state)->all.items);
}

const og_paradigm og_sync_paradigm = {
    .state_bytes = sizeof(sync_state),
    .record_kinds = OG_KIND(OG_SYNC_BEGIN) | OG_KIND(OG_SYNC_END) | OG_KIND(OG_SYNC_COUNT),
    .record = take_record,
    .complete = complete,
    .free_state = free_state,
};
