#include "record/core/own_memory.h"
#include "record/core/thread_state.h"

#include <errno.h>

enum {
    FIRST_ENTRY_COUNT = 64,
    NUMBERS_AT_ONCE = 4096,
    /* They begin anew at this one, which leaves as many again for one taskloop. */
    NUMBER_COUNT = OG_UNRECORDED_TASK / 2,
    STACK_PERIOD_NS = 1000000
};

#define KIND(name) ((uint64_t)1 << OG_ENTRY_##name)
#define LOOPS (KIND(LOOP_BEGIN) | KIND(SCHEDULED_LOOP))
/* These may lie above the entry that a wait's end withdraws. */
#define LEFTOVERS (LOOPS | KIND(LOOP_END) | KIND(SKIPPED_BARRIERS))
#define ANY_KIND UINT64_MAX

_Static_assert(OG_ENTRY_KIND_COUNT <= 64, "a set of kinds has a bit for each");

static void change_period(og_thread_state *thread, og_period next)
{
    og_pause *self = &thread->pause;
    const og_period last = self->period;
    self->count = 0;
    self->has_completed = false;
    thread->tentative = NULL;
    if (!last.is_pause && next.is_pause && og_period_at(last.start).start == last.start)
        og_sample_window_end(thread, next.start);
    self->period = next;
    if (!next.is_pause)
        og_sample_window_start(thread, next.start);
}

static OG_INLINE bool pass_into_period(og_thread_state *thread, uint64_t time)
{
    const og_period *last = &thread->pause.period;
    const og_period now = og_period_at(OG_MAX(OG_MAX(time, thread->time), last->start));
    if (now.start != last->start || now.is_pause != last->is_pause)
        change_period(thread, now);
    return now.is_pause;
}

bool og_pass_into_period(og_thread_state *thread, uint64_t time)
{
    og_begin_busy();
    const bool is_pause = pass_into_period(thread, time);
    og_end_busy();
    return is_pause;
}

static bool put(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields)
{
    if (!og_has_room(thread) && !og_make_room(thread, og_now()))
        return false;
    og_put_entry(thread, kind, thread->pause.period.start, fields);
    return true;
}

/* No earlier entry can be withdrawn after this one. */
static void keep(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields)
{
    put(thread, kind, fields);
    thread->pause.count = 0;
}

static __attribute__((noinline)) bool grow(og_pause *self)
{
    const size_t max = 2 * self->max + FIRST_ENTRY_COUNT;
    og_open_entry *larger = og_own_alloc(max * sizeof *larger);
    if (!larger) {
        og_stop_recording(OG_WRITING_FAILED, ENOMEM);
        return false;
    }
    for (size_t i = 0; i < self->count; i++)
        larger[i] = self->entries[i];
    og_own_free(self->entries, self->max * sizeof *larger);
    self->entries = larger;
    self->max = max;
    return true;
}

static void begin(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields)
{
    og_pause *self = &thread->pause;
    if ((!og_has_room(thread) && !og_make_room(thread, og_now())) ||
        (self->count == self->max && !grow(self)))
        return;
    self->entries[self->count++] =
        (og_open_entry){thread->at,
                        thread->time,
                        thread->current,
                        thread->archive_credit,
                        kind == OG_ENTRY_SKIPPED_BARRIERS ? fields[0] : 0,
                        thread->generation,
                        kind};
    og_put_entry(thread, kind, self->period.start, fields);
}

/* Withdraws all but `count` entries. Returns the barriers that they stand for. The file is valid at
 * any moment, since entries go from the last backwards, and each one's kind goes first. */
static uint64_t withdraw_down_to(og_thread_state *thread, size_t count)
{
    uint64_t barriers = 0;
    while (thread->pause.count > count) {
        const og_open_entry *last = &thread->pause.entries[--thread->pause.count];
        __atomic_store_n(last->at, OG_ENTRY_NONE, __ATOMIC_RELEASE);
        memset(last->at, 0, (size_t)(thread->at - last->at));
        thread->at = last->at;
        thread->time = last->time;
        thread->archive_credit = OG_MAX(thread->archive_credit, last->archive_credit);
        thread->generation = last->generation;
        barriers += last->barriers;
    }
    return barriers;
}

