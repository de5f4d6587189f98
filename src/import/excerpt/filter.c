/* The second pass. Within the span, records are handed on as they are. Outside it, one that begins
 * something is held back, and is dropped with its end unless the span comes first. */
#include "base/limits.h"
#include "import/excerpt/steps.h"

enum {
    /* So many MPI calls of a thread are kept on each side of the span, for the partners of slow
     * ones. As many are kept at its start, which tie fitted clocks to the start of the run. */
    NEARBY_CALLS = 200
};

typedef enum {
    WAIT,
    WITH_WAIT, /* it describes the wait before it */
    TASKGROUP,
    PHASE,
    LOCK,
    LOOP,
    TEAM_STACK
} held_kind;

typedef struct {
    og_record record;
    uint64_t running, stack; /* of the thread at that time */
    og_window_access access; /* its payload, if it has one */
    held_kind kind;
} held_record;

/* An implicit task of the thread. */
typedef struct {
    uint64_t task, barriers;
    og_kept_barriers kept;
    /* Its last barrier, if that is dropped. It may be the one that closes the region. */
    og_record dropped;
    bool is_in_dropped;
} member;

/* What has become of the record that the next clause or count belongs to. */
typedef enum {
    DROPPED,
    HELD,
    SENT
} fate;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_record) namespaces;
    og_indices sent_namespaces; /* by those: its index in the excerpt, or OG_NONE */
    uint32_t sent_namespace_count;
    OG_ARRAY(held_record) held;
    OG_ARRAY(member) members;
    uint64_t running, shown;    /* the task that runs, and that of the last record sent; plus one */
    uint64_t stack, sent_stack; /* plus one */
    uint64_t time, sent_time;
    uint64_t calls;
    og_excerpt_thread surveyed;
    fate last;
    bool has_reached_span, has_switched;
} thread;

typedef struct {
    const og_record_sink *next;
    og_task_finder finder;
    og_excerpt_process process;
    uint64_t task_count; /* of the process so far, kept or not */
    uint64_t sent_count, thread_count;
    thread thread;
    og_step_filter steps;
} filter;

static bool is_kept(filter *self, uint64_t task)
{
    return task == OG_NO_TASK || og_page_of(&self->finder, task)->is_kept & og_bit_of(task);
}

/* For a task that a kept one cannot do without. Returns whether it is kept already. */
static bool need(filter *self, uint64_t task)
{
    if (is_kept(self, task))
        return true;
    og_page_of(&self->finder, task)->is_kept |= og_bit_of(task);
    self->finder.excerpt->has_grown = true;
    return false;
}

static void pass_on(filter *self, const og_record *record)
{
    self->finder.excerpt->is_unfit |= ++self->sent_count > OG_MAX_RECORDS / 2;
    self->next->take(self->next->data, record, 1);
}

/* Only the namespaces of kept tasks are handed on. */
static uint64_t name_in_excerpt(filter *self, uint64_t task)
{
    thread *own = &self->thread;
    if (task == OG_NO_TASK || !self->finder.has_namespaces)
        return task;
    uint32_t *index = &own->sent_namespaces.items[task >> 32];
    if (*index == OG_NONE) {
        *index = own->sent_namespace_count++;
        pass_on(self, &own->namespaces.items[task >> 32]);
    }
    return (uint64_t)*index << 32 | (uint32_t)task;
}

static void send_as_it_is(filter *self, og_record record)
{
    self->thread.sent_time = record.time = OG_MAX(record.time, self->thread.sent_time);
    record.task = og_names_task(record.kind) ? name_in_excerpt(self, record.task) : OG_NO_TASK;
    if (og_names_other_task(record.kind))
        record.other = name_in_excerpt(self, record.other);
    pass_on(self, &record);
}

/* A task's id counts all that the trace has named before it. */
static void number_task(filter *self, uint64_t task)
{
    if (task == OG_NO_TASK || og_page_of(&self->finder, task)->is_named & og_bit_of(task))
        return;
    og_page_of(&self->finder, task)->is_named |= og_bit_of(task);
    if (is_kept(self, task))
        pass_on(self, &(og_record){0, name_in_excerpt(self, task), self->task_count,
                                   .site = OG_NONE, OG_TASK_ID, 0});
    self->task_count++;
}

