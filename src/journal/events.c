/* Writes one thread's journal entries as OTF2 events. Events that the runtime does not report, such
 * as the end of a loop, are filled in here, which keeps the recorder simple. */
#include "journal/archive.h"
#include "journal/record_format.h"

#include <errno.h>

#define NO_TASK UINT64_MAX

/* A region that the thread is in. */
typedef struct {
    uint32_t site;
    bool is_team;
    uint64_t interrupted; /* the task that ran before the team */
} frame;

typedef struct {
    OTF2_EvtWriter *events;
    OTF2_AttributeList *attributes;
    const og_journal *journal;
    const og_survey *survey;
    uint32_t thread, generation;
    uint64_t time; /* of the last event */
    OG_ARRAY(frame) frames;
    /* The time at which this worker's team was joined. The runtime reports late that a worker
     * leaves a team, so later times are clamped to this. */
    uint64_t max_time;
    uint64_t current, returns_to; /* as thread << 32 | generation; 0 is the implicit task */
    bool has_just_completed, has_begun;
    og_entry fork; /* whose master has not yet begun, unless its kind is 0 */
    uint64_t preempted;
    og_id_map held_locks;
    og_indices acquisitions; /* for each of those locks, the number of its last acquisition */
} writer;

static void add_attribute(const writer *self, og_record_attribute attribute, uint64_t value)
{
    OTF2_AttributeList_AddUint64(self->attributes, attribute, value);
}

static void enter(writer *self, uint32_t site, bool is_team)
{
    OG_PUSH(self->frames, (frame){site, is_team, self->current});
    OTF2_EvtWriter_Enter(self->events, self->attributes, self->time, site);
}

static void leave(writer *self)
{
    const frame left = self->frames.items[--self->frames.count];
    OTF2_EvtWriter_Leave(self->events, self->attributes, self->time, left.site);
    if (!left.is_team)
        return;
    OTF2_EvtWriter_ThreadTeamEnd(self->events, NULL, self->time, OG_ALL_THREADS_COMM);
    self->current = left.interrupted;
    self->returns_to = NO_TASK;
    if (!self->frames.count)
        self->max_time = UINT64_MAX;
}

static og_site_kind kind_of(const writer *self, uint64_t site)
{
    return self->journal->sites.items[site].kind;
}

static void end_loop(writer *self)
{
    if (!self->frames.count)
        return;
    const og_site_kind kind = kind_of(self, OG_LAST(self->frames).site);
    if (kind == OG_SITE_LOOP || kind == OG_SITE_SECTIONS)
        leave(self);
}

/* A forked child may leave what its parent entered. */
static void leave_wait(writer *self, bool is_cancelled)
{
    end_loop(self);
    if (!self->frames.count || OG_LAST(self->frames).is_team)
        return;
    if (is_cancelled)
        add_attribute(self, OG_RECORD_CANCELLED, 1);
    leave(self);
}

static void end_member(writer *self)
{
    while (self->frames.count && !OG_LAST(self->frames).is_team)
        leave(self);
    if (self->frames.count)
        leave(self);
}

static void end_joined_team(writer *self)
{
    if (self->max_time == UINT64_MAX)
        return;
    self->time = OG_MAX(self->time, self->max_time);
    while (self->frames.count)
        leave(self);
}

static void begin_member(writer *self, uint64_t team, uint32_t site)
{
    add_attribute(self, OG_RECORD_TEAM, team);
    add_attribute(self, OG_RECORD_GENERATION, ++self->generation);
    OTF2_EvtWriter_ThreadTeamBegin(self->events, self->attributes, self->time, OG_ALL_THREADS_COMM);
    enter(self, site, true);
    self->fork.kind = OG_ENTRY_NONE;
    self->current = 0;
    self->returns_to = NO_TASK;
}

/* The thread's last team may not be joined yet: its master can be slow to leave the barrier. */
static void begin_worker(writer *self, const og_entry *entry)
{
    while (self->frames.count)
        leave(self);
    self->time = OG_MAX(self->time, entry->time);
    self->max_time = og_join_time_of(self->survey, entry->fields[0]);
    begin_member(self, entry->fields[0], (uint32_t)entry->fields[1]);
}

static void create(writer *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    OTF2_EvtWriter_Enter(self->events, NULL, self->time, site);
    if (entry->kind == OG_ENTRY_CREATE_FOR)
        add_attribute(self, OG_RECORD_PARENT, entry->fields[2]);
    if (entry->fields[1])
        add_attribute(self, OG_RECORD_UNDEFERRED, entry->fields[1]);
    OTF2_EvtWriter_ThreadTaskCreate(self->events, self->attributes, self->time, OG_ALL_THREADS_COMM,
                                    self->thread, ++self->generation);
    OTF2_EvtWriter_Leave(self->events, NULL, self->time, site);
}

