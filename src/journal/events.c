/* Writes one thread's journal entries as OTF2 events. Events that the runtime does not report, such
 * as the end of a loop, are filled in here, which keeps the recorder simple. */
#include "journal/thread_writer.h"

#include <errno.h>

void og_enter_region(og_thread_writer *self, uint32_t site, bool is_team)
{
    OG_PUSH(self->frames, (og_open_region){site, is_team, .interrupted = self->current});
    OG_WRITE_EVENT(self, ENTER, site);
}

static void leave(og_thread_writer *self)
{
    const og_open_region left = self->frames.items[--self->frames.count];
    if (left.is_hidden)
        return;
    OG_WRITE_EVENT(self, LEAVE, left.site);
    if (!left.is_team)
        return;
    OG_WRITE_EVENT(self, THREAD_TEAM_END, OG_ALL_THREADS_COMM);
    self->current = left.interrupted;
    self->returns_to = OG_NO_TASK;
    if (!self->frames.count)
        self->max_time = UINT64_MAX;
}

static bool is_directly_in(const og_thread_writer *self, og_site_kind kind)
{
    return self->frames.count && og_kind_of_site(self, OG_LAST(self->frames).site) == kind;
}

static void end_loop(og_thread_writer *self)
{
    if (!is_directly_in(self, OG_SITE_LOOP) && !is_directly_in(self, OG_SITE_SECTIONS))
        return;
    if (self->handing_out_ns)
        og_add_to_metric(self, OG_METRIC_HANDING_OUT, self->handing_out_ns);
    self->handing_out_ns = 0;
    leave(self);
}

/* A forked child may leave what its parent entered. */
void og_leave_wait(og_thread_writer *self, bool is_cancelled)
{
    end_loop(self);
    if (!self->frames.count || OG_LAST(self->frames).is_team)
        return;
    if (!OG_LAST(self->frames).is_hidden && is_cancelled)
        og_add_attribute(self, OG_RECORD_CANCELLED, 1);
    else if (!OG_LAST(self->frames).is_hidden)
        og_complete_libc_call(self);
    leave(self);
}

bool og_is_waiting(const og_thread_writer *self)
{
    if (!self->frames.count || OG_LAST(self->frames).is_team ||
        OG_LAST(self->frames).interrupted != self->current)
        return false;
    const og_site_kind kind = og_kind_of_site(self, OG_LAST(self->frames).site);
    return kind != OG_SITE_TASKGROUP && kind != OG_SITE_LOOP && kind != OG_SITE_SECTIONS;
}

/* A thread that ends in a wait has not got what it waited for. */
static void leave_all(og_thread_writer *self)
{
    while (self->frames.count) {
        const og_open_region *last = &OG_LAST(self->frames);
        if (!last->is_hidden && og_is_call_of_libc(og_kind_of_site(self, last->site)))
            og_add_attribute(self, OG_RECORD_CANCELLED, 1);
        leave(self);
    }
}

static void end_member(og_thread_writer *self)
{
    while (self->frames.count && !OG_LAST(self->frames).is_team)
        leave(self);
    if (self->frames.count)
        leave(self);
}

static void end_joined_team(og_thread_writer *self)
{
    if (self->max_time == UINT64_MAX)
        return;
    self->time = OG_MAX(self->time, self->max_time);
    while (self->frames.count)
        leave(self);
}

static void begin_member(og_thread_writer *self, uint64_t team, uint32_t site)
{
    og_add_attribute(self, OG_RECORD_TEAM, team);
    og_add_attribute(self, OG_RECORD_GENERATION, ++self->generation);
    OG_WRITE_EVENT(self, THREAD_TEAM_BEGIN, OG_ALL_THREADS_COMM);
    og_enter_region(self, site, true);
    self->fork.kind = OG_ENTRY_NONE;
    self->current = 0;
    self->returns_to = OG_NO_TASK;
}

/* The thread's last team may not be joined yet: its master can be slow to leave the barrier. */
static void begin_worker(og_thread_writer *self, const og_entry *entry)
{
    while (self->frames.count)
        leave(self);
    self->time = OG_MAX(self->time, entry->time);
    self->max_time = og_join_time_of(self->survey, entry->fields[0]);
    begin_member(self, entry->fields[0], (uint32_t)entry->fields[1]);
}

