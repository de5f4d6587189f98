/* OpenMP's teams, tasks, waits and loops, as OTF2's own events and regions give them. */
#include "base/text.h"
#include "import/events/mpi_calls.h"
#include "import/events/threads.h"

#include <inttypes.h>
#include <otf2/OTF2_Definitions.h>

/* The fields of the events. */
enum {
    COMM = 0,
    THREAD = 1,
    GENERATION = 2,
    REQUESTED_THREADS = 1,
};

/* A team that this thread is in. */
typedef struct {
    uint64_t team, implicit_task;
    size_t first_suspended; /* where the team's tasks begin in `suspended` */
    uint32_t loop;          /* the region of the loop that the thread is in, or OG_NONE */
    bool is_master;
    bool awaits_region;    /* the Enter of its parallel region is still to come */
    bool ends_with_region; /* of its implicit task */
    bool has_no_events;    /* its parallel region was entered without team events */
} open_team;

typedef struct {
    og_reader_base base;
    OG_ARRAY(open_team) teams;    /* the innermost last */
    OG_ARRAY(uint64_t) suspended; /* the tasks that wait for this thread, the next to run last */
    og_id_map comms;
    og_indices times_begun; /* for each of `comms` */
    uint32_t creating_region;

    /* Of a fork whose team has not yet begun. */
    bool is_forking;
    uint32_t forking_region, requested;
    uint64_t fork_time;
} reader;

static og_openmp_region meaning_of_role(const og_region *region)
{
    /* MPI_Barrier has the role of a barrier, but waits for no task. */
    if (region->paradigm != OTF2_PARADIGM_OPENMP && region->paradigm != OTF2_PARADIGM_OMPSS &&
        region->paradigm != OTF2_PARADIGM_MTAPI)
        return OG_REGION_OTHER;
    switch (region->role) {
    case OTF2_REGION_ROLE_PARALLEL:
        return OG_REGION_PARALLEL;
    case OTF2_REGION_ROLE_TASK_CREATE:
        return OG_REGION_CREATE;
    case OTF2_REGION_ROLE_TASK_WAIT:
        return OG_REGION_TASKWAIT;
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
        return OG_REGION_BARRIER;
    default:
        return OG_REGION_OTHER;
    }
}

static uint8_t classify(const og_archive *archive, const og_region *region)
{
    const og_dialect *dialect = archive->producer->dialect;
    const char *name = og_defined_string(archive->definitions, region->name);
    if (og_is_mpi_call(archive, region))
        return OG_REGION_OTHER;
    for (size_t i = 0; i < dialect->prefix_count; i++)
        if (og_starts_with(name, dialect->prefixes[i].prefix))
            return dialect->prefixes[i].meaning;
    return meaning_of_role(region);
}

/* Outside any team, it is the initial task. */
static uint64_t implicit_task_of(const reader *self)
{
    return self->teams.count ? OG_LAST(self->teams).implicit_task
                             : self->base.out->thread.initial_task;
}

static uint64_t name_task_of(reader *self, const og_event *event)
{
    const og_dialect *dialect = self->base.dialect;
    const uint32_t generation = (uint32_t)event->fields[GENERATION];
    /* The thread of generation 0 is no rank in the team, and may be anything. */
    if (!dialect->numbers_tasks_by_process && generation == 0 &&
        event->type != OG_EVENT_THREAD_TASK_CREATE)
        return implicit_task_of(self);
    uint64_t team = OG_ANY_TEAM;
    if (self->teams.count && !dialect->numbers_tasks_by_process &&
        !self->base.out->archive->traits.is_recorded)
        team = OG_LAST(self->teams).team;
    return og_name_task(self->base.out, team, (uint32_t)event->fields[THREAD], generation);
}

static void fork_team(reader *self, uint32_t requested)
{
    og_acting_task(self->base.out);
    self->is_forking = true;
    self->requested = requested;
    self->fork_time = self->base.out->time;
}