static void add_clause(const writer *self, const og_entry *entry)
{
    const uint32_t variable = og_variable_at(&self->survey->variables, entry->fields[1]);
    if (variable != OG_NONE)
        OTF2_AttributeList_AddStringRef(self->attributes, OG_RECORD_VARIABLE,
                                        og_string_of_variable(self->survey, variable));
    OTF2_EvtWriter_ParameterUnsignedInt(self->events, self->attributes, self->time,
                                        (uint32_t)entry->fields[0], entry->fields[1]);
}

static uint64_t task_of(const og_entry *entry)
{
    return !entry->fields[1] ? 0 : entry->fields[0] << 32 | entry->fields[1];
}

/* After a task's end, a reader assumes that the thread returns to the task that it suspended last.
 * That switch needs no event. */
static void switch_task(writer *self, const og_entry *entry, bool follows_end)
{
    if (!follows_end || task_of(entry) != self->returns_to)
        OTF2_EvtWriter_ThreadTaskSwitch(self->events, NULL, self->time, OG_ALL_THREADS_COMM,
                                        (uint32_t)entry->fields[0], (uint32_t)entry->fields[1]);
    self->returns_to = self->current;
    if (follows_end)
        self->returns_to = NO_TASK;
    self->current = task_of(entry);
}

static void complete(writer *self, const og_entry *entry)
{
    if (entry->fields[2] & OG_WAS_CANCELLED)
        add_attribute(self, OG_RECORD_CANCELLED, 1);
    if (entry->fields[2] & OG_WAS_DETACHED)
        add_attribute(self, OG_RECORD_DETACHED, 1);
    OTF2_EvtWriter_ThreadTaskComplete(self->events, self->attributes, self->time,
                                      OG_ALL_THREADS_COMM, (uint32_t)entry->fields[0],
                                      (uint32_t)entry->fields[1]);
    self->has_just_completed = task_of(entry) == self->current;
}

static uint32_t *acquisition_of(writer *self, uint64_t lock)
{
    const uint32_t number = og_id_map_number(&self->held_locks, lock);
    if (number >= self->acquisitions.count)
        OG_PUSH(self->acquisitions, 0);
    return &self->acquisitions.items[number];
}

static void take_lock_entry(writer *self, const og_entry *entry)
{
    if (entry->kind == OG_ENTRY_LOCK_WAIT) {
        add_attribute(self, OG_RECORD_LOCK, og_id_map_get(&self->survey->locks, entry->fields[1]));
        enter(self, (uint32_t)entry->fields[0], false);
        return;
    }
    const uint32_t lock = og_id_map_get(&self->survey->locks, entry->fields[0]);
    uint32_t *order = acquisition_of(self, lock);
    if (entry->kind == OG_ENTRY_RELEASE) {
        OTF2_EvtWriter_ThreadReleaseLock(self->events, NULL, self->time, OTF2_PARADIGM_OPENMP, lock,
                                         *order);
        return;
    }
    *order = (uint32_t)entry->fields[1];
    OTF2_EvtWriter_ThreadAcquireLock(self->events, NULL, self->time, OTF2_PARADIGM_OPENMP, lock,
                                     *order);
    leave_wait(self, false);
}

static void add_preemption(writer *self, uint64_t ns)
{
    const OTF2_Type type = OTF2_TYPE_UINT64;
    self->preempted += ns;
    OTF2_EvtWriter_Metric(self->events, NULL, self->time, OG_PREEMPTED_METRIC, 1, &type,
                          &(OTF2_MetricValue){.unsigned_int = self->preempted});
}

static void end_thread(writer *self)
{
    if (self->has_begun)
        OTF2_EvtWriter_ThreadEnd(self->events, NULL, self->time, OTF2_UNDEFINED_COMM, self->thread);
    self->has_begun = false;
}

