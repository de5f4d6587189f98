#include "model/thread_reader.h"

/* The fields of the events. */
enum {
    COMM = 0,
    THREAD = 1,
    GENERATION = 2,
    REQUESTED_THREADS = 1,
    SEQUENCE_COUNT = 1,
};

/* In place of a team, for tasks that are numbered in the whole process. */
#define ANY_TEAM UINT64_MAX

/* This thread's part in a team. */
typedef struct {
    uint64_t team, implicit_task;
    size_t first_suspended; /* where its tasks begin on the thread's stack */
    uint32_t loop;          /* the region of the one that it is in, or OG_NONE */
    bool is_master, awaits_region;
    bool is_of_region;  /* it ends with that of its implicit task */
    bool has_no_events; /* a parallel region that is entered without team events */
} membership;

typedef struct {
    og_translator *out;
    const og_thread_spelling *spelling;
    const uint8_t *uses;
    og_record_kind own_kind;
    og_namespace_numbers namespaces;
    uint32_t own_tasks; /* those that no event names: initial and implicit ones */

    bool has_begun, has_metrics, has_regions;
    uint64_t idle_since;
    uint64_t initial_task;
    OG_ARRAY(membership) memberships;
    OG_ARRAY(uint64_t) suspended; /* the tasks that wait for this thread, the next one last */
    og_id_map comms;
    og_indices times_begun; /* for each of `comms` */
    uint32_t creating_region, forking_region;
    uint32_t requested;
    uint64_t fork_time;
    uint32_t mpi_depth;
    bool is_pthread;            /* the initial task is one */
    og_region_use library_wait; /* the call of pthreads that it waits in, if that counts */
    bool is_forking, has_stopped;
} reader;

uint32_t og_number_namespace(og_namespace_numbers *numbers, uint64_t team, uint32_t thread)
{
    /* Most traces have no other, so this one gets the low ids that need no hashing. */
    uint64_t team_number = 0;
    if (team != ANY_TEAM)
        team_number = 1 + (uint64_t)og_id_map_number(&numbers->teams, team);
    return og_id_map_number(&numbers->pairs, team_number << 32 | thread);
}

void og_namespace_numbers_free(og_namespace_numbers *numbers)
{
    og_id_map_free(&numbers->teams);
    og_id_map_free(&numbers->pairs);
}

static og_site site_of(const reader *self, uint32_t index)
{
    if (index == OG_NONE)
        return OG_NO_SITE;
    const og_archive *archive = self->out->archive;
    return og_site_of_region(archive, &archive->definitions->regions.items[index]);
}

static og_thread_extras extras_of(const reader *self, const og_event *event)
{
    if (event->present && self->spelling->extras)
        return self->spelling->extras(event);
    return (og_thread_extras){.parent = OG_NO_TASK};
}

static uint64_t name_task(reader *self, uint64_t team, uint32_t thread, uint32_t generation)
{
    const size_t known = self->namespaces.pairs.count;
    const uint64_t namespace = og_number_namespace(&self->namespaces, team, thread);
    if (namespace == known)
        og_emit_at(self->out, NULL, self->own_kind, team, thread, OG_NEW_NAMESPACE);
    return namespace << 32 | generation;
}

/* A name for a team that no other location has. */
static uint64_t private_team(const reader *self, uint64_t number)
{
    return og_hash(self->out->location->id + 1, number);
}

static uint64_t name_own_task(reader *self)
{
    return name_task(self, private_team(self, OG_NO_TASK), 0, self->own_tasks++);
}

static uint64_t name_task_of(reader *self, const og_event *event)
{
    const og_thread_spelling *spelling = self->spelling;
    const uint32_t generation = (uint32_t)event->fields[GENERATION];
    /* The thread of generation 0 is no rank in the team, and may be anything. */
    if (!spelling->numbers_tasks_by_process && generation == 0 &&
        event->type != OG_EVENT_THREAD_TASK_CREATE) {
        if (self->memberships.count)
            return OG_LAST(self->memberships).implicit_task;
        return self->initial_task;
    }
    uint64_t team = ANY_TEAM;
    if (self->memberships.count && !spelling->numbers_tasks_by_process && !spelling->extras)
        team = OG_LAST(self->memberships).team;
    return name_task(self, team, (uint32_t)event->fields[THREAD], generation);
}