static void begin_team(reader *self, uint64_t team, uint64_t implicit_task, bool has_no_events)
{
    og_translator *out = self->base.out;
    const uint64_t now = out->time;
    if (self->is_forking && out->archive->times_forks)
        out->time = self->fork_time;
    if (self->is_forking)
        og_emit(out, OG_FORK, out->current, team);
    out->time = now;
    og_emit(out, OG_MEMBER, implicit_task, team);
    OG_PUSH(self->suspended, out->current);
    OG_PUSH(self->teams, (open_team){team, implicit_task, self->suspended.count, OG_NONE,
                                     .is_master = self->is_forking, .awaits_region = true,
                                     .has_no_events = has_no_events});
    out->thread.team_depth++;
    self->is_forking = false;
    og_switch_to(out, implicit_task);
}

/* Teams with the same threads share a communicator, and each thread sees every run of the team. */
static uint64_t name_team(reader *self, uint64_t comm)
{
    const uint32_t slot = og_id_map_number(&self->comms, comm);
    if (slot >= self->times_begun.count)
        OG_PUSH(self->times_begun, 0);
    return comm << 32 | self->times_begun.items[slot]++;
}

static void join_team(reader *self, const og_event *event)
{
    if (self->base.out->archive->traits.is_recorded) {
        const og_recorder_attributes attributes = og_attributes_of(&self->base, event);
        const uint32_t thread = (uint32_t)self->base.out->location->id;
        /* Naming a task may write a record. If that came later than the fork, the master would seem
         * to work while a window has its workers already. */
        og_translator *out = self->base.out;
        if (self->is_forking && out->archive->traits.window.is_cut)
            out->time = self->fork_time;
        const uint64_t task = og_name_task(out, OG_ANY_TEAM, thread, attributes.generation);
        out->time = event->time;
        begin_team(self, attributes.team, task, false);
        return;
    }
    const uint64_t team = name_team(self, event->fields[COMM]);
    const uint64_t requested = self->is_forking ? self->requested : OG_NO_TASK;
    if (self->base.dialect->numbers_tasks_by_process)
        og_emit(self->base.out, OG_TEAM_SIZE, requested, team);
    begin_team(self, team, og_name_unnamed_task(self->base.out), false);
}

static void end_team(reader *self)
{
    og_translator *out = self->base.out;
    if (!self->teams.count) {
        og_diagnose(out->diagnosis, OG_UNBALANCED_REGION,
                    "location %" PRIu64 " ends a team that it has not begun", out->location->id);
        return;
    }
    const open_team ended = self->teams.items[--self->teams.count];
    out->thread.team_depth--;
    self->suspended.count = ended.first_suspended - 1;
    og_end_task(out, ended.implicit_task, self->suspended.items[self->suspended.count], false);
    if (ended.is_master)
        og_emit(out, OG_JOIN, out->current, ended.team);
    out->thread.idle_since = out->time;
}

static uint64_t team_named_by(const reader *self, const og_event *event)
{
    return self->base.dialect->team_of ? self->base.dialect->team_of(event) : OG_ANY_TEAM;
}

static void enter_parallel(reader *self, uint32_t region)
{
    if (!self->teams.count || !OG_LAST(self->teams).awaits_region) {
        /* Nothing says which other threads take part, so this one is the whole team. */
        fork_team(self, 1);
        const uint64_t task = og_name_unnamed_task(self->base.out);
        begin_team(self, og_private_team(self->base.out, task), task, true);
    }
    open_team *own = &OG_LAST(self->teams);
    own->awaits_region = false;
    const og_site *site = og_site_of_region(&self->base, region);
    if (own->is_master)
        og_emit_at(self->base.out, site, OG_TEAM_SITE,
                   self->suspended.items[own->first_suspended - 1], own->team, 0);
}

/* The first OMPT adapter of Score-P has no team events: an implicit task's region stands in. */
static void cross_implicit_task(reader *self, const og_event *event)
{
    const uint64_t team = team_named_by(self, event);
    if (event->direction == OG_ENTERS && team != OG_ANY_TEAM) {
        begin_team(self, og_hash(OG_ANY_TEAM, team), og_name_unnamed_task(self->base.out), false);
        OG_LAST(self->teams).ends_with_region = true;
        enter_parallel(self, self->forking_region);
    } else if (event->direction == OG_LEAVES && self->teams.count &&
               OG_LAST(self->teams).ends_with_region) {
        end_team(self);
    }
}