static void take_entry(writer *self, const og_entry *entry)
{
    OTF2_EvtWriter *events = self->events;
    const uint32_t site = (uint32_t)entry->fields[0];
    const bool follows_end = self->has_just_completed;
    self->has_just_completed = false;
    self->time = OG_MAX(self->time, OG_MIN(entry->time, self->max_time));
    switch (entry->kind) {
    case OG_ENTRY_THREAD_BEGIN:
        self->has_begun = true;
        OTF2_EvtWriter_ThreadBegin(events, NULL, self->time, OTF2_UNDEFINED_COMM, self->thread);
        break;
    case OG_ENTRY_THREAD_END:
        end_thread(self);
        break;
    case OG_ENTRY_FORK:
        OTF2_EvtWriter_ThreadFork(events, NULL, self->time, OTF2_PARADIGM_OPENMP,
                                  (uint32_t)entry->fields[2]);
        self->fork = *entry;
        break;
    case OG_ENTRY_JOIN:
        OTF2_EvtWriter_ThreadJoin(events, NULL, self->time, OTF2_PARADIGM_OPENMP);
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
        if (kind_of(self, site) == OG_SITE_BARRIER ||
            kind_of(self, site) == OG_SITE_IMPLICIT_BARRIER)
            end_loop(self);
        enter(self, site, false);
        break;
    case OG_ENTRY_LEAVE:
        leave_wait(self, entry->fields[0]);
        break;
    case OG_ENTRY_UNTIED:
        if (entry->fields[1])
            OTF2_EvtWriter_Leave(events, NULL, self->time, site);
        else
            OTF2_EvtWriter_Enter(events, NULL, self->time, site);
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
        end_loop(self);
        add_attribute(self, OG_RECORD_ITERATIONS, entry->fields[1]);
        enter(self, site, false);
        break;
    case OG_ENTRY_LOOP_END:
        end_loop(self);
        break;
    case OG_ENTRY_PREEMPTED:
        self->has_just_completed = follows_end;
        add_preemption(self, entry->fields[0]);
        break;
    case OG_ENTRY_LOCK_WAIT:
    case OG_ENTRY_ACQUIRE:
    case OG_ENTRY_RELEASE:
        take_lock_entry(self, entry);
        break;
    default:
        og_write_mpi_event(events, self->attributes, self->time, self->survey, entry);
    }
}

static bool has_known_site(const og_journal *journal, const og_entry *entry)
{
    /* The field that is the site, plus one. */
    static const uint8_t fields[OG_ENTRY_KIND_COUNT] = {
        [OG_ENTRY_MASTER_BEGIN] = 2, [OG_ENTRY_WORKER_BEGIN] = 2, [OG_ENTRY_ENTER] = 1,
        [OG_ENTRY_UNTIED] = 1,       [OG_ENTRY_CREATE] = 1,       [OG_ENTRY_CREATE_FOR] = 1,
        [OG_ENTRY_LOOP_BEGIN] = 1,   [OG_ENTRY_FORK] = 2,         [OG_ENTRY_LOCK_WAIT] = 1};
    return !fields[entry->kind] || entry->fields[fields[entry->kind] - 1] < journal->sites.count;
}

static void end_process(writer *self, bool has_thread_ended)
{
    /* The workers start first, and one may crash at once. */
    if (self->fork.kind)
        begin_member(self, self->fork.fields[0], (uint32_t)self->fork.fields[1]);
    end_joined_team(self);
    if (has_thread_ended && !self->frames.count)
        return;
    /* At a proper end, a thread may still be in a taskgroup, a loop, or a test of a lock. */
    while (!self->survey->stop_cause && self->frames.count)
        leave(self);
    self->time = OG_MAX(self->time, self->survey->end_time);
    if (self->survey->stop_cause) {
        OTF2_EvtWriter_ParameterString(self->events, NULL, self->time, OG_RECORD_STOPPED_PARAMETER,
                                       OG_STOP_CAUSE_STRING);
        return;
    }
    end_thread(self);
}

int og_write_thread(OTF2_EvtWriter *events, const og_journal *journal, const og_survey *survey,
                    uint32_t thread)
{
    writer self = {
        events,
        OTF2_AttributeList_New(),
        journal,
        survey,
        thread,
        .time = journal->head.start_time,
        .max_time = UINT64_MAX,
        .returns_to = NO_TASK,
    };
    og_entry_reader in = og_read_entries(journal, thread, survey->end_time);
    bool has_thread_ended = false;
    for (og_entry entry = {0}; !in.error && og_next_entry(&in, &entry);) {
        has_thread_ended = entry.kind == OG_ENTRY_THREAD_END && thread;
        if (has_known_site(journal, &entry))
            take_entry(&self, &entry);
        else
            in.error = EBADMSG;
    }
    end_process(&self, has_thread_ended);
    OTF2_AttributeList_Delete(self.attributes);
    OG_FREE(self.frames.items, self.acquisitions.items);
    og_id_map_free(&self.held_locks);
    return og_close_entries(&in);
}
