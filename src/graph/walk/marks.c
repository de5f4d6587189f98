/* The part of the walk that makes no nodes: locks, loops and preemption. */
#include "graph/walk/walk.h"
#include "journal/record_format.h"

static uint32_t number_lock(const og_walk *self, uint64_t owner, uint64_t id)
{
    return og_id_map_number(&self->builder->lock_numbers, og_hash(og_hash(owner, 0), id));
}

/* Searches from the lock that was taken last. NULL if the task does not hold the lock. */
static og_open_hold *find_open_hold(const og_walk *self, uint32_t lock)
{
    for (size_t i = self->builder->open_holds.count; i-- > 0;)
        if (self->builder->open_holds.items[i].hold.lock == lock)
            return &self->builder->open_holds.items[i];
    return NULL;
}

static uint64_t claim_wait(og_walk *self)
{
    const uint64_t wait = self->spent.for_locks - self->marks.claimed_wait;
    self->marks.claimed_wait = self->spent.for_locks;
    self->marks.has_any = true;
    return to_ns(self, wait);
}

static void acquire(og_walk *self, og_hold hold)
{
    /* More open locks would make each search long, and add little to what is known. */
    const size_t max_open = 64;
    og_open_hold *held = find_open_hold(self, hold.lock);
    hold.wait_ns = claim_wait(self);
    hold.count = 1;
    self->marks.has_acquired = self->wait.kind;
    if (held)
        held->depth++;
    else if (self->builder->open_holds.count < max_open)
        OG_PUSH(self->builder->open_holds, (og_open_hold){self->spent.work, hold, 1});
}

static void add_hold(const og_walk *self, const og_open_hold *open)
{
    og_hold hold = open->hold;
    hold.offset_ns = to_ns(self, open->offset);
    hold.length_ns = to_ns(self, self->spent.work) - hold.offset_ns;
    if (hold.length_ns || hold.wait_ns)
        OG_PUSH(self->builder->dag->holds, hold);
}

static void release(const og_walk *self, uint32_t lock)
{
    og_open_hold *held = find_open_hold(self, lock);
    if (!held || --held->depth)
        return;
    add_hold(self, held);
    *held = self->builder->open_holds.items[--self->builder->open_holds.count];
}

void og_end_lock_wait(og_walk *self, const og_action *begin)
{
    const og_hold stall = {
        .wait_ns = claim_wait(self), .site = begin->site, .lock = OG_NONE, .count = 1};
    if (!self->marks.has_acquired)
        add_hold(self, &(og_open_hold){self->spent.work, stall, 0});
    self->marks.has_acquired = false;
}

void og_take_clause(og_walk *self, const og_action *clause)
{
    og_builder *builder = self->builder;
    if (clause->detail != OG_DEPEND_MUTEXINOUTSET || self->wait.kind || self->last_child == OG_NONE)
        return;
    const uint32_t next = (uint32_t)builder->exclusions.count;
    /* The trace does not tell when a mutexinoutset task could have had its turn, so the task counts
     * as ready only once it starts. */
    if (og_id_map_intern(&builder->first_exclusions, self->last_child, next) == next)
        log_readiness(self, self->last_child, OG_ONE_LESS_READY);
    /* Only siblings exclude each other. */
    const uint32_t lock = number_lock(self, (uint64_t)(self->index + 1) << 32, clause->other);
    OG_PUSH(builder->exclusions, (og_exclusion){self->last_child, lock});
}

void og_take_exclusions(og_walk *self)
{
    const og_builder *builder = self->builder;
    const uint32_t first = og_id_map_get(&builder->first_exclusions, self->model_index);
    og_action start;
    if (first != OG_NONE && self->task->is_started &&
        og_first_action(&builder->model->history, self->task->actions, &start))
        log_change(self, og_walk_time(builder, start.time), OG_ONE_MORE_READY);
    for (size_t i = first;
         i < builder->exclusions.count && builder->exclusions.items[i].task == self->model_index;
         i++)
        acquire(self, (og_hold){.site = self->site,
                                .lock = builder->exclusions.items[i].lock,
                                .needs_no_thread = true});
}

