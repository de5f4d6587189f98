#include "producer/thread_events.h"

#include "base/text.h"

#include <inttypes.h>
#include <otf2/OTF2_Definitions.h>

/* This thread's part in a team. */
typedef struct {
    uint64_t team, implicit_task;
    size_t first_suspended; /* where its tasks begin on the thread's stack */
    size_t fork_record;     /* until the region's Enter gives the fork its place; else SIZE_MAX */
    bool is_master, awaits_region;
    bool has_no_events; /* a parallel region that is entered without team events */
} membership;

typedef struct {
    uint32_t requested, members;
    bool is_forked;
} team_size;

/* Ids that we give out, since the trace names a task by several numbers. */
typedef struct {
    og_id_map teams;   /* by communicator and by how often it has begun */
    og_id_map threads; /* by team and thread */
    og_id_map tasks;   /* by that and generation */
    OG_ARRAY(team_size) sizes;
    uint32_t next_task;
} process_ids;

typedef struct {
    const og_thread_habits *habits;
    uint8_t *uses; /* by region */
    process_ids ids;

    bool has_begun;
    uint64_t idle_since;
    uint64_t initial_task;
    OG_ARRAY(membership) memberships;
    OG_ARRAY(uint64_t) suspended; /* the tasks that wait for this thread, the next one last */
    og_id_map comms;
    og_indices times_begun; /* for each of `comms` */
    uint32_t creation_site;
    uint32_t requested;
    bool is_forking;
} thread_events;

static og_region_use use_by_role(const og_region *region)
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

static og_region_use find_use(const og_definitions *definitions, const og_thread_habits *habits,
                              const og_region *region)
{
    const char *name = og_defined_string(definitions, region->name);
    for (size_t i = 0; i < habits->prefix_count; i++)
        if (og_starts_with(name, habits->prefixes[i].prefix))
            return habits->prefixes[i].use;
    return use_by_role(region);
}

void *og_thread_events_start(og_translator *out, const og_thread_habits *habits)
{
    const og_definitions *definitions = out->definitions;
    thread_events *self = og_alloc(1, sizeof *self);
    self->habits = habits;
    self->uses = og_alloc(definitions->regions.count, sizeof *self->uses);
    for (size_t i = 0; i < definitions->regions.count; i++)
        self->uses[i] = find_use(definitions, habits, &definitions->regions.items[i]);
    out->needs.regions = self->uses;
    out->diagnosis->hides_dependences = !habits->records_everything;
    return self;
}

static og_region_use use_of(const og_translator *out, uint32_t index)
{
    const thread_events *self = out->state;
    return index == OG_NONE ? OG_REGION_OTHER : self->uses[index];
}

static uint32_t site_of(const og_translator *out, uint32_t index)
{
    const thread_events *self = out->state;
    const og_definitions *definitions = out->definitions;
    const og_region *region = &definitions->regions.items[index];
    if (!self->habits->has_source_locations)
        return OG_NONE;
    og_site site = {OG_NONE, OG_NONE, OG_NONE, region->line};
    if (self->habits->records_everything)
        site.function = og_defined(definitions, OG_DEF_STRING, region->description);
    if ((region->line || self->habits->records_everything) &&
        *og_defined_string(definitions, region->file))
        site.file = og_defined(definitions, OG_DEF_STRING, region->file);
    else
        site.label = og_defined(definitions, OG_DEF_STRING, region->name);
    return og_site_intern(definitions->names, site);
}

static uint32_t dense(og_id_map *map, uint64_t high, uint32_t low)
{
    return og_id_map_intern(map, high << 32 | low, (uint32_t)map->count);
}

static void start_initial_task(og_translator *out)
{
    thread_events *self = out->state;
    const uint64_t now = out->time;
    out->time = self->idle_since;
    if (self->initial_task == OG_NO_TASK) {
        self->initial_task = self->ids.next_task++;
        og_emit_step(out, OG_INITIAL, self->initial_task);
    }
    og_switch_to(out, self->initial_task);
    out->time = now;
}