static void create_task(reader *self, const og_event *event)
{
    const og_recorder_attributes attributes = og_attributes_of(&self->base, event);
    uint64_t parent = og_acting_task(self->base.out);
    if (attributes.parent != OG_NO_TASK && (uint32_t)attributes.parent)
        parent = og_name_task(self->base.out, OG_ANY_TEAM, attributes.parent >> 32,
                              (uint32_t)attributes.parent);
    else if (attributes.parent != OG_NO_TASK)
        parent = self->base.out->thread.initial_task;
    const uint64_t child = name_task_of(self, event);
    const og_site *site = og_site_of_region(&self->base, self->creating_region);
    og_emit_at(self->base.out, site, OG_CREATE, parent, child,
               attributes.deferral | attributes.is_outside * OG_IS_FROM_PAUSE);
}

/* Where the tasks of the innermost team begin on the thread's stack. */
static size_t first_suspended(const reader *self)
{
    return self->teams.count ? OG_LAST(self->teams).first_suspended : 0;
}

static void switch_task(reader *self, uint64_t next)
{
    if (next == self->base.out->current)
        return;
    if (next == implicit_task_of(self))
        self->suspended.count = first_suspended(self);
    else if (self->suspended.count > first_suspended(self) && OG_LAST(self->suspended) == next)
        self->suspended.count--;
    else
        OG_PUSH(self->suspended, self->base.out->current);
    og_switch_to(self->base.out, next);
}

/* Not every producer switches back to the task that was suspended. */
static void complete_task(reader *self, const og_event *event)
{
    const uint64_t task = name_task_of(self, event);
    uint64_t next = self->base.out->current;
    if (task == next && self->suspended.count > first_suspended(self))
        next = self->suspended.items[--self->suspended.count];
    else if (task == next)
        next = OG_NO_TASK;
    og_end_task(self->base.out, task, next, og_attributes_of(&self->base, event).is_cancelled);
}

static void cross_loop(reader *self, const og_event *event, og_mark beginning)
{
    const og_site *site = og_site_of_region(&self->base, event->region);
    if (!self->teams.count)
        return;
    if (event->direction == OG_ENTERS) {
        OG_LAST(self->teams).loop = event->region;
        const og_recorder_attributes loop = og_attributes_of(&self->base, event);
        og_emit_mark(self->base.out, site, beginning, loop.iterations);
        if (loop.schedule)
            og_emit_mark(self->base.out, NULL, OG_MARK_SCHEDULE, loop.schedule);
        if (loop.chunk)
            og_emit_mark(self->base.out, NULL, OG_MARK_CHUNK, loop.chunk);
    } else {
        OG_LAST(self->teams).loop = OG_NONE;
        og_emit_mark(self->base.out, NULL, OG_MARK_LOOP_END, 0);
    }
}

static const og_wait_kind wait_kinds[] = {
    [OG_REGION_TASKWAIT] = OG_WAIT_CHILDREN,
    [OG_REGION_TASKWAIT_DEPEND] = OG_WAIT_DEPENDENCES,
    [OG_REGION_TASKGROUP_WAIT] = OG_WAIT_TASKGROUP,
    [OG_REGION_BARRIER] = OG_WAIT_BARRIER,
    [OG_REGION_LOCK_WAIT] = OG_WAIT_LOCK,
    [OG_REGION_RUNTIME_WAIT] = OG_WAIT_RUNTIME,
};

static void enter(reader *self, const og_event *event, og_openmp_region meaning)
{
    og_translator *out = self->base.out;
    const uint32_t region = event->region;
    if (meaning == OG_REGION_PARALLEL && team_named_by(self, event) != OG_ANY_TEAM &&
        !(self->teams.count && OG_LAST(self->teams).awaits_region)) {
        fork_team(self, 0);
        self->forking_region = region;
    } else if (meaning == OG_REGION_PARALLEL) {
        enter_parallel(self, region);
    } else if (meaning == OG_REGION_CREATE) {
        self->creating_region = region;
    } else if (meaning == OG_REGION_LOCK_WAIT) {
        const og_site *site = og_site_of_region(&self->base, region);
        og_emit_at(out, site, OG_WAIT_BEGIN, og_acting_task(out),
                   og_attributes_of(&self->base, event).lock, wait_kinds[meaning]);
    } else if (out->current != OG_NO_TASK || self->base.out->archive->traits.is_recorded) {
        /* Other tracers also write a wait for a thread that idles in its pool, which is skipped. */
        const uint64_t task = og_acting_task(self->base.out);
        const og_site *site = og_site_of_region(&self->base, region);
        if (meaning == OG_REGION_TASKGROUP)
            og_emit_at(out, site, OG_TASKGROUP_BEGIN, task, OG_NO_TASK, 0);
        else
            og_emit_at(out, site, OG_WAIT_BEGIN, task, OG_NO_TASK, wait_kinds[meaning]);
    }
}