/* Outside the span, a switch is sent only once something follows from it. */
static void show(filter *self, uint64_t running, uint64_t time)
{
    thread *own = &self->thread;
    const uint64_t wanted = is_kept(self, running - 1) ? running : 0;
    if (wanted != own->shown)
        send_as_it_is(self,
                      (og_record){time, own->shown - 1, wanted - 1, .site = OG_NONE, OG_SWITCH, 0});
    own->shown = wanted;
}

static void send_in_context(filter *self, const og_record *record, uint64_t running, uint64_t stack)
{
    show(self, running, record->time);
    if (record->kind == OG_SAMPLE && stack != self->thread.sent_stack) {
        send_as_it_is(self,
                      (og_record){record->time, .other = stack - 1, .site = OG_NONE, OG_STACK, 0});
        self->thread.sent_stack = stack;
    }
    send_as_it_is(self, *record);
}

/* The threads of a team match their loops by order, so all send those since the same barrier. */
static void send_held(filter *self, bool with_loops)
{
    size_t left = 0;
    OG_EACH (each, self->thread.held) {
        if (each->kind == LOOP && !with_loops) {
            self->thread.held.items[left++] = *each;
            continue;
        }
        if (each->record.payload)
            each->record.payload = &each->access;
        send_in_context(self, &each->record, each->running, each->stack);
    }
    self->thread.held.count = left;
}

static void send(filter *self, const og_record *record)
{
    if (self->thread.held.count)
        send_held(self, false);
    send_in_context(self, record, self->thread.running, self->thread.stack);
    self->thread.last = SENT;
}

static void hold(filter *self, const og_record *record, held_kind kind)
{
    OG_PUSH(self->thread.held,
            (held_record){*record, self->thread.running, self->thread.stack, .kind = kind});
    if (record->payload)
        memcpy(&OG_LAST(self->thread.held).access, record->payload, sizeof(og_window_access));
    self->thread.last = HELD;
}

/* The last held record of that task and kind, or NULL. */
static held_record *find_held(const filter *self, const og_record *of, held_kind kind)
{
    for (size_t i = self->thread.held.count; i-- > 0;) {
        held_record *each = &self->thread.held.items[i];
        if (each->kind == kind && each->record.task == of->task &&
            (kind != LOCK || each->record.other == of->other))
            return each;
    }
    return NULL;
}

/* Drops `first`, and the later records of its task that are of the kind `further`. */
static void drop_held(filter *self, held_record *first, held_kind further)
{
    const uint64_t task = first->record.task;
    const held_record *end = self->thread.held.items + self->thread.held.count;
    for (const held_record *each = first + 1; each < end; each++)
        if (each->kind != further || each->record.task != task)
            *first++ = *each;
    self->thread.held.count = (size_t)(first - self->thread.held.items);
}

static void drop_loops(filter *self, uint64_t task)
{
    OG_EACH (each, self->thread.held) {
        if (each->kind == LOOP && each->record.task == task) {
            drop_held(self, each, LOOP);
            return;
        }
    }
}

static bool is_bound(const filter *self, uint64_t time)
{
    return time == self->thread.surveyed.bounds.from || time == self->thread.surveyed.bounds.to;
}

/* Drops the beginning of what the record ends, or else sends the record. Returns whether it did. */
static bool end_held(filter *self, const og_record *record, held_kind kind)
{
    held_record *beginning = find_held(self, record, kind);
    if (beginning && (is_bound(self, beginning->record.time) || is_bound(self, record->time)))
        beginning = NULL;
    if (beginning)
        drop_held(self, beginning, kind == WAIT ? WITH_WAIT : kind);
    else
        send(self, record);
    return !beginning;
}

/* For a record that describes the one before it. */
static void follow(filter *self, const og_record *record)
{
    if (self->thread.last == HELD)
        hold(self, record, WITH_WAIT);
    else if (self->thread.last == SENT)
        send(self, record);
}

