#include "journal/cutter.h"

#define IN_PAUSE SIZE_MAX

og_cutter og_open_cutter(const og_journal *journal, const og_journal_windows *all, uint32_t thread)
{
    return (og_cutter){journal, all, .thread = thread,
                       .time = all->windows.count ? all->windows.items[0].from : 0,
                       .is_exhausted = !all->windows.count};
}

void og_close_cutter(og_cutter *self)
{
    OG_FREE(self->ready.items, self->frames.items, self->suspended.items, self->held_locks.items);
    og_id_map_free(&self->created);
}

static void pass_on(og_cutter *self, const og_entry *entry)
{
    OG_PUSH(self->ready, *entry);
    OG_LAST(self->ready).time = self->time;
    OG_LAST(self->ready).is_outside = self->is_outside;
}

static void add(og_cutter *self, og_entry_kind kind, uint64_t first, uint64_t second)
{
    pass_on(self, &(og_entry){kind, .fields = {first, second}});
}

static og_site_kind kind_of(const og_cutter *self, uint64_t site)
{
    return site < self->journal->sites.count ? self->journal->sites.items[site].kind
                                             : OG_SITE_RUNTIME_WAIT;
}

static bool is_barrier(const og_cutter *self, uint64_t site)
{
    return kind_of(self, site) == OG_SITE_BARRIER ||
           kind_of(self, site) == OG_SITE_IMPLICIT_BARRIER;
}

/* NULL outside any team. */
static og_cut_frame *innermost_team(const og_cutter *self)
{
    for (size_t i = self->frames.count; i-- > 0;)
        if (self->frames.items[i].is_team)
            return &self->frames.items[i];
    return NULL;
}

/* Tasks */

static bool is_from_pause(uint64_t task)
{
    return task & OG_UNRECORDED_TASK;
}

static void learn_of_run(const og_cutter *self, uint64_t task)
{
    og_journal_windows *all = self->learner;
    if (is_from_pause(task)) {
        const uint32_t number = og_id_map_number(&all->earlier_tasks, task);
        if (number == all->first_runs.count)
            OG_PUSH(all->first_runs, (og_first_run){UINT64_MAX, 0});
        if (self->time < all->first_runs.items[number].time)
            all->first_runs.items[number] = (og_first_run){self->time, self->thread};
        return;
    }
    /* Each generation has an entry, so the files' size bounds them. */
    if (task >> 32 >= all->has_run.count || (uint32_t)task > self->journal->thread_bytes)
        return;
    og_bytes *bits = &all->has_run.items[task >> 32];
    while (bits->count <= (uint32_t)task / 8)
        OG_PUSH(*bits, 0);
    bits->items[(uint32_t)task / 8] |= 1U << task % 8;
}

static bool has_run(const og_cutter *self, uint32_t generation)
{
    const og_bytes *bits = &self->all->has_run.items[self->thread];
    return generation / 8 < bits->count && bits->items[generation / 8] >> generation % 8 & 1;
}

/* The task's name in the archive; 0 also for one from a pause that runs in no window. */
static uint64_t name_of(const og_cutter *self, uint64_t task)
{
    if (!is_from_pause(task))
        return task;
    const uint32_t number = og_id_map_get(&self->all->earlier_tasks, task);
    if (number == OG_NONE)
        return 0;
    return (uint64_t)self->all->first_runs.items[number].thread << 32 | OG_UNRECORDED_TASK | number;
}

static uint64_t task_of(const og_entry *entry)
{
    return entry->fields[1] ? entry->fields[0] << 32 | (uint32_t)entry->fields[1] : 0;
}

static size_t first_suspended(const og_cutter *self)
{
    const og_cut_frame *team = innermost_team(self);
    return team ? team->suspended : 0;
}

static bool returns_to(const og_cutter *self, uint64_t task)
{
    return !task || (self->suspended.count && OG_LAST(self->suspended) == task);
}

static void switch_to(og_cutter *self, uint64_t task)
{
    if (self->learner && task)
        learn_of_run(self, task);
    const uint64_t name = name_of(self, task);
    if (is_from_pause(name) && name >> 32 == self->thread && og_id_map_add(&self->created, task))
        add(self, OG_ENTRY_CREATE_EARLIER, task >> 32, (uint32_t)name);
    if (!task)
        self->suspended.count = OG_MIN(self->suspended.count, first_suspended(self));
    else if (returns_to(self, task))
        self->suspended.count--;
    else
        OG_PUSH(self->suspended, self->current);
    self->current = task;
    add(self, OG_ENTRY_SWITCH, name >> 32, (uint32_t)name);
}