static void start_initial_task(reader *self)
{
    og_translator *out = self->out;
    const uint64_t now = out->time;
    out->time = self->idle_since;
    if (self->initial_task == OG_NO_TASK) {
        self->initial_task = name_own_task(self);
        og_emit(out, OG_INITIAL, self->initial_task, OG_NO_TASK);
    }
    og_switch_to(out, self->initial_task);
    out->time = now;
}

/* A thread that acts outside any team, as a pthread may, has an initial task of its own. */
static uint64_t acting_task(reader *self)
{
    if (self->out->current == OG_NO_TASK)
        start_initial_task(self);
    return self->out->current;
}

static void begin_location(reader *self)
{
    self->has_begun = true;
    self->idle_since = self->out->time;
    if (self->out->location->starts_process)
        start_initial_task(self);
}

static void fork_team(reader *self, uint32_t requested)
{
    acting_task(self);
    self->is_forking = true;
    self->requested = requested;
    self->fork_time = self->out->time;
}

static void begin_team(reader *self, uint64_t team, uint64_t implicit_task, bool has_no_events)
{
    og_translator *out = self->out;
    const uint64_t now = out->time;
    if (self->is_forking && out->archive->times_forks)
        out->time = self->fork_time;
    if (self->is_forking)
        og_emit(out, OG_FORK, out->current, team);
    out->time = now;
    og_emit(out, OG_MEMBER, implicit_task, team);
    OG_PUSH(self->suspended, out->current);
    OG_PUSH(self->memberships, (membership){team, implicit_task, self->suspended.count, OG_NONE,
                                            .is_master = self->is_forking, .awaits_region = true,
                                            .has_no_events = has_no_events});
    self->is_forking = false;
    og_switch_to(out, implicit_task);
}

/* Teams with the same threads share a communicator, and each thread sees every run of it. */
static uint64_t name_team(reader *self, uint64_t comm)
{
    const uint32_t slot = og_id_map_number(&self->comms, comm);
    if (slot >= self->times_begun.count)
        OG_PUSH(self->times_begun, 0);
    return comm << 32 | self->times_begun.items[slot]++;
}

static void join_team(reader *self, const og_event *event)
{
    if (self->spelling->extras) {
        const og_thread_extras extras = extras_of(self, event);
        const uint32_t thread = (uint32_t)self->out->location->id;
        begin_team(self, extras.team, name_task(self, ANY_TEAM, thread, extras.generation), false);
        return;
    }
    const uint64_t team = name_team(self, event->fields[COMM]);
    uint64_t requested = OG_NO_TASK;
    if (self->is_forking)
        requested = self->requested;
    if (self->spelling->numbers_tasks_by_process)
        og_emit_at(self->out, NULL, self->own_kind, requested, team, OG_TEAM_SIZE);
    begin_team(self, team, name_own_task(self), false);
}

static void end_team(reader *self)
{
    og_translator *out = self->out;
    if (!self->memberships.count) {
        og_diagnose(out->diagnosis, OG_UNBALANCED_REGION,
                    "location %" PRIu64 " ends a team that it has not begun", out->location->id);
        return;
    }
    const membership ended = self->memberships.items[--self->memberships.count];
    self->suspended.count = ended.first_suspended - 1;
    og_end_task(out, ended.implicit_task, self->suspended.items[self->suspended.count], false);
    if (ended.is_master)
        og_emit(out, OG_JOIN, out->current, ended.team);
    self->idle_since = out->time;
}

static uint64_t team_named_by(const reader *self, const og_event *event)
{
    return self->spelling->team_of ? self->spelling->team_of(event) : ANY_TEAM;
}

static void enter_parallel(reader *self, uint32_t region)
{
    if (!self->memberships.count || !OG_LAST(self->memberships).awaits_region) {
        /* Nothing says which other threads take part, so this one is the whole team. */
        fork_team(self, 1);
        const uint64_t task = name_own_task(self);
        begin_team(self, private_team(self, task), task, true);
    }
    membership *own = &OG_LAST(self->memberships);
    own->awaits_region = false;
    const og_site site = site_of(self, region);
    if (own->is_master)
        og_emit_at(self->out, &site, OG_TEAM_SITE, self->suspended.items[own->first_suspended - 1],
                   own->team, 0);
}

/* Where regions stand for the events of a team. */
static void cross_implicit_task(reader *self, const og_event *event)
{
    const uint64_t team = team_named_by(self, event);
    if (event->direction == OG_ENTERS && team != ANY_TEAM) {
        begin_team(self, og_hash(ANY_TEAM, team), name_own_task(self), false);
        OG_LAST(self->memberships).is_of_region = true;
        enter_parallel(self, self->forking_region);
    } else if (event->direction == OG_LEAVES && self->memberships.count &&
               OG_LAST(self->memberships).is_of_region) {
        end_team(self);
    }
}