static bool is_before_span(const filter *self, uint64_t time)
{
    return time < self->process.kept.from;
}

static bool is_in_span(const filter *self, uint64_t time)
{
    return time >= self->process.kept.from && time <= self->process.kept.to;
}

/* Whether a call or a wait lies in the span, or meets the end of one that outlasts it. */
static bool may_be_partner(const filter *self, uint64_t start, uint64_t end)
{
    const og_excerpt *excerpt = self->finder.excerpt;
    const og_ticks kept = self->process.kept;
    if (start <= kept.to)
        return end >= kept.from;
    const uint64_t rate = self->process.ticks_per_second;
    const uint64_t margin = og_ns_to_ticks(og_margin_ns(excerpt), rate);
    const uint64_t *late = excerpt->late_ends_ns.items;
    const size_t next = OG_BINARY_SEARCH(i, 0, excerpt->late_ends_ns.count,
                                         og_ns_to_ticks(late[i], rate) + margin < start - kept.to);
    return next < excerpt->late_ends_ns.count &&
           og_ns_to_ticks(late[next], rate) <= end - kept.to + margin;
}

/* Teams */

/* NULL unless the task is the thread's innermost implicit one. */
static member *member_of(const filter *self, uint64_t task)
{
    const thread *own = &self->thread;
    return own->members.count && OG_LAST(own->members).task == task ? &OG_LAST(own->members) : NULL;
}

static uint32_t number_of_team(const filter *self, uint64_t team)
{
    return og_id_map_get(&self->finder.excerpt->team_numbers, og_key_of_team(&self->finder, team));
}

static void take_team_record(filter *self, const og_record *record)
{
    const og_excerpt *excerpt = self->finder.excerpt;
    const uint32_t team = number_of_team(self, record->other);
    if (team == OG_NONE) {
        held_record *stack = record->kind == OG_FORK ? find_held(self, record, TEAM_STACK) : NULL;
        if (stack)
            drop_held(self, stack, TEAM_STACK);
        /* A task within it is needed. */
        if (record->kind == OG_MEMBER && is_kept(self, record->task)) {
            og_keep_team(&self->finder, record->other);
            self->finder.excerpt->has_grown = true;
        }
        return;
    }
    if (record->kind == OG_MEMBER)
        OG_PUSH(self->thread.members,
                (member){record->task, .kept = excerpt->barriers.items[team]});
    if (need(self, record->task))
        send(self, record);
}

static void begin_wait(filter *self, const og_record *record)
{
    member *own = member_of(self, record->task);
    const bool is_barrier = own && record->detail == OG_WAIT_BARRIER;
    if (own && (is_barrier || og_is_unnamed_wait(record)))
        own->dropped.kind = 0;
    const uint64_t number = is_barrier ? own->barriers++ : 0;
    if (is_barrier && (number < own->kept.first || number >= own->kept.end)) {
        drop_loops(self, record->task);
        own->dropped = *record;
        own->is_in_dropped = true;
    } else if (is_barrier || is_in_span(self, record->time)) {
        send_held(self, true);
        send(self, record);
    } else {
        hold(self, record, WAIT);
    }
}

static void end_wait(filter *self, og_record record)
{
    member *own = member_of(self, record.task);
    const held_record *beginning = find_held(self, &record, WAIT);
    if (own && own->is_in_dropped) {
        own->is_in_dropped = false;
        return;
    }
    const bool is_unnamed = own && beginning && og_is_unnamed_wait(&beginning->record);
    if (is_unnamed && may_be_partner(self, beginning->record.time, record.time)) {
        send(self, &record);
        return;
    }
    const og_record first = beginning ? beginning->record : record;
    if (!end_held(self, &record, WAIT) && is_unnamed)
        own->dropped = first;
}