void og_end_loop_share(og_walk *self)
{
    if (!self->marks.is_in_loop && !self->marks.is_in_single)
        return;
    const uint64_t share =
        to_ns(self, self->spent.total_work + self->spent.work - self->marks.work_before_loop);
    if (self->marks.is_in_single) {
        present_interval(self)->single_ns += share;
        self->marks.is_in_single = false;
        return;
    }
    self->marks.is_in_loop = false;
    og_loop_run *loop = &self->builder->dag->loops.items[self->marks.loop];
    if (!loop->threads || to_ns(self, self->time) < loop->first_end_ns)
        loop->first_end_ns = to_ns(self, self->time);
    if (share > loop->longest_ns)
        loop->slowest_end_ns = to_ns(self, og_saturating_sub(self->time, self->marks.preempted));
    loop->work_ns += share;
    loop->longest_ns = OG_MAX(loop->longest_ns, share);
    loop->threads++;
}

/* All threads of a team meet its loops in one order. */
static void begin_loop_share(og_walk *self, const og_action *mark)
{
    og_dag *dag = self->builder->dag;
    if (!og_is_member(self->task))
        return;
    og_end_loop_share(self);
    uint32_t *next = &present_interval(self)->first_loop;
    if (self->marks.loop != OG_NONE)
        next = &dag->loops.items[self->marks.loop].next;
    self->marks.loop = *next;
    if (self->marks.loop == OG_NONE) {
        self->marks.loop = *next = (uint32_t)dag->loops.count;
        OG_PUSH(dag->loops, (og_loop_run){.iterations = mark->other,
                                          .site = mark->site,
                                          .next = OG_NONE,
                                          .is_sections = mark->detail == OG_MARK_SECTIONS});
    }
    self->marks.work_before_loop = self->spent.total_work + self->spent.work;
    self->marks.is_in_loop = true;
}

static void cross_single(og_walk *self, bool begins)
{
    if (!og_is_member(self->task))
        return;
    og_end_loop_share(self);
    self->marks.work_before_loop = self->spent.total_work + self->spent.work;
    self->marks.is_in_single = begins;
}

static void note_small_team(const og_walk *self, uint64_t value)
{
    const og_builder *builder = self->builder;
    if (!og_is_member(self->task) || builder->first_intervals[self->team] == OG_NONE)
        return;
    og_interval *first = &builder->dag->intervals.items[builder->first_intervals[self->team]];
    for (og_interval *each = first; each <= first + builder->barriers[self->team]; each++) {
        each->default_threads = (uint32_t)(value / OG_TEAM_LIMIT_COUNT);
        each->team_limit = value % OG_TEAM_LIMIT_COUNT;
    }
}

static void note_preemption(og_walk *self, uint64_t ticks)
{
    og_builder *builder = self->builder;
    /* They follow the mark, and only those in focus may be taken from the work in focus. */
    const uint64_t since = self->focus.traced_time;
    if (builder->has_narrow_clock)
        ticks =
            og_walk_time(builder, og_saturating_add(since, ticks)) - og_walk_time(builder, since);
    self->marks.preempted_next += ticks;
    self->marks.has_any = true;
    if (self->focus.is_left_out)
        return;
    builder->idle->preempted += ticks;
    if (og_is_member(self->task))
        present_interval(self)->preempted_ns += to_ns(self, ticks);
    else if (self->team != OG_NONE && builder->first_intervals[self->team] != OG_NONE)
        builder->dag->intervals.items[builder->first_intervals[self->team]].preempted_ns +=
            to_ns(self, ticks);
}

static uint32_t lock_of(const og_walk *self, const og_action *mark)
{
    return number_lock(self, mark->other & OG_SHARED_OBJECT ? OG_NONE : self->builder->process,
                       mark->other);
}

/* The ticks lie just before the mark, and may begin before the focus does. */
static uint64_t ticks_in_focus(const og_walk *self, const og_action *mark)
{
    const og_builder *builder = self->builder;
    if (self->focus.is_left_out || !builder->has_narrow_clock)
        return self->focus.is_left_out ? 0 : mark->other;
    const uint64_t end = self->focus.traced_time;
    return og_walk_time(builder, end) - og_walk_time(builder, og_saturating_sub(end, mark->other));
}

static void pass_point(og_walk *self, const og_action *mark)
{
    const og_node_kind kind = self->builder->model->point_kinds.items[mark->other];
    if (kind != OG_NO_NODE)
        og_place_point(self->builder, mark->other, continue_to(self, kind, mark->site));
}