static void begin_loop(og_thread_writer *self, const og_entry *entry)
{
    end_loop(self);
    og_add_attribute(self, OG_RECORD_ITERATIONS, entry->fields[1]);
    if (entry->kind == OG_ENTRY_SCHEDULED_LOOP) {
        og_add_attribute(self, OG_RECORD_SCHEDULE, entry->fields[2]);
        og_add_attribute(self, OG_RECORD_CHUNK, entry->fields[3]);
    }
    og_enter_region(self, (uint32_t)entry->fields[0], false);
}

static void create(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    OG_WRITE_EVENT(self, ENTER, site);
    if (entry->kind == OG_ENTRY_CREATE_FOR)
        og_add_attribute(self, OG_RECORD_PARENT, entry->fields[2]);
    if (entry->fields[1])
        og_add_attribute(self, OG_RECORD_UNDEFERRED, entry->fields[1]);
    OG_WRITE_EVENT(self, THREAD_TASK_CREATE, OG_ALL_THREADS_COMM, self->thread, ++self->generation);
    OG_WRITE_EVENT(self, LEAVE, site);
}

/* Its parent is unknown. A task that waits runs only its own descendants, unless it is at a
 * barrier, so the running one stands in. */
static void create_earlier(og_thread_writer *self, uint64_t site_plus_one, uint32_t generation)
{
    const bool has_site = site_plus_one && site_plus_one <= self->journal->sites.count;
    if (has_site)
        OG_WRITE_EVENT(self, ENTER, site_plus_one - 1);
    og_add_attribute(self, OG_RECORD_OUTSIDE, 1);
    OG_WRITE_EVENT(self, THREAD_TASK_CREATE, OG_ALL_THREADS_COMM, self->thread, generation);
    if (has_site)
        OG_WRITE_EVENT(self, LEAVE, site_plus_one - 1);
}

static void add_clause(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t variable = og_variable_at(&self->survey->variables, entry->fields[1]);
    if (variable != OG_NONE)
        og_encode_attribute(&self->events,
                            (og_encoded_attribute){OG_RECORD_VARIABLE, OTF2_TYPE_STRING,
                                                   og_string_of_variable(self->survey, variable)});
    OG_WRITE_EVENT(self, PARAMETER_UNSIGNED_INT, (uint32_t)entry->fields[0], entry->fields[1]);
}

static uint64_t task_of(const og_entry *entry)
{
    return !entry->fields[1] ? 0 : entry->fields[0] << 32 | entry->fields[1];
}

/* After a task's end, a reader assumes that the thread returns to the task that it suspended last.
 * That switch needs no event. */
static void switch_task(og_thread_writer *self, const og_entry *entry, bool follows_end)
{
    if (!follows_end || task_of(entry) != self->returns_to)
        OG_WRITE_EVENT(self, THREAD_TASK_SWITCH, OG_ALL_THREADS_COMM, (uint32_t)entry->fields[0],
                       (uint32_t)entry->fields[1]);
    self->returns_to = self->current;
    if (follows_end)
        self->returns_to = OG_NO_TASK;
    self->current = task_of(entry);
}

static void complete(og_thread_writer *self, const og_entry *entry)
{
    if (entry->fields[2] & OG_WAS_CANCELLED)
        og_add_attribute(self, OG_RECORD_CANCELLED, 1);
    if (entry->fields[2] & OG_WAS_DETACHED)
        og_add_attribute(self, OG_RECORD_DETACHED, 1);
    OG_WRITE_EVENT(self, THREAD_TASK_COMPLETE, OG_ALL_THREADS_COMM, (uint32_t)entry->fields[0],
                   (uint32_t)entry->fields[1]);
    self->has_just_completed = task_of(entry) == self->current;
}

void og_add_to_metric(og_thread_writer *self, og_record_metric metric, uint64_t ns)
{
    self->metrics[metric] += ns;
    if (ns)
        OG_WRITE_EVENT(self, METRIC, metric, self->metrics[metric]);
}

/* `pthread` is 0 for a thread with an initial task. */
static void begin_thread(og_thread_writer *self, uint64_t pthread)
{
    self->has_begun = true;
    self->has_ended = false;
    self->pthread = pthread;
    self->idle_ns = 0;
    OG_WRITE_EVENT(self, THREAD_BEGIN, pthread ? OG_ALL_THREADS_COMM : OTF2_UNDEFINED_COMM,
                   pthread ? pthread : self->thread);
}