static void end_member(filter *self, const member *own, uint64_t time)
{
    drop_loops(self, own->task);
    const bool has_worked_since =
        is_before_span(self, own->dropped.time) && !is_before_span(self, self->thread.sent_time);
    if (own->dropped.kind && !has_worked_since) {
        send(self, &own->dropped);
        send(self, &(og_record){OG_MIN(own->dropped.time, time), own->task, OG_NO_TASK,
                                .site = OG_NONE, OG_WAIT_END, 0});
    }
    self->thread.members.count--;
}

/* Tasks */

/* A task is counted where it begins, which may be on any thread. */
static bool is_new_to_thread(filter *self, uint64_t task)
{
    og_task_page *page = og_page_of(&self->finder, task);
    if (page->shown_by != self->thread_count)
        page->is_shown = 0;
    page->shown_by = self->thread_count;
    const bool is_new = !(page->is_shown & og_bit_of(task));
    page->is_shown |= og_bit_of(task);
    return is_new;
}

static void take_switch(filter *self, og_record record)
{
    thread *own = &self->thread;
    const uint64_t next = record.other;
    const bool leaves_running = record.kind == OG_SWITCH || record.task + 1 == own->running;
    if (!own->has_switched)
        pass_on(self, &(og_record){record.time, OG_NO_TASK, .site = OG_NONE, OG_THREAD_IS_BUSY, 0});
    if (record.kind == OG_END && member_of(self, record.task))
        end_member(self, member_of(self, record.task), record.time);
    const bool matters = record.kind == OG_END || record.detail;
    if (is_in_span(self, record.time) || (matters && is_kept(self, record.task))) {
        record.other = is_kept(self, next) ? next : OG_NO_TASK;
        send(self, &record);
        own->shown = leaves_running ? record.other + 1 : own->shown;
    }
    own->running = leaves_running ? next + 1 : own->running;
    own->has_switched = true;
    if (next != OG_NO_TASK && is_kept(self, next) && is_new_to_thread(self, next)) {
        send_held(self, false);
        show(self, own->running, record.time);
    }
}

static void take_creation(filter *self, const og_record *record)
{
    self->thread.last = DROPPED;
    if (is_kept(self, record->other) && need(self, record->task))
        send(self, record);
}

/* MPI */

static bool is_call_needed(const filter *self, uint64_t start, uint64_t end)
{
    const thread *own = &self->thread;
    const bool is_near = own->calls + NEARBY_CALLS >= own->surveyed.calls_ended &&
                         own->calls < own->surveyed.calls_begun + NEARBY_CALLS;
    return is_near || own->calls < NEARBY_CALLS || may_be_partner(self, start, end);
}

static void end_call(filter *self, const og_record *record)
{
    const bool is_whole = record->kind == OG_MPI_CALL;
    const held_record *beginning = is_whole ? NULL : find_held(self, record, WAIT);
    bool is_sent = is_kept(self, record->task);
    if (is_sent && is_whole)
        is_sent = is_call_needed(self, record->time, record->time + record->other);
    else if (beginning)
        is_sent = beginning->record.detail == OG_WAIT_MPI_SET_UP ||
                  is_call_needed(self, beginning->record.time, record->time);
    self->thread.calls++;
    if (is_sent)
        send(self, record);
    else if (beginning)
        end_held(self, record, WAIT);
    if (is_whole || (record->detail & OG_CALL_ENDING_MASK) == OG_CALL_HAS_STEPS)
        OG_PUSH(self->steps.calls, is_sent);
}

/* The rest */

static void take_mark_outside(filter *self, const og_record *record)
{
    const og_ticks kept = self->process.kept;
    switch (record->detail) {
    case OG_MARK_ACQUIRE:
    case OG_MARK_ACQUIRE_SHARED:
        hold(self, record, LOCK);
        break;
    case OG_MARK_RELEASE:
        end_held(self, record, LOCK);
        break;
    case OG_MARK_LOOP:
    case OG_MARK_SECTIONS:
    case OG_MARK_SCHEDULE:
    case OG_MARK_CHUNK:
    case OG_MARK_LOOP_END:
    case OG_MARK_SINGLE:
        if (is_before_span(self, record->time) && member_of(self, record->task))
            hold(self, record, LOOP);
        break;
    case OG_MARK_TIMEOUT:
    case OG_MARK_HOLDER:
        follow(self, record);
        break;
    case OG_MARK_SMALL_TEAM:
        send(self, record);
        break;
    case OG_MARK_UNCONTENDED:
    case OG_MARK_HELD:
        break;
    default: /* `other` is a length of time, just before the record or after it */
        if (og_saturating_add(record->time, record->other) >= kept.from &&
            og_saturating_sub(record->time, record->other) <= kept.to)
            send(self, record);
    }
}