/* A thread that acts outside any team, as a pthread may, has an initial task of its own. */
static uint64_t acting_task(og_translator *out)
{
    if (out->current == OG_NO_TASK)
        start_initial_task(out);
    return out->current;
}

static void forget_ids(process_ids *ids)
{
    og_id_map_free(&ids->teams);
    og_id_map_free(&ids->threads);
    og_id_map_free(&ids->tasks);
    free(ids->sizes.items);
    *ids = (process_ids){0};
}

static void begin_location(og_translator *out)
{
    thread_events *self = out->state;
    self->has_begun = true;
    self->idle_since = out->time;
    self->initial_task = OG_NO_TASK;
    self->creation_site = OG_NONE;
    if (out->starts_process) {
        forget_ids(&self->ids);
        start_initial_task(out);
    }
}

static void suspend_for(og_translator *out, uint64_t next)
{
    thread_events *self = out->state;
    OG_PUSH(self->suspended, out->current);
    og_switch_to(out, next);
}

static void fork_team(og_translator *out, uint32_t requested)
{
    thread_events *self = out->state;
    acting_task(out);
    self->is_forking = true;
    self->requested = requested;
}

/* Teams with the same threads share a communicator, and each thread sees every run of it. */
static uint32_t name_team(thread_events *self, uint32_t comm)
{
    const uint32_t slot = dense(&self->comms, 0, comm);
    if (slot == self->times_begun.count)
        OG_PUSH(self->times_begun, 0);
    const uint32_t team = dense(&self->ids.teams, comm, self->times_begun.items[slot]++);
    if (team == self->ids.sizes.count)
        OG_PUSH(self->ids.sizes, (team_size){0});
    return team;
}

static void check_team_size(og_translator *out, team_size *size)
{
    const thread_events *self = out->state;
    const bool is_forked_again = self->is_forking && size->is_forked;
    size->members++;
    size->is_forked = size->is_forked || self->is_forking;
    size->requested = self->is_forking ? self->requested : size->requested;
    if (!self->habits->numbers_tasks_by_process || out->is_refused ||
        !(is_forked_again || (size->requested && size->members > size->requested)))
        return;
    out->is_refused = true;
    og_diagnose(out->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " is in one of several teams that have the same name",
                out->location->id);
    og_set_cause(out->diagnosis, OG_UNSUPPORTED_TRACE,
                 "This tracer mixes up nested teams that start at the same time.");
    og_add_advice(out->diagnosis, OG_UNSUPPORTED_TRACE,
                  "trace with OMP_MAX_ACTIVE_LEVELS=1, or with Otter or Score-P");
}

static void begin_team(og_translator *out, uint64_t team, uint64_t implicit_task,
                       bool has_no_events)
{
    thread_events *self = out->state;
    membership added = {.team = team,
                        .implicit_task = implicit_task,
                        .first_suspended = self->suspended.count + 1,
                        .fork_record = SIZE_MAX,
                        .is_master = self->is_forking,
                        .awaits_region = true,
                        .has_no_events = has_no_events};
    if (added.is_master) {
        og_emit(out, OG_FORK, out->current, team, OG_NONE, 0);
        added.fork_record = OG_LAST(out->records->timelines).records.count - 1;
    }
    self->is_forking = false;
    og_emit(out, OG_MEMBER, added.implicit_task, team, OG_NONE, 0);
    OG_PUSH(self->memberships, added);
    suspend_for(out, added.implicit_task);
}

static void end_team(og_translator *out)
{
    thread_events *self = out->state;
    if (!self->memberships.count) {
        og_diagnose(out->diagnosis, OG_UNBALANCED_REGION,
                    "location %" PRIu64 " ends a team that it has not begun", out->location->id);
        return;
    }
    const membership ended = self->memberships.items[--self->memberships.count];
    self->suspended.count = ended.first_suspended - 1;
    og_end_task(out, ended.implicit_task, self->suspended.items[self->suspended.count], 0);
    if (ended.is_master)
        og_emit(out, OG_JOIN, out->current, ended.team, OG_NONE, 0);
    self->idle_since = out->time;
}