static void complete(og_cutter *self, og_entry *entry)
{
    const uint64_t task = task_of(entry);
    if (self->learner && !is_from_pause(task))
        learn_of_run(self, task);
    const uint64_t name = name_of(self, task);
    entry->fields[0] = name >> 32;
    entry->fields[1] = (uint32_t)name;
    if (name)
        pass_on(self, entry);
}

/* A task that has not run when the process stops may be what others wait for. */
static void create(og_cutter *self, og_entry *entry)
{
    const bool may_run_later =
        self->all->ends_in_window && self->window + 1 == self->all->windows.count;
    self->skips_clauses = !has_run(self, ++self->generation) && !may_run_later;
    if (entry->kind == OG_ENTRY_CREATE_FOR && is_from_pause(entry->fields[2])) {
        entry->fields[2] = name_of(self, entry->fields[2]);
        entry->kind = entry->fields[2] ? OG_ENTRY_CREATE_FOR : OG_ENTRY_CREATE;
    }
    if (self->skips_clauses)
        add(self, OG_ENTRY_LEFT_OUT, 0, 0);
    else
        pass_on(self, entry);
}

/* Any thread may end an untied task's taskgroup. If an edge cuts one, the task has none. */
static void cross_untied_group(og_cutter *self, const og_entry *entry)
{
    const bool ends = entry->fields[1];
    if (self->learner) {
        const uint32_t number = og_id_map_number(&self->learner->untied_tasks, self->current);
        if (number == self->learner->untied_groups.count)
            OG_PUSH(self->learner->untied_groups, (og_untied_groups){.first_time = UINT64_MAX});
        og_untied_groups *groups = &self->learner->untied_groups.items[number];
        groups->open += ends ? -1 : 1;
        if (self->time < groups->first_time)
            *groups = (og_untied_groups){groups->open, self->time, ends};
    }
    const uint32_t number = og_id_map_get(&self->all->untied_tasks, self->current);
    if (number != OG_NONE && !self->all->untied_groups.items[number].open &&
        !self->all->untied_groups.items[number].starts_with_end)
        pass_on(self, entry);
}

/* Regions and teams */

static void enter(og_cutter *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    og_cut_frame *team = is_barrier(self, site) ? innermost_team(self) : NULL;
    og_cut_frame added = {self->current, .window = self->is_outside ? IN_PAUSE : self->window,
                          .site = site};
    if (team) {
        added.team = team->team;
        added.barriers = team->barriers++;
    }
    OG_PUSH(self->frames, added);
    pass_on(self, entry);
}

/* No thread can pass a barrier in a pause if another enters and leaves it within one window. */
static void pop_region(og_cutter *self)
{
    const og_cut_frame left = self->frames.items[--self->frames.count];
    if (self->learner && left.team && (self->is_outside || left.window != self->window))
        OG_PUSH(self->learner->barriers, (og_edge_barrier){left.team, left.barriers, left.site});
}

/* A call of libc that returns in a pause has got nothing from the window. */
static void leave(og_cutter *self, const og_entry *entry)
{
    const bool is_in_region = self->frames.count && !OG_LAST(self->frames).is_team;
    const bool is_of_libc =
        is_in_region && og_is_call_of_libc(kind_of(self, OG_LAST(self->frames).site));
    if (is_in_region)
        pop_region(self);
    if (self->is_outside && (is_of_libc || entry->kind != OG_ENTRY_LEAVE)) {
        add(self, OG_ENTRY_LEAVE, is_of_libc, 0);
        return;
    }
    if (entry->kind == OG_ENTRY_ACQUIRE)
        OG_PUSH(self->held_locks, entry->fields[0]);
    pass_on(self, entry);
}

/* The thread passes those of the next barriers that others of its team have. */
static void skip_barriers(og_cutter *self, uint64_t count)
{
    og_cut_frame *team = innermost_team(self);
    if (!team)
        return;
    const uint64_t end = og_saturating_add(team->barriers, count);
    const og_edge_barrier *all = self->all->barriers.items;
    const size_t known = self->learner ? 0 : self->all->barriers.count;
    for (size_t i =
             OG_BINARY_SEARCH(at, 0, known,
                              all[at].team < team->team ||
                                  (all[at].team == team->team && all[at].number < team->barriers));
         i < known && all[i].team == team->team && all[i].number < end; i++) {
        add(self, OG_ENTRY_ENTER, all[i].site, 0);
        add(self, OG_ENTRY_LEAVE, 0, 0);
    }
    team->barriers = end;
}

static void leave_regions(og_cutter *self)
{
    while (self->frames.count && !OG_LAST(self->frames).is_team) {
        if (OG_LAST(self->frames).task != self->current)
            switch_to(self, OG_LAST(self->frames).task);
        leave(self, &(og_entry){.kind = OG_ENTRY_LEAVE});
    }
    if (self->current)
        switch_to(self, 0);
}