/* Semaphores and barriers are paired by counting, so all their records stay. */
static void begin_sync_outside(filter *self, const og_record *record)
{
    if (record->detail == OG_CONDITION_WAIT)
        hold(self, record, WAIT);
    else if (record->detail == OG_CONDITION_SIGNAL && !is_bound(self, record->time))
        self->thread.last = DROPPED;
    else
        send(self, record);
}

/* For a record of a kept task. */
static void take_outside(filter *self, const og_record *record)
{
    switch (record->kind) {
    case OG_TASKGROUP_BEGIN:
        hold(self, record, TASKGROUP);
        break;
    case OG_TASKGROUP_END:
        end_held(self, record, TASKGROUP);
        break;
    case OG_PHASE_BEGIN:
        hold(self, record, PHASE);
        break;
    case OG_PHASE_END:
        end_held(self, record, PHASE);
        break;
    case OG_MPI_BEGIN:
        hold(self, record, WAIT);
        break;
    case OG_SYNC_BEGIN:
        begin_sync_outside(self, record);
        break;
    case OG_SYNC_END:
        end_held(self, record, WAIT);
        break;
    case OG_DEPEND:
        if (is_kept(self, record->other))
            send(self, record);
        break;
    case OG_AWAIT_THREAD:
    case OG_CLAUSE:
    case OG_SYNC_COUNT:
    case OG_MPI_ACCESS:
        follow(self, record);
        break;
    case OG_SAMPLE:
    case OG_MARK:
        if (record->kind == OG_SAMPLE && !record->other)
            hold(self, record, TEAM_STACK);
        else
            take_mark_outside(self, record);
        break;
    default:
        send(self, record);
    }
}

/* Takes the records that have no time of their own. Returns false for any other. */
static bool take_timeless(filter *self, const og_record *record)
{
    thread *own = &self->thread;
    switch (record->kind) {
    case OG_NAMESPACE:
        og_finder_add_namespace(&self->finder, record);
        OG_PUSH(own->namespaces, *record);
        OG_PUSH(own->sent_namespaces, OG_NONE);
        return true;
    case OG_STACK:
        own->stack = record->other + 1;
        return true;
    case OG_MPI_STEPS:
        og_filter_steps(&self->steps, record->payload, record->other);
        return true;
    case OG_MPI_COMMUNICATOR:
        OG_PUSH(self->steps.communicators, (og_membership){0});
        memcpy(&OG_LAST(self->steps.communicators), record->payload, sizeof(og_membership));
        pass_on(self, record);
        return true;
    case OG_FUNCTION:
    case OG_FRAME:
    case OG_MPI_RANK:
    case OG_RECORDING_PAUSED:
        pass_on(self, record);
        return true;
    case OG_STOP: /* it lies after the span */
    case OG_STOP_CAUSE:
    case OG_STOP_IN_ORDERED:
    case OG_MPI_AWAIT:
        return true;
    default:
        return false;
    }
}