static void enter_parallel(og_translator *out, uint32_t region)
{
    thread_events *self = out->state;
    if (!self->memberships.count || !OG_LAST(self->memberships).awaits_region) {
        /* Nothing says which other threads take part, so this one is the whole team. */
        fork_team(out, 1);
        const uint32_t task = self->ids.next_task++;
        begin_team(out, (uint64_t)1 << 32 | task, task, true);
    }
    membership *team = &OG_LAST(self->memberships);
    team->awaits_region = false;
    if (team->fork_record != SIZE_MAX)
        OG_LAST(out->records->timelines).records.items[team->fork_record].site =
            site_of(out, region);
}

static uint64_t number_task(thread_events *self, uint32_t scope, uint32_t thread,
                            uint32_t generation)
{
    const uint64_t creator = dense(&self->ids.threads, scope, thread);
    const uint32_t task =
        og_id_map_intern(&self->ids.tasks, creator << 32 | generation, self->ids.next_task);
    self->ids.next_task += task == self->ids.next_task;
    return task;
}

static uint64_t name_task(og_translator *out, const og_event *event)
{
    thread_events *self = out->state;
    const og_thread_habits *habits = self->habits;
    const membership *team = self->memberships.count ? &OG_LAST(self->memberships) : NULL;
    /* The thread of generation 0 is no rank in the team, and may be anything. */
    if (!habits->numbers_tasks_by_process && event->generation == 0 &&
        event->kind != OG_EVENT_TASK_CREATE)
        return team ? team->implicit_task : self->initial_task;
    const bool is_by_team =
        team && !habits->numbers_tasks_by_process && !habits->records_everything;
    return number_task(self, is_by_team ? (uint32_t)team->team : OG_NONE, event->thread,
                       event->generation);
}

static void join_team(og_translator *out, const og_event *event, const og_thread_extras *extras)
{
    thread_events *self = out->state;
    if (self->habits->records_everything) {
        begin_team(out, extras->team,
                   number_task(self, OG_NONE, (uint32_t)out->location->id, extras->generation),
                   false);
        return;
    }
    const uint32_t team = name_team(self, event->comm);
    check_team_size(out, &self->ids.sizes.items[team]);
    begin_team(out, team, self->ids.next_task++, false);
}

static void create_task(og_translator *out, const og_event *event, const og_thread_extras *extras)
{
    thread_events *self = out->state;
    uint64_t parent = acting_task(out);
    if (extras->parent != OG_NO_TASK)
        parent = (uint32_t)extras->parent
                     ? number_task(self, OG_NONE, (uint32_t)(extras->parent >> 32),
                                   (uint32_t)extras->parent)
                     : self->initial_task;
    og_emit(out, OG_CREATE, parent, name_task(out, event), self->creation_site,
            extras->is_undeferred ? OG_IS_UNDEFERRED : 0);
}

static size_t suspended_in_team(const thread_events *self)
{
    return self->suspended.count -
           (self->memberships.count ? OG_LAST(self->memberships).first_suspended : 0);
}

static void switch_task(og_translator *out, uint64_t next)
{
    thread_events *self = out->state;
    if (next == out->current)
        return;
    const bool is_host = self->memberships.count ? next == OG_LAST(self->memberships).implicit_task
                                                 : next == self->initial_task;
    if (is_host)
        self->suspended.count -= suspended_in_team(self);
    else if (suspended_in_team(self) && OG_LAST(self->suspended) == next)
        self->suspended.count--;
    else
        OG_PUSH(self->suspended, out->current);
    og_switch_to(out, next);
}

/* Not every producer switches back to the task that was suspended. */
static void complete_task(og_translator *out, uint64_t task, bool is_cancelled)
{
    thread_events *self = out->state;
    uint64_t next = out->current;
    if (task == out->current)
        next =
            suspended_in_team(self) ? self->suspended.items[--self->suspended.count] : OG_NO_TASK;
    og_end_task(out, task, next, is_cancelled ? OG_IS_CANCELLED : 0);
}