static void create_task(reader *self, const og_event *event)
{
    const og_thread_extras extras = extras_of(self, event);
    uint64_t parent = acting_task(self);
    if (extras.parent != OG_NO_TASK && (uint32_t)extras.parent)
        parent = name_task(self, ANY_TEAM, extras.parent >> 32, (uint32_t)extras.parent);
    else if (extras.parent != OG_NO_TASK)
        parent = self->initial_task;
    const uint64_t child = name_task_of(self, event);
    const og_site site = site_of(self, self->creating_region);
    og_emit_at(self->out, &site, OG_CREATE, parent, child, extras.deferral);
}

/* Where the tasks of the innermost team begin on the thread's stack. */
static size_t first_suspended(const reader *self)
{
    if (!self->memberships.count)
        return 0;
    return OG_LAST(self->memberships).first_suspended;
}

static void switch_task(reader *self, uint64_t next)
{
    if (next == self->out->current)
        return;
    uint64_t host = self->initial_task;
    if (self->memberships.count)
        host = OG_LAST(self->memberships).implicit_task;
    if (next == host)
        self->suspended.count = first_suspended(self);
    else if (self->suspended.count > first_suspended(self) && OG_LAST(self->suspended) == next)
        self->suspended.count--;
    else
        OG_PUSH(self->suspended, self->out->current);
    og_switch_to(self->out, next);
}

/* Not every producer switches back to the task that was suspended. */
static void complete_task(reader *self, const og_event *event)
{
    const uint64_t task = name_task_of(self, event);
    uint64_t next = self->out->current;
    if (task == next && self->suspended.count > first_suspended(self))
        next = self->suspended.items[--self->suspended.count];
    else if (task == next)
        next = OG_NO_TASK;
    og_end_task(self->out, task, next, extras_of(self, event).is_cancelled);
}

static void cross_loop(reader *self, const og_event *event, og_mark beginning)
{
    const og_site site = site_of(self, event->region);
    if (!self->memberships.count)
        return;
    if (event->direction == OG_ENTERS) {
        OG_LAST(self->memberships).loop = event->region;
        og_emit_mark(self->out, &site, beginning, extras_of(self, event).iterations);
    } else {
        OG_LAST(self->memberships).loop = OG_NONE;
        og_emit_mark(self->out, NULL, OG_MARK_LOOP_END, 0);
    }
}

static const og_wait_kind wait_kinds[] = {
    [OG_REGION_TASKWAIT] = OG_WAIT_CHILDREN,
    [OG_REGION_TASKWAIT_DEPEND] = OG_WAIT_DEPENDENCES,
    [OG_REGION_TASKGROUP_WAIT] = OG_WAIT_TASKGROUP,
    [OG_REGION_BARRIER] = OG_WAIT_BARRIER,
    [OG_REGION_LOCK_WAIT] = OG_WAIT_LOCK,
    [OG_REGION_RUNTIME_WAIT] = OG_WAIT_RUNTIME,
    [OG_REGION_MUTEX_WAIT] = OG_WAIT_LOCK,
    [OG_REGION_CONDITION_WAIT] = OG_WAIT_CONDITION,
    [OG_REGION_THREAD_JOIN] = OG_WAIT_THREAD,
};

static void enter(reader *self, const og_event *event, og_region_use use)
{
    og_translator *out = self->out;
    const uint32_t region = event->region;
    if (use == OG_REGION_PARALLEL && team_named_by(self, event) != ANY_TEAM &&
        !(self->memberships.count && OG_LAST(self->memberships).awaits_region)) {
        fork_team(self, 0);
        self->forking_region = region;
    } else if (use == OG_REGION_PARALLEL) {
        enter_parallel(self, region);
    } else if (use == OG_REGION_CREATE) {
        self->creating_region = region;
    } else if (use == OG_REGION_LOCK_WAIT) {
        const og_site site = site_of(self, region);
        og_emit_at(out, &site, OG_WAIT_BEGIN, acting_task(self), extras_of(self, event).lock,
                   wait_kinds[use]);
    } else if (out->current != OG_NO_TASK || self->spelling->extras) {
        /* Only the recorder never writes a wait for a thread that idles in a pool. */
        const uint64_t task = acting_task(self);
        const og_site site = site_of(self, region);
        if (use == OG_REGION_TASKGROUP)
            og_emit_at(out, &site, OG_TASKGROUP_BEGIN, task, OG_NO_TASK, 0);
        else
            og_emit_at(out, &site, OG_WAIT_BEGIN, task, OG_NO_TASK, wait_kinds[use]);
    }
}