static OG_INLINE bool is_among(const og_open_entry *entry, uint64_t kinds)
{
    return kinds >> entry->kind & 1;
}

static uint64_t withdraw_all_of(og_thread_state *thread, uint64_t kinds)
{
    size_t count = thread->pause.count;
    while (count && is_among(&thread->pause.entries[count - 1], kinds))
        count--;
    return withdraw_down_to(thread, count);
}

/* Withdraws the last entry of one of the `beginnings`, if only `inner` ones follow it. Otherwise
 * the beginning lies in a window, so the end is kept too. Returns the barriers that are withdrawn.
 */
static uint64_t end(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields,
                    uint64_t beginnings, uint64_t inner)
{
    const og_open_entry *entries = thread->pause.entries;
    for (size_t i = thread->pause.count; i-- > 0;) {
        if (is_among(&entries[i], beginnings))
            return withdraw_down_to(thread, i);
        if (!is_among(&entries[i], inner))
            break;
    }
    keep(thread, kind, fields);
    return 0;
}

/* The threads of a team must be known to have passed equally many barriers. */
static void end_wait(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields)
{
    uint64_t barriers = end(thread, kind, fields, KIND(ENTER) | KIND(LOCK_WAIT) | KIND(WAIT),
                            LEFTOVERS | KIND(AWAIT));
    withdraw_all_of(thread, KIND(AWAIT)); /* these precede their call */
    if (!barriers)
        return;
    barriers += withdraw_all_of(thread, LEFTOVERS);
    begin(thread, OG_ENTRY_SKIPPED_BARRIERS, (const uint64_t[OG_MAX_ENTRY_FIELDS]){barriers});
}

static void switch_task(og_thread_state *thread, const uint64_t *fields)
{
    og_pause *self = &thread->pause;
    const uint64_t next = fields[1] ? fields[0] << 32 | fields[1] : thread->implicit_task.id;
    const og_open_entry *last = self->count ? &self->entries[self->count - 1] : NULL;
    if (last && last->kind == OG_ENTRY_SWITCH && last->task == next)
        withdraw_down_to(thread, self->count - 1);
    else if (self->has_completed)
        keep(thread, OG_ENTRY_SWITCH, fields);
    else
        begin(thread, OG_ENTRY_SWITCH, fields);
    self->has_completed = false;
}