static void take_record(filter *self, const og_record *record)
{
    thread *own = &self->thread;
    if (take_timeless(self, record))
        return;
    if (record->kind == OG_MEMBER && number_of_team(self, record->other) != OG_NONE)
        og_page_of(&self->finder, record->task)->is_kept |= og_bit_of(record->task);
    if (self->finder.has_namespaces && og_names_task(record->kind))
        number_task(self, record->task);
    if (self->finder.has_namespaces && og_names_other_task(record->kind))
        number_task(self, record->other);
    const uint64_t end = record->time + (record->kind == OG_MPI_CALL ? record->other : 0);
    if (!own->has_reached_span && !is_before_span(self, end)) {
        own->has_reached_span = true;
        send_held(self, true);
        show(self, own->running, own->time);
    }
    own->time = end;
    if (record->kind == OG_SWITCH || record->kind == OG_END)
        take_switch(self, *record);
    else if (record->kind == OG_CREATE || record->kind == OG_CREATE_THREAD)
        take_creation(self, record);
    else if (record->kind >= OG_MEMBER && record->kind <= OG_TEAM_SITE)
        take_team_record(self, record);
    else if (record->kind == OG_MPI_CALL || record->kind == OG_MPI_END)
        end_call(self, record);
    else if (!is_kept(self, record->task))
        own->last = DROPPED;
    else if (record->kind == OG_WAIT_BEGIN)
        begin_wait(self, record);
    else if (record->kind == OG_WAIT_END)
        end_wait(self, *record);
    else if (is_in_span(self, record->time))
        send(self, record);
    else
        take_outside(self, record);
}

static void take(void *data, const og_record *records, size_t count)
{
    for (size_t i = 0; i < count; i++)
        take_record(data, &records[i]);
}

static void end_thread(filter *self)
{
    thread *own = &self->thread;
    send_held(self, true);
    show(self, own->running, own->time);
    if (own->has_switched)
        pass_on(self, &(og_record){own->time, OG_NO_TASK, .site = OG_NONE, OG_THREAD_IS_BUSY, 0});
    const og_bytes log = og_finish_steps(&self->steps);
    if (log.count)
        pass_on(self, &(og_record){0, OG_NO_TASK, log.count, log.items, OG_NONE, OG_MPI_STEPS, 0});
    OG_FREE(log.items, own->namespaces.items, own->sent_namespaces.items, own->held.items,
            own->members.items);
    *own = (thread){0};
    og_finder_begin_thread(&self->finder);
}

static void begin_thread(void *data, uint64_t location, bool is_stream)
{
    filter *self = data;
    end_thread(self);
    if (self->thread_count < self->finder.excerpt->threads.count)
        self->thread.surveyed = self->finder.excerpt->threads.items[self->thread_count++];
    self->next->begin_thread(self->next->data, location, is_stream);
}

static void begin_process(void *data, uint32_t number, const og_process_traits *traits,
                          og_diagnosis *faults)
{
    filter *self = data;
    og_excerpt *excerpt = self->finder.excerpt;
    /* The files may have changed since the first pass. */
    excerpt->is_unfit |= number >= excerpt->processes.count;
    if (!excerpt->is_unfit)
        self->process = excerpt->processes.items[number];
    self->finder.process = number;
    self->finder.has_namespaces = traits->has_namespaces;
    self->task_count = 0;
    og_process_traits own = *traits;
    own.is_excerpt = true;
    self->next->begin_process(self->next->data, number, &own, faults);
}

static void end_process(void *data, bool has_losses)
{
    filter *self = data;
    end_thread(self);
    self->finder.excerpt->is_cut_short |= has_losses;
    self->next->end_process(self->next->data, has_losses);
}

static og_sink_size size(const void *data)
{
    const og_record_sink *next = ((const filter *)data)->next;
    return next->size(next->data);
}

og_record_sink og_excerpt_sink_new(og_excerpt *excerpt, const og_record_sink *next)
{
    filter *self = og_alloc(1, sizeof *self);
    self->next = next;
    self->finder.excerpt = self->steps.excerpt = excerpt;
    OG_EACH (page, excerpt->pages)
        page->is_named = page->is_shown = 0;
    excerpt->has_grown = false;
    excerpt->unmatched = excerpt->sends = excerpt->receives = excerpt->collectives = 0;
    return (og_record_sink){self, next->names, begin_process, begin_thread,
                            take, end_process, size,          true};
}

void og_excerpt_sink_free(const og_record_sink *sink)
{
    filter *self = sink->data;
    OG_FREE(self->finder.namespaces.items, self);
}