void og_take_mark(og_walk *self, const og_action *mark)
{
    og_dag *dag = self->builder->dag;
    switch (mark->detail) {
    case OG_MARK_ACQUIRE:
    case OG_MARK_ACQUIRE_SHARED:
        acquire(self, (og_hold){.site = mark->site,
                                .lock = lock_of(self, mark),
                                .is_shared = mark->detail == OG_MARK_ACQUIRE_SHARED});
        break;
    case OG_MARK_RELEASE:
        release(self, lock_of(self, mark));
        break;
    case OG_MARK_POINT:
        pass_point(self, mark);
        break;
    case OG_MARK_BLOCKED:
        self->builder->idle->blocked += ticks_in_focus(self, mark);
        break;
    case OG_MARK_ON_PIPES:
        self->builder->idle->on_pipes += ticks_in_focus(self, mark);
        break;
    case OG_MARK_UNCONTENDED:
        if (!dag->is_narrowed)
            OG_PUSH(dag->uncontended, (og_uncontended){mark->other, 0, mark->site});
        break;
    case OG_MARK_HELD:
        if (dag->uncontended.count)
            OG_LAST(dag->uncontended).held_ns += to_ns(self, mark->other);
        break;
    case OG_MARK_LOOP:
    case OG_MARK_SECTIONS:
        begin_loop_share(self, mark);
        break;
    case OG_MARK_SCHEDULE:
        if (self->marks.is_in_loop && mark->other <= OG_GUIDED_SCHEDULE)
            dag->loops.items[self->marks.loop].schedule = mark->other & 3;
        break;
    case OG_MARK_CHUNK:
        if (self->marks.is_in_loop)
            dag->loops.items[self->marks.loop].chunk =
                OG_MIN(mark->other, (uint64_t)OG_MAX_CHUNK) & OG_MAX_CHUNK;
        break;
    case OG_MARK_HANDING_OUT:
        if (self->marks.is_in_loop)
            dag->loops.items[self->marks.loop].handing_out_ns +=
                to_ns(self, ticks_in_focus(self, mark));
        break;
    case OG_MARK_SMALL_TEAM:
        note_small_team(self, mark->other);
        break;
    case OG_MARK_SINGLE:
        cross_single(self, mark->other);
        break;
    case OG_MARK_LOOP_END:
        og_end_loop_share(self);
        break;
    case OG_MARK_PREEMPTED:
        note_preemption(self, mark->other);
        break;
    default:
        if (og_is_sample_mark(mark->detail))
            og_take_sample(self, mark);
    }
}

/* A team node does not tell its threads apart, so its holds of one lock are added up. */
static void merge_holds(og_walk *self)
{
    og_dag *dag = self->builder->dag;
    size_t kept = self->marks.first_hold;
    for (size_t i = self->marks.first_hold; i < dag->holds.count; i++) {
        const og_hold *next = &dag->holds.items[i];
        og_hold *same = dag->holds.items + self->marks.first_hold +
                        og_saturating_sub(kept - self->marks.first_hold, 4);
        while (same < dag->holds.items + kept &&
               (same->lock != next->lock || same->site != next->site))
            same++;
        if (same == dag->holds.items + kept) {
            dag->holds.items[kept++] = *next;
            continue;
        }
        same->length_ns += next->length_ns;
        same->wait_ns += next->wait_ns;
        same->count += next->count;
    }
    dag->holds.count = kept;
}

/* A lock that is held from one node into the next has a hold in each. */
static void settle_holds(og_walk *self, uint32_t node, bool is_team)
{
    og_dag *dag = self->builder->dag;
    OG_EACH (open, self->builder->open_holds) {
        add_hold(self, open);
        open->offset = open->hold.wait_ns = open->hold.count = 0;
    }
    if (is_team)
        merge_holds(self);
    for (; self->marks.first_hold < dag->holds.count; self->marks.first_hold++)
        dag->holds.items[self->marks.first_hold].node = node;
    self->marks.claimed_wait = 0;
}

void og_settle_marks(og_walk *self, uint32_t node)
{
    og_dag *dag = self->builder->dag;
    const bool is_team = og_kind_of(self->forest, node) == OG_NODE_TEAM;
    settle_holds(self, node, is_team);
    og_add_sparse(&dag->preempted_ns, node, to_ns(self, self->marks.preempted));
    for (; self->marks.first_sample < dag->samples.list.count; self->marks.first_sample++)
        dag->samples.list.items[self->marks.first_sample].node = node;
    self->marks.preempted = 0;
    self->marks.has_any = self->builder->open_holds.count || self->marks.preempted_next;
}