static void end_thread(og_thread_writer *self, bool is_abandoned)
{
    if (self->pthread)
        leave_all(self);
    if (self->pthread && is_abandoned)
        og_add_attribute(self, OG_RECORD_CANCELLED, 1);
    if (self->has_begun)
        OG_WRITE_EVENT(self, THREAD_END, self->pthread ? OG_ALL_THREADS_COMM : OTF2_UNDEFINED_COMM,
                       self->pthread ? self->pthread : self->thread);
    self->has_begun = false;
    self->has_ended = true;
    self->pthread = 0;
}

static void pass_time(og_thread_writer *self, const og_entry *entry, uint64_t last_time)
{
    if ((!self->has_begun && !self->frames.count) || self->fork.kind || og_is_waiting(self))
        self->idle_ns += entry->time - last_time;
    self->time = OG_MAX(self->time, OG_MIN(entry->time, self->max_time));
}

static void write_sample(og_thread_writer *self, uint32_t context, uint64_t cpu_ns)
{
    const uint32_t unwind_distance = 1;
    og_add_attribute(self, OG_RECORD_CPU, cpu_ns);
    OG_WRITE_EVENT(self, CALLING_CONTEXT_SAMPLE, context, unwind_distance, OG_SAMPLE_TIMER);
}

/* A sample before the thread's beginning, while it starts a team, or after its team's end, belongs
 * to no task. */
static void write_samples(og_thread_writer *self, uint64_t next_time)
{
    og_sample_cursor *in = &self->samples;
    for (; in->has_sample && in->time <= next_time; og_next_sample(in)) {
        if ((!self->has_begun && !self->frames.count) || self->fork.kind ||
            in->time > self->max_time || !og_is_recorded_at(&self->survey->windows, in->time))
            continue;
        self->time = OG_MAX(self->time, in->time);
        write_sample(self, in->context, in->cpu_ns);
        if (in->is_in_openmp && is_directly_in(self, OG_SITE_LOOP) &&
            OG_LAST(self->frames).interrupted == self->current)
            self->handing_out_ns += in->cpu_ns;
    }
}

static void fork_team(og_thread_writer *self, const og_entry *entry)
{
    const og_journal_samples *samples = &self->survey->samples;
    const uint32_t context =
        samples->count ? og_context_of_fork(samples, (uint32_t)entry->fields[1], entry->time,
                                            og_join_time_of(self->survey, entry->fields[0]))
                       : OG_NONE;
    if (context != OG_NONE)
        write_sample(self, context, 0);
    OG_WRITE_EVENT(self, THREAD_FORK, OTF2_PARADIGM_OPENMP, (uint32_t)entry->fields[2]);
    self->fork = *entry;
}

static bool is_polling(const og_thread_writer *self)
{
    return self->awaited.count && OG_LAST(self->awaited).fields[4] & OG_IS_POLLED;
}