static void take(og_thread_state *thread, og_entry_kind kind, const uint64_t *fields)
{
    og_pause *self = &thread->pause;
    switch (kind) {
    case OG_ENTRY_WORKER_BEGIN:
        withdraw_down_to(thread, 0);
        begin(thread, kind, fields);
        break;
    case OG_ENTRY_LOOP_BEGIN:
    case OG_ENTRY_SCHEDULED_LOOP:
        withdraw_all_of(thread, LOOPS);
        begin(thread, kind, fields);
        break;
    case OG_ENTRY_FORK:
    case OG_ENTRY_MASTER_BEGIN:
    case OG_ENTRY_ENTER:
    case OG_ENTRY_LOCK_WAIT:
    case OG_ENTRY_WAIT:
    case OG_ENTRY_AWAIT:
    case OG_ENTRY_PTHREAD_BEGIN:
    case OG_ENTRY_EARLIER_PTHREAD:
        begin(thread, kind, fields);
        break;
    case OG_ENTRY_LEAVE:
    case OG_ENTRY_ACQUIRE:
    case OG_ENTRY_REAP:
        end_wait(thread, kind, fields);
        break;
    case OG_ENTRY_LOOP_END:
        if (self->count)
            withdraw_all_of(thread, LOOPS);
        else
            begin(thread, kind, fields);
        break;
    case OG_ENTRY_MEMBER_END:
        end(thread, kind, fields, KIND(MASTER_BEGIN) | KIND(WORKER_BEGIN), ANY_KIND);
        break;
    case OG_ENTRY_JOIN:
        end(thread, kind, fields, KIND(FORK), 0);
        break;
    case OG_ENTRY_THREAD_END:
        end(thread, kind, fields, KIND(PTHREAD_BEGIN) | KIND(EARLIER_PTHREAD), ANY_KIND);
        break;
    case OG_ENTRY_SWITCH:
        switch_task(thread, fields);
        break;
    case OG_ENTRY_COMPLETE:
        self->has_completed = !self->count && thread->current == (fields[0] << 32 | fields[1]);
        if (self->has_completed)
            keep(thread, kind, fields);
        break;
    case OG_ENTRY_CLAUSE:
        og_note_skipped_clause();
        break;
    case OG_ENTRY_SMALL_TEAM: /* it goes with the entry before */
        if (self->count)
            put(thread, kind, fields);
        break;
    case OG_ENTRY_THREAD_BEGIN:
    case OG_ENTRY_UNCONTENDED:
    case OG_ENTRY_RECORDING:
        keep(thread, kind, fields);
        break;
    default:
        /* The layer of MPI writes only those operations that a window needs. */
        if (og_is_entry_of_mpi(kind))
            keep(thread, kind, fields);
    }
}

/* Workers may run before their master gets a core. If the window of the fork has closed by then,
 * the master still begins in it, since a team without a master would be left out. */
static OG_INLINE bool is_late_master(const og_thread_state *thread, og_entry_kind kind,
                                     uint64_t time)
{
    return kind == OG_ENTRY_MASTER_BEGIN && !thread->pause.period.is_pause &&
           og_period_at(OG_MAX(time, thread->time)).is_pause;
}

bool og_write_if_paused(og_thread_state *thread, og_entry_kind kind, uint64_t time,
                        const uint64_t fields[OG_MAX_ENTRY_FIELDS])
{
    if (is_late_master(thread, kind, time)) {
        if (!thread->is_closed)
            put(thread, kind, fields);
        return true;
    }
    if (!pass_into_period(thread, time))
        return false;
    if (!thread->is_closed)
        take(thread, kind, fields);
    return true;
}

void og_count_paused_barrier(og_thread_state *thread)
{
    if (thread->pause.count)
        thread->pause.entries[thread->pause.count - 1].barriers = 1;
}

uint64_t og_name_unrecorded_tasks(og_thread_state *thread, uint32_t site, uint64_t count)
{
    static atomic_uint_fast64_t numbers;
    og_pause *self = &thread->pause;
    if (self->unrecorded_end - self->next_unrecorded < count) {
        const uint64_t taken = OG_MIN(count + NUMBERS_AT_ONCE, (uint64_t)NUMBER_COUNT);
        self->next_unrecorded = (uint32_t)(atomic_fetch_add(&numbers, taken) % NUMBER_COUNT);
        self->unrecorded_end = self->next_unrecorded + (uint32_t)taken;
    }
    const uint32_t first = self->next_unrecorded;
    self->next_unrecorded += (uint32_t)OG_MIN(count, (uint64_t)(self->unrecorded_end - first));
    return (site + 1 < OG_MAX_THREADS ? site + 1ULL : 0) << 32 | OG_UNRECORDED_TASK | first;
}

/* A region or a thread may last for the whole run, and then should have its callers. */
bool og_may_read_stack(og_thread_state *thread, og_site_kind kind)
{
    if (kind == OG_SITE_THREAD_CREATE)
        return true;
    if (kind != OG_SITE_PARALLEL)
        return false;
    const uint64_t now = og_read_clock(CLOCK_MONOTONIC_COARSE);
    if (now >= thread->pause.stack_time + STACK_PERIOD_NS) {
        thread->pause.stack_time = now;
        return true;
    }
    return false;
}