static void leave(reader *self, const og_event *event, og_openmp_region meaning)
{
    og_translator *out = self->base.out;
    if (meaning == OG_REGION_PARALLEL) {
        if (self->teams.count && OG_LAST(self->teams).has_no_events)
            end_team(self);
    } else if (meaning == OG_REGION_CREATE) {
        self->creating_region = OG_NONE;
    } else if (out->current != OG_NO_TASK && meaning == OG_REGION_TASKGROUP) {
        const bool is_marked = self->base.out->archive->traits.is_recorded;
        og_emit_at(out, NULL, OG_TASKGROUP_END, out->current, OG_NO_TASK,
                   is_marked * OG_WAIT_IS_MARKED);
    } else if (out->current != OG_NO_TASK) {
        og_emit_at(out, NULL, OG_WAIT_END, out->current, OG_NO_TASK,
                   og_attributes_of(&self->base, event).is_cancelled * OG_IS_CANCELLED);
    }
}

static void cross_region(reader *self, const og_event *event)
{
    const og_openmp_region meaning = og_class_of(&self->base, event);
    if (meaning == OG_REGION_IMPLICIT_TASK)
        cross_implicit_task(self, event);
    else if (meaning == OG_REGION_LOOP)
        cross_loop(self, event, OG_MARK_LOOP);
    else if (meaning == OG_REGION_SECTIONS)
        cross_loop(self, event, OG_MARK_SECTIONS);
    else if (event->direction == OG_ENTERS)
        enter(self, event, meaning);
    else
        leave(self, event, meaning);
}

static void stop(reader *self)
{
    uint32_t loop = OG_NONE;
    if (self->teams.count && OG_LAST(self->teams).implicit_task == self->base.out->current)
        loop = OG_LAST(self->teams).loop;
    const og_site *site = og_site_of_region(&self->base, loop);
    og_emit_at(self->base.out, site, OG_STOP, self->base.out->current, OG_NO_TASK, 0);
    self->base.out->thread.has_stopped = true;
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    const og_dialect *dialect = self->base.dialect;
    if (event->direction) {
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
    case OG_EVENT_PARAMETER_STRING:
        if (dialect->read_attributes && dialect->read_attributes(event).is_stop)
            stop(self);
        break;
    default:
        og_emit(self->base.out, OG_OBSOLETE_TASK_EVENT, OG_NO_TASK, OG_NO_TASK);
    }
}

static bool open_location(void *state, unsigned classes)
{
    (void)classes;
    reader *self = state;
    self->creating_region = self->forking_region = OG_NONE;
    return true;
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    OG_FREE(self->teams.items, self->suspended.items);
    og_id_map_free(&self->comms);
    free(self->times_begun.items);
}

const og_event_reader og_openmp_reader = {
    .classify = classify,
    .event_types =
        (const uint8_t[]){OG_EVENT_THREAD_FORK, OG_EVENT_THREAD_JOIN, OG_EVENT_THREAD_TEAM_BEGIN,
                          OG_EVENT_THREAD_TEAM_END, OG_EVENT_THREAD_TASK_CREATE,
                          OG_EVENT_THREAD_TASK_SWITCH, OG_EVENT_THREAD_TASK_COMPLETE,
                          OG_EVENT_PARAMETER_STRING, OG_EVENT_OMP_TASK_CREATE,
                          OG_EVENT_OMP_TASK_SWITCH, OG_EVENT_OMP_TASK_COMPLETE, 0},
    .state_bytes = sizeof(reader),
    .open = open_location,
    .event = take_event,
    .close = close_location,
};