/* The first location has all edges, and another only those at which it is at work. */
static void cross_edge(og_thread_writer *self, bool opens)
{
    self->idle_ns = 0;
    const bool is_at_work = self->has_begun || (self->frames.count && self->time < self->max_time);
    if (opens ? self->is_paused : !self->thread || is_at_work) {
        OG_WRITE_EVENT(self, MEASUREMENT_ON_OFF,
                       opens ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
        self->is_paused = !opens;
    }
}

/* The time of such a call's edge is not its own, and says nothing about other ranks. */
static void mark_if_outside(og_thread_writer *self, const og_entry *entry, uint32_t site)
{
    if (entry->is_outside && og_kind_of_site(self, site) == OG_SITE_MPI)
        og_add_attribute(self, OG_RECORD_OUTSIDE, 1);
}

static void enter_wait(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    if (og_kind_of_site(self, site) == OG_SITE_BARRIER ||
        og_kind_of_site(self, site) == OG_SITE_IMPLICIT_BARRIER)
        end_loop(self);
    mark_if_outside(self, entry, site);
    og_enter_region(self, site, false);
}

static void leave_wait(og_thread_writer *self, const og_entry *entry)
{
    self->awaited.count = 0;
    if (self->frames.count)
        mark_if_outside(self, entry, OG_LAST(self->frames).site);
    og_leave_wait(self, entry->fields[0]);
}

static void take_entry_of_windows(og_thread_writer *self, const og_entry *entry)
{
    switch (entry->kind) {
    case OG_ENTRY_EARLIER_PTHREAD:
        og_add_attribute(self, OG_RECORD_REGION, entry->fields[1]);
        begin_thread(self, entry->fields[0]);
        break;
    case OG_ENTRY_EDGE:
        cross_edge(self, entry->fields[0]);
        break;
    case OG_ENTRY_CREATE_EARLIER:
        create_earlier(self, entry->fields[0], (uint32_t)entry->fields[1]);
        break;
    default:
        self->generation++;
    }
}

static void take_entry(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    const bool follows_end = self->has_just_completed;
    self->has_just_completed = false;
    switch (entry->kind) {
    case OG_ENTRY_THREAD_BEGIN:
        begin_thread(self, 0);
        break;
    case OG_ENTRY_PTHREAD_BEGIN:
        begin_thread(self, entry->fields[0]);
        break;
    case OG_ENTRY_EARLIER_PTHREAD:
    case OG_ENTRY_EDGE:
    case OG_ENTRY_CREATE_EARLIER:
    case OG_ENTRY_LEFT_OUT:
        take_entry_of_windows(self, entry);
        break;
    case OG_ENTRY_THREAD_END:
        end_thread(self, false);
        break;
    case OG_ENTRY_FORK:
        fork_team(self, entry);
        break;
    case OG_ENTRY_JOIN:
        OG_WRITE_EVENT(self, THREAD_JOIN, OTF2_PARADIGM_OPENMP);
        break;
    case OG_ENTRY_MASTER_BEGIN:
        begin_member(self, entry->fields[0], (uint32_t)entry->fields[1]);
        break;
    case OG_ENTRY_WORKER_BEGIN:
        begin_worker(self, entry);
        break;
    case OG_ENTRY_MEMBER_END:
        end_member(self);
        break;
    case OG_ENTRY_ENTER:
        enter_wait(self, entry);
        break;
    case OG_ENTRY_LEAVE:
        leave_wait(self, entry);
        break;
    case OG_ENTRY_UNTIED:
        if (entry->fields[1])
            OG_WRITE_EVENT(self, LEAVE, site);
        else
            OG_WRITE_EVENT(self, ENTER, site);
        break;
    case OG_ENTRY_CREATE:
    case OG_ENTRY_CREATE_FOR:
        create(self, entry);
        break;
    case OG_ENTRY_CLAUSE:
        add_clause(self, entry);
        break;
    case OG_ENTRY_SWITCH:
        switch_task(self, entry, follows_end);
        break;
    case OG_ENTRY_COMPLETE:
        complete(self, entry);
        break;
    case OG_ENTRY_LOOP_BEGIN:
    case OG_ENTRY_SCHEDULED_LOOP:
        begin_loop(self, entry);
        break;
    case OG_ENTRY_LOOP_END:
        end_loop(self);
        break;
    case OG_ENTRY_SMALL_TEAM:
        og_add_attribute(self, OG_RECORD_COUNT, entry->fields[1]);
        OG_WRITE_EVENT(self, PARAMETER_UNSIGNED_INT, OG_RECORD_SMALL_TEAM_PARAMETER,
                       entry->fields[0]);
        break;
    case OG_ENTRY_BINDING:
    case OG_ENTRY_RECORDING:
    case OG_ENTRY_SKIPPED_BARRIERS:
        self->has_just_completed = follows_end;
        break;
    case OG_ENTRY_SINGLE:
        OG_WRITE_EVENT(self, PARAMETER_UNSIGNED_INT, OG_RECORD_SINGLE_PARAMETER, entry->fields[0]);
        break;
    case OG_ENTRY_PREEMPTED:
        self->has_just_completed = follows_end;
        og_add_to_metric(self, OG_METRIC_PREEMPTED, entry->fields[0]);
        break;
    case OG_ENTRY_AWAIT:
        if (entry->fields[4] & OG_IS_ONLY_POSTED)
            og_write_mpi_entry(self, entry);
        else
            OG_PUSH(self->awaited, *entry);
        break;
    default:
        self->has_just_completed = follows_end && entry->kind >= OG_ENTRY_ASLEEP;
        if (og_is_entry_of_mpi(entry->kind) && is_polling(self))
            self->awaited.count = 0;
        if (og_is_entry_of_mpi(entry->kind))
            og_write_mpi_entry(self, entry);
        else
            og_write_libc_entry(self, entry);
    }
}

static bool has_known_site(const og_journal *journal, const og_entry *entry)
{
    /* The field that is the site, plus one. */
    static const uint8_t fields[OG_ENTRY_KIND_COUNT] = {
        [OG_ENTRY_MASTER_BEGIN] = 2,   [OG_ENTRY_WORKER_BEGIN] = 2, [OG_ENTRY_ENTER] = 1,
        [OG_ENTRY_UNTIED] = 1,         [OG_ENTRY_CREATE] = 1,       [OG_ENTRY_CREATE_FOR] = 1,
        [OG_ENTRY_LOOP_BEGIN] = 1,     [OG_ENTRY_FORK] = 2,         [OG_ENTRY_LOCK_WAIT] = 1,
        [OG_ENTRY_PTHREAD_CREATE] = 1, [OG_ENTRY_WAIT] = 1,         [OG_ENTRY_SIGNAL] = 1,
        [OG_ENTRY_SPAWN] = 1,          [OG_ENTRY_UNCONTENDED] = 1,  [OG_ENTRY_SCHEDULED_LOOP] = 1,
        [OG_ENTRY_EARLIER_PTHREAD] = 2};
    return !fields[entry->kind] || entry->fields[fields[entry->kind] - 1] < journal->sites.count;
}

static void end_process(og_thread_writer *self)
{
    /* The workers start first, and one may crash at once. */
    if (self->fork.kind)
        begin_member(self, self->fork.fields[0], (uint32_t)self->fork.fields[1]);
    end_joined_team(self);
    if (self->has_ended && self->thread && !self->frames.count)
        return;
    /* At a proper end, a thread may still be in a taskgroup or a loop. A pthread may also wait. */
    const bool waits_to_the_end =
        og_is_waiting(self) &&
        (self->pthread || og_is_call_of_libc(og_kind_of_site(self, OG_LAST(self->frames).site)));
    if (!self->survey->stop_cause && !waits_to_the_end)
        leave_all(self);
    self->time = OG_MAX(self->time, self->survey->end_time);
    if (self->survey->stop_cause) {
        OG_EACH (entry, self->awaited)
            og_write_mpi_entry(self, entry);
        OG_WRITE_EVENT(self, PARAMETER_STRING, OG_RECORD_STOPPED_PARAMETER, OG_STOP_CAUSE_STRING);
        return;
    }
    leave_all(self);
    end_thread(self, true);
}

/* If such an entry is the thread's last, the run has stopped between two polls of one wait. */
static bool may_be_amid_polls(const og_thread_writer *self, const og_entry *entry)
{
    const uint64_t longest_gap_ns = 25000000;
    return entry->kind == OG_ENTRY_LEAVE && is_polling(self) && self->survey->stop_cause &&
           self->survey->end_time - entry->time <= longest_gap_ns;
}

/* False after the last. */
static bool take_entries(og_thread_writer *self, size_t bytes)
{
    og_entry_reader *in = &self->in;
    og_entry entries[2] = {self->next};
    og_entry *entry = &entries[0];
    for (bool has_next = entry->kind; has_next;) {
        if (self->events.whole_bytes >= bytes) {
            self->next = *entry;
            return true;
        }
        og_entry *next = &entries[entry == entries];
        has_next = og_next_cut_entry(&self->cutter, in, next);
        if (!has_next && may_be_amid_polls(self, entry))
            break;
        write_samples(self, entry->time);
        pass_time(self, entry, OG_MIN(self->entry_time, entry->time));
        self->entry_time = entry->time;
        if (!has_known_site(self->journal, entry)) {
            in->error = EBADMSG;
            break;
        }
        take_entry(self, entry);
        entry = next;
    }
    return false;
}

bool og_encode_entries(og_thread_writer *self, size_t bytes)
{
    if (take_entries(self, bytes))
        return true;
    /* A process may be killed before it has anything to write. */
    if (!self->thread && !self->in.time &&
        (self->journal->head.is_plain || self->survey->windows.is_windowed) &&
        !self->journal->damage)
        begin_thread(self, 0);
    write_samples(self, self->survey->end_time);
    end_process(self);
    og_encode_end(&self->events);
    return false;
}