static void enter(og_translator *out, uint32_t region)
{
    static const og_wait_kind wait_kinds[] = {
        [OG_REGION_TASKWAIT] = OG_WAIT_CHILDREN,
        [OG_REGION_TASKWAIT_DEPEND] = OG_WAIT_DEPENDENCES,
        [OG_REGION_TASKGROUP_WAIT] = OG_WAIT_GROUP,
        [OG_REGION_BARRIER] = OG_WAIT_BARRIER,
    };
    thread_events *self = out->state;
    const og_region_use use = use_of(out, region);
    if (use == OG_REGION_PARALLEL)
        enter_parallel(out, region);
    else if (use == OG_REGION_CREATE)
        self->creation_site = site_of(out, region);
    else if (use == OG_REGION_OTHER || out->current == OG_NO_TASK)
        return;
    else if (use == OG_REGION_TASKGROUP)
        og_emit(out, OG_GROUP_BEGIN, out->current, OG_NO_TASK, site_of(out, region), 0);
    else
        og_emit(out, OG_WAIT_BEGIN, out->current, OG_NO_TASK, site_of(out, region),
                wait_kinds[use]);
}

static void leave(og_translator *out, uint32_t region)
{
    thread_events *self = out->state;
    const og_region_use use = use_of(out, region);
    if (use == OG_REGION_PARALLEL) {
        if (self->memberships.count && OG_LAST(self->memberships).has_no_events)
            end_team(out);
    } else if (use == OG_REGION_CREATE) {
        self->creation_site = OG_NONE;
    } else if (use != OG_REGION_OTHER && out->current != OG_NO_TASK) {
        og_emit(out, use == OG_REGION_TASKGROUP ? OG_GROUP_END : OG_WAIT_END, out->current,
                OG_NO_TASK, OG_NONE, self->habits->records_everything ? OG_WAIT_IS_MARKED : 0);
    }
}

static void refuse_old_tasks(og_translator *out)
{
    if (out->is_refused)
        return;
    out->is_refused = true;
    og_diagnose(out->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " has the task events of OTF2 1.1, which name no team",
                out->location->id);
    og_add_advice(out->diagnosis, OG_UNSUPPORTED_TRACE, "trace with Score-P 1.3 or later");
}

void og_thread_events_translate(og_translator *out, const og_event *event)
{
    og_thread_events_translate_with(out, event, &(og_thread_extras){.parent = OG_NO_TASK});
}

void og_thread_events_translate_with(og_translator *out, const og_event *event,
                                     const og_thread_extras *extras)
{
    thread_events *self = out->state;
    if (!self->has_begun)
        begin_location(out);
    switch (event->kind) {
    case OG_EVENT_ENTER:
        enter(out, event->region);
        break;
    case OG_EVENT_LEAVE:
        leave(out, event->region);
        break;
    case OG_EVENT_FORK:
        fork_team(out, event->thread);
        break;
    case OG_EVENT_JOIN:
        self->is_forking = false;
        break;
    case OG_EVENT_TEAM_BEGIN:
        join_team(out, event, extras);
        break;
    case OG_EVENT_TEAM_END:
        end_team(out);
        break;
    case OG_EVENT_TASK_CREATE:
        create_task(out, event, extras);
        break;
    case OG_EVENT_TASK_SWITCH:
        switch_task(out, name_task(out, event));
        break;
    case OG_EVENT_TASK_COMPLETE:
        complete_task(out, name_task(out, event), extras->is_cancelled);
        break;
    case OG_EVENT_OLD_TASK:
        refuse_old_tasks(out);
        break;
    default:
        break;
    }
}

void og_thread_events_end_location(og_translator *out, bool is_whole)
{
    thread_events *self = out->state;
    if (!self->has_begun)
        begin_location(out);
    if (is_whole && self->initial_task != OG_NO_TASK)
        og_end_task(out, self->initial_task, OG_NO_TASK, 0);
    self->has_begun = self->is_forking = false;
    self->memberships.count = self->suspended.count = self->times_begun.count = 0;
    og_id_map_free(&self->comms);
}

void og_thread_events_finish(og_translator *out)
{
    thread_events *self = out->state;
    forget_ids(&self->ids);
    free(self->uses);
    free(self->memberships.items);
    free(self->suspended.items);
    free(self->times_begun.items);
    free(self);
}