static void end_member(og_cutter *self)
{
    leave_regions(self);
    if (!self->frames.count)
        return;
    skip_barriers(self, UINT64_MAX);
    self->current = self->frames.items[--self->frames.count].task;
    add(self, OG_ENTRY_MEMBER_END, 0, 0);
}

static bool is_known_team(const og_cutter *self, uint64_t team)
{
    return og_id_map_get(&self->all->teams, team) != OG_NONE;
}

static void begin_member(og_cutter *self, const og_entry *entry)
{
    self->generation++;
    OG_PUSH(self->frames,
            (og_cut_frame){self->current, entry->fields[0], .suspended = self->suspended.count,
                           .is_team = true, .is_master = entry->kind == OG_ENTRY_MASTER_BEGIN});
    self->current = 0;
    pass_on(self, entry);
}

/* The runtime reports late that a worker has left its team. The writer knows when that was, so the
 * worker's last team ends before the time moves on. */
static void end_last_team(og_cutter *self, uint64_t next_time)
{
    const bool was_outside = self->is_outside;
    self->is_outside = next_time >= self->all->windows.items[self->window].to;
    while (self->frames.count)
        end_member(self);
    self->is_outside = was_outside;
}

/* Locks */

static void release(og_cutter *self, const og_entry *entry)
{
    for (size_t i = self->held_locks.count; i-- > 0;) {
        if (self->held_locks.items[i] == entry->fields[0]) {
            self->held_locks.items[i] = self->held_locks.items[--self->held_locks.count];
            pass_on(self, entry);
            return;
        }
    }
}

/* Edges */

static void reach_end_of_window(og_cutter *self)
{
    self->time = self->all->windows.items[self->window].to;
    self->is_outside = true;
    while (self->held_locks.count)
        add(self, OG_ENTRY_RELEASE, self->held_locks.items[--self->held_locks.count], 0);
}

static void move_to_window(og_cutter *self, size_t window)
{
    while (self->window < window) {
        reach_end_of_window(self);
        add(self, OG_ENTRY_EDGE, false, 0);
        self->time = self->all->windows.items[++self->window].from;
        add(self, OG_ENTRY_EDGE, true, 0);
    }
}

static void unwind(og_cutter *self)
{
    move_to_window(self, self->all->windows.count - 1);
    if (self->is_unwound || self->all->ends_in_window)
        return;
    self->is_unwound = true;
    reach_end_of_window(self);
    while (innermost_team(self)) {
        const og_cut_frame team = *innermost_team(self);
        end_member(self);
        if (team.is_master)
            add(self, OG_ENTRY_JOIN, team.team, 0);
    }
    leave_regions(self);
}

static bool begins_something(const og_cutter *self, const og_entry *entry)
{
    switch (entry->kind) {
    case OG_ENTRY_SWITCH:
        return !returns_to(self, task_of(entry));
    case OG_ENTRY_THREAD_BEGIN:
    case OG_ENTRY_PTHREAD_BEGIN:
    case OG_ENTRY_EARLIER_PTHREAD:
    case OG_ENTRY_FORK:
    case OG_ENTRY_MASTER_BEGIN:
    case OG_ENTRY_WORKER_BEGIN:
    case OG_ENTRY_ENTER:
    case OG_ENTRY_LOOP_BEGIN:
    case OG_ENTRY_SCHEDULED_LOOP:
    case OG_ENTRY_LOCK_WAIT:
    case OG_ENTRY_WAIT:
        return true;
    default:
        return false;
    }
}

static void move_to_entry(og_cutter *self, const og_entry *entry)
{
    const size_t next = og_window_from(self->all, entry->time);
    if (next == self->all->windows.count) {
        unwind(self);
        return;
    }
    const bool is_outside = entry->time < self->all->windows.items[next].from;
    if (is_outside && next > self->window && !begins_something(self, entry)) {
        move_to_window(self, next - 1);
        reach_end_of_window(self);
    } else {
        move_to_window(self, next);
    }
    self->time = OG_MAX(self->time, entry->time);
    self->is_outside = is_outside;
}

/* A request from a window may be completed at any time. Only then is its channel known, and with
 * that the partners of later ones. */