static void leave(reader *self, const og_event *event, og_region_use use)
{
    og_translator *out = self->out;
    if (use == OG_REGION_PARALLEL) {
        if (self->memberships.count && OG_LAST(self->memberships).has_no_events)
            end_team(self);
    } else if (use == OG_REGION_CREATE) {
        self->creating_region = OG_NONE;
    } else if (out->current != OG_NO_TASK && use == OG_REGION_TASKGROUP) {
        const bool is_marked = self->spelling->extras;
        og_emit_at(out, NULL, OG_TASKGROUP_END, out->current, OG_NO_TASK,
                   is_marked * OG_WAIT_IS_MARKED);
    } else if (out->current != OG_NO_TASK) {
        og_emit_at(out, NULL, OG_WAIT_END, out->current, OG_NO_TASK,
                   extras_of(self, event).is_cancelled * OG_IS_CANCELLED);
    }
}

/* A pthread's id may pass 32 bits, and its upper half then serves as the thread. */
static uint64_t name_pthread(reader *self, const og_event *event)
{
    const uint64_t count = event->fields[SEQUENCE_COUNT];
    if (count == UINT64_MAX || event->fields[COMM] == OG_NONE)
        return name_own_task(self);
    return name_task(self, og_hash(ANY_TEAM, event->fields[COMM]), count >> 32, (uint32_t)count);
}

/* One location may run many pthreads, one after another. */
static void end_pthread(reader *self)
{
    if (!self->is_pthread || self->memberships.count)
        return;
    og_end_task(self->out, self->initial_task, OG_NO_TASK, false);
    self->initial_task = OG_NO_TASK;
    self->is_pthread = false;
    self->idle_since = self->out->time;
}

static void begin_pthread(reader *self, const og_event *event)
{
    if (self->initial_task != OG_NO_TASK || self->out->current != OG_NO_TASK ||
        (event->fields[COMM] == OG_NONE && !self->spelling->has_bare_threads))
        return;
    self->initial_task = name_pthread(self, event);
    self->is_pthread = true;
    og_emit(self->out, OG_BEGIN_THREAD, self->initial_task, OG_NO_TASK);
    og_switch_to(self->out, self->initial_task);
}

static void join_pthread(reader *self, const og_event *event)
{
    const uint64_t task = acting_task(self);
    if (!self->library_wait)
        og_emit_at(self->out, NULL, OG_WAIT_BEGIN, task, OG_NO_TASK, OG_WAIT_THREAD);
    og_emit(self->out, OG_JOIN_THREAD, task, name_pthread(self, event));
    self->library_wait = OG_REGION_OTHER;
}

/* What MPI or the OpenMP runtime does with pthreads is a part of its own waits. */
static void cross_pthread_call(reader *self, const og_event *event, og_region_use use)
{
    og_translator *out = self->out;
    if (event->direction == OG_LEAVES && use == self->library_wait) {
        og_emit(out, OG_WAIT_END, out->current, OG_NO_TASK);
        self->library_wait = OG_REGION_OTHER;
    }
    if (event->direction == OG_LEAVES || self->library_wait || self->mpi_depth ||
        out->current == OG_NO_TASK ||
        (self->spelling->sees_runtime_calls && self->memberships.count))
        return;
    og_emit_at(out, NULL, OG_WAIT_BEGIN, out->current, 0, wait_kinds[use]);
    self->library_wait = use;
}

/* The MPI paradigm needs a task to have the thread. */
static void cross_mpi_call(reader *self, const og_event *event)
{
    if (event->direction == OG_ENTERS) {
        acting_task(self);
        self->mpi_depth++;
    } else if (self->mpi_depth) {
        self->mpi_depth--;
    }
}

static void cross_region(reader *self, const og_event *event)
{
    if (event->region == OG_NONE || self->uses[event->region] == OG_REGION_OTHER)
        return;
    const og_region_use use = self->uses[event->region];
    if (use == OG_REGION_MPI)
        cross_mpi_call(self, event);
    else if (use == OG_REGION_MUTEX_WAIT || use == OG_REGION_CONDITION_WAIT ||
             use == OG_REGION_THREAD_JOIN)
        cross_pthread_call(self, event, use);
    else if (use == OG_REGION_IMPLICIT_TASK)
        cross_implicit_task(self, event);
    else if (use == OG_REGION_LOOP)
        cross_loop(self, event, OG_MARK_LOOP);
    else if (use == OG_REGION_SECTIONS)
        cross_loop(self, event, OG_MARK_SECTIONS);
    else if (event->direction == OG_ENTERS)
        enter(self, event, use);
    else
        leave(self, event, use);
}

