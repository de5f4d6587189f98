/* OTF2's own events for teams and tasks, which several producers write in their own way. */
#include "base/text.h"
#include "model/mpi_calls.h"
#include "model/thread_reader.h"

#include <otf2/OTF2_Definitions.h>

typedef struct {
    uint32_t requested, members;
    bool is_forked;
} team_size;

typedef struct {
    uint8_t *uses; /* by region */
    /* Of the process that is being collected. */
    og_namespace_numbers namespaces;
    og_id_map sized_teams;
    OG_ARRAY(team_size) sizes;
} events_state;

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

static og_region_use find_use(const og_archive *archive, const og_region *region)
{
    static const og_region_prefix pthread_calls[] = {
        {"pthread_join", OG_REGION_THREAD_JOIN},
        {"pthread_mutex_lock", OG_REGION_MUTEX_WAIT},
        {"pthread_mutex_timedlock", OG_REGION_MUTEX_WAIT},
        {"pthread_rwlock_rdlock", OG_REGION_MUTEX_WAIT},
        {"pthread_rwlock_wrlock", OG_REGION_MUTEX_WAIT},
        {"pthread_spin_lock", OG_REGION_MUTEX_WAIT},
        {"pthread_cond_wait", OG_REGION_CONDITION_WAIT},
        {"pthread_cond_timedwait", OG_REGION_CONDITION_WAIT},
        {"pthread_barrier_wait", OG_REGION_CONDITION_WAIT},
        {"sem_wait", OG_REGION_CONDITION_WAIT},
    };
    const og_thread_spelling *spelling = archive->producer->threads;
    const char *name = og_defined_string(archive->definitions, region->name);
    if (og_traits_of_call(archive, region))
        return OG_REGION_MPI;
    for (size_t i = 0; i < OG_COUNT(pthread_calls); i++)
        if (strcmp(name, pthread_calls[i].prefix) == 0)
            return pthread_calls[i].use;
    for (size_t i = 0; i < spelling->prefix_count; i++)
        if (og_starts_with(name, spelling->prefixes[i].prefix))
            return spelling->prefixes[i].use;
    return use_by_role(region);
}

static void begin_archive(void *state, const og_archive *archive)
{
    events_state *self = state;
    if (!archive->producer->threads)
        return;
    const og_definitions *definitions = archive->definitions;
    self->uses = og_resize(self->uses, definitions->regions.count, sizeof *self->uses);
    for (size_t i = 0; i < definitions->regions.count; i++)
        self->uses[i] = find_use(archive, &definitions->regions.items[i]);
}

static void *open_location(const void *state, og_translator *out, og_record_kind own_kind)
{
    const events_state *self = state;
    if (!out->archive->producer->threads)
        return NULL;
    return og_open_thread_reader(out, self->uses, own_kind);
}

static void add_namespace(events_state *self, og_collector *collector, const og_record *record)
{
    const uint32_t number =
        og_number_namespace(&self->namespaces, record->task, (uint32_t)record->other);
    if (number == collector->namespaces.count)
        OG_PUSH(collector->namespaces, (og_id_map){0});
    OG_PUSH(collector->local_namespaces, number);
}

static void check_team_size(events_state *self, const og_collector *collector,
                            const og_record *record)
{
    const uint32_t number = og_id_map_number(&self->sized_teams, record->other);
    if (number >= self->sizes.count)
        OG_PUSH(self->sizes, (team_size){0});
    team_size *size = &self->sizes.items[number];
    const bool forks = record->task != OG_NO_TASK;
    const bool is_forked_again = forks && size->is_forked;
    size->members++;
    if (forks) {
        size->is_forked = true;
        size->requested = (uint32_t)record->task;
    }
    if (!is_forked_again && (!size->requested || size->members <= size->requested))
        return;
    og_archive *archive = collector->archive;
    archive->is_refused = true;
    og_diagnose(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " is in one of several teams that have the same name",
                collector->location->id);
    og_set_cause(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                 "This tracer mixes up nested teams that start at the same time.");
    og_add_advice(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                  "trace with OMP_MAX_ACTIVE_LEVELS=1, or with Otter or Score-P");
}

static void refuse_old_tasks(const og_collector *collector)
{
    og_archive *archive = collector->archive;
    archive->is_refused = true;
    og_diagnose(archive->diagnosis, OG_UNSUPPORTED_TRACE,
                "location %" PRIu64 " has the task events of OTF2 1.1, which name no team",
                collector->location->id);
    og_add_advice(archive->diagnosis, OG_UNSUPPORTED_TRACE, "trace with Score-P 1.3 or later");
}

static void take_record(void *state, og_collector *collector, const og_record *record)
{
    if (record->detail == OG_NEW_NAMESPACE)
        add_namespace(state, collector, record);
    else if (collector->archive->is_refused)
        return;
    else if (record->detail == OG_TEAM_SIZE)
        check_team_size(state, collector, record);
    else
        refuse_old_tasks(collector);
}

static void end_process(void *state, og_collector *collector)
{
    (void)collector;
    events_state *self = state;
    og_namespace_numbers_free(&self->namespaces);
    og_id_map_free(&self->sized_teams);
    self->sizes.count = 0;
}

static void free_state(void *state)
{
    events_state *self = state;
    free(self->uses);
    free(self->sizes.items);
}

const og_paradigm og_thread_events = {
    .state_bytes = sizeof(events_state),
    .begin_archive = begin_archive,
    .open = open_location,
    .event = og_read_thread_event,
    .close = og_close_thread_reader,
    .record = take_record,
    .end_process = end_process,
    .free_state = free_state,
};