static void take_operation(og_cutter *self, const og_entry *entry)
{
    if (entry->kind == OG_ENTRY_SKIPPED_OPERATIONS) {
        self->skipped_operations = entry->fields[0];
        return;
    }
    const bool completes_request =
        entry->kind == OG_ENTRY_CANCEL ||
        ((entry->kind == OG_ENTRY_RECEIVE || entry->kind == OG_ENTRY_COLLECTIVE) &&
         entry->fields[1]);
    const bool describes_next = entry->kind == OG_ENTRY_SIZES || entry->kind == OG_ENTRY_SOURCES;
    if (completes_request || describes_next || !(self->is_unwound || self->skips_team)) {
        if (self->skipped_operations)
            add(self, OG_ENTRY_SKIPPED_OPERATIONS, self->skipped_operations, 0);
        pass_on(self, entry);
    }
    self->skipped_operations = 0;
}

static void take_in_order(og_cutter *self, og_entry *entry)
{
    switch (entry->kind) {
    case OG_ENTRY_THREAD_BEGIN:
    case OG_ENTRY_PTHREAD_BEGIN:
    case OG_ENTRY_EARLIER_PTHREAD:
    case OG_ENTRY_THREAD_END:
        if (entry->kind == OG_ENTRY_THREAD_END && !innermost_team(self))
            leave_regions(self);
        self->has_begun = entry->kind != OG_ENTRY_THREAD_END;
        pass_on(self, entry);
        break;
    case OG_ENTRY_FORK:
    case OG_ENTRY_JOIN:
        if (is_known_team(self, entry->fields[0]))
            pass_on(self, entry);
        break;
    case OG_ENTRY_MASTER_BEGIN:
    case OG_ENTRY_WORKER_BEGIN:
        begin_member(self, entry);
        break;
    case OG_ENTRY_MEMBER_END:
        end_member(self);
        break;
    case OG_ENTRY_ENTER:
    case OG_ENTRY_LOCK_WAIT:
    case OG_ENTRY_WAIT:
        self->skips_clauses = false;
        enter(self, entry);
        break;
    case OG_ENTRY_LEAVE:
    case OG_ENTRY_ACQUIRE:
    case OG_ENTRY_REAP:
        leave(self, entry);
        break;
    case OG_ENTRY_RELEASE:
        release(self, entry);
        break;
    case OG_ENTRY_SKIPPED_BARRIERS:
        add(self, OG_ENTRY_LOOP_END, 0, 0);
        skip_barriers(self, entry->fields[0]);
        break;
    case OG_ENTRY_UNTIED:
        cross_untied_group(self, entry);
        break;
    case OG_ENTRY_CREATE:
    case OG_ENTRY_CREATE_FOR:
        create(self, entry);
        break;
    case OG_ENTRY_CLAUSE:
        if (!self->skips_clauses)
            pass_on(self, entry);
        break;
    case OG_ENTRY_SWITCH:
        switch_to(self, task_of(entry));
        break;
    case OG_ENTRY_COMPLETE:
        complete(self, entry);
        break;
    default:
        pass_on(self, entry);
    }
}

static bool has_generation(og_entry_kind kind)
{
    return kind == OG_ENTRY_CREATE || kind == OG_ENTRY_CREATE_FOR ||
           kind == OG_ENTRY_MASTER_BEGIN || kind == OG_ENTRY_WORKER_BEGIN;
}

/* A worker may still be in a team that has ended in the pause. */
static void take(og_cutter *self, og_entry *entry)
{
    if (entry->kind == OG_ENTRY_WORKER_BEGIN) {
        end_last_team(self, entry->time);
        self->skips_team = !is_known_team(self, entry->fields[0]);
    }
    move_to_entry(self, entry);
    if (og_is_entry_of_mpi(entry->kind)) {
        take_operation(self, entry);
    } else if (entry->kind == OG_ENTRY_UNCONTENDED || !(self->is_unwound || self->skips_team)) {
        take_in_order(self, entry);
    } else if (has_generation(entry->kind)) {
        self->generation++;
        add(self, OG_ENTRY_LEFT_OUT, 0, 0);
    }
}

static void finish(og_cutter *self)
{
    self->is_exhausted = true;
    unwind(self);
    if (self->is_unwound && self->has_begun)
        add(self, OG_ENTRY_THREAD_END, 0, 0);
    self->is_outside = false;
    while (self->learner && self->frames.count) {
        if (OG_LAST(self->frames).is_team)
            self->frames.count--;
        else
            pop_region(self);
    }
}

bool og_cut_next(og_cutter *self, og_entry_reader *in, og_entry *entry)
{
    while (self->next_ready == self->ready.count) {
        self->next_ready = self->ready.count = 0;
        og_entry next = {0};
        if (self->is_exhausted)
            return false;
        if (og_next_entry(in, &next))
            take(self, &next);
        else
            finish(self);
    }
    *entry = self->ready.items[self->next_ready++];
    return true;
}