static void stop(reader *self)
{
    uint32_t loop = OG_NONE;
    if (self->memberships.count && OG_LAST(self->memberships).implicit_task == self->out->current)
        loop = OG_LAST(self->memberships).loop;
    const og_site site = site_of(self, loop);
    og_emit_at(self->out, &site, OG_STOP, self->out->current, OG_NO_TASK, 0);
    self->has_stopped = true;
}

void og_read_thread_event(void *data, const og_event *event)
{
    reader *self = data;
    if (event->type == OG_EVENT_METRIC) {
        self->has_metrics = true;
        return;
    }
    if (!self->has_begun)
        begin_location(self);
    if (event->direction) {
        self->has_regions = true;
        cross_region(self, event);
        return;
    }
    switch (event->type) {
    case OG_EVENT_THREAD_FORK:
        fork_team(self, (uint32_t)event->fields[REQUESTED_THREADS]);
        break;
    case OG_EVENT_THREAD_JOIN:
        self->is_forking = false;
        break;
    case OG_EVENT_THREAD_TEAM_BEGIN:
        join_team(self, event);
        break;
    case OG_EVENT_THREAD_TEAM_END:
        end_team(self);
        break;
    case OG_EVENT_THREAD_TASK_CREATE:
        create_task(self, event);
        break;
    case OG_EVENT_THREAD_TASK_SWITCH:
        switch_task(self, name_task_of(self, event));
        break;
    case OG_EVENT_THREAD_TASK_COMPLETE:
        complete_task(self, event);
        break;
    case OG_EVENT_THREAD_CREATE:
        acting_task(self);
        og_emit(self->out, OG_CREATE_THREAD, self->out->current, name_pthread(self, event));
        break;
    case OG_EVENT_THREAD_BEGIN:
        begin_pthread(self, event);
        break;
    case OG_EVENT_THREAD_END:
        end_pthread(self);
        break;
    case OG_EVENT_THREAD_WAIT:
        join_pthread(self, event);
        break;
    case OG_EVENT_MPI_SEND:
    case OG_EVENT_MPI_RECV:
        acting_task(self);
        break;
    case OG_EVENT_PARAMETER_STRING:
        if (self->spelling->extras && self->spelling->extras(event).is_stop)
            stop(self);
        break;
    case OG_EVENT_OMP_TASK_CREATE:
    case OG_EVENT_OMP_TASK_SWITCH:
    case OG_EVENT_OMP_TASK_COMPLETE:
        og_emit_at(self->out, NULL, self->own_kind, OG_NO_TASK, OG_NO_TASK, OG_OLD_TASK_EVENT);
        break;
    default:
        break;
    }
}

void *og_open_thread_reader(og_translator *out, const uint8_t *uses, og_record_kind own_kind)
{
    reader *self = og_alloc(1, sizeof *self);
    *self = (reader){out,
                     out->archive->producer->threads,
                     uses,
                     own_kind,
                     .initial_task = OG_NO_TASK,
                     .creating_region = OG_NONE,
                     .forking_region = OG_NONE};
    return self;
}

void og_close_thread_reader(void *data, bool is_whole)
{
    reader *self = data;
    /* Without an event there is no time at which its initial task could be said to run. */
    if (!self->has_begun && !self->has_metrics && self->out->location->starts_process)
        og_emit_at(self->out, NULL, OG_INITIAL, name_own_task(self), OG_NO_TASK, OG_HAS_NO_EVENTS);
    if (is_whole && !self->has_stopped && self->initial_task != OG_NO_TASK)
        og_end_task(self->out, self->initial_task, OG_NO_TASK, false);
    if (self->has_regions && !self->namespaces.pairs.count && self->spelling->has_true_roles &&
        self->out->location->is_thread)
        og_add_caveat(self->out->diagnosis,
                      "a lower bound: some threads run regions in no team or task, "
                      "and their time is left out");
    og_namespace_numbers_free(&self->namespaces);
    free(self->memberships.items);
    free(self->suspended.items);
    og_id_map_free(&self->comms);
    free(self->times_begun.items);
    free(self);
}
