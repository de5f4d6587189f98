/* Who holds which lock, and the waits for OpenMP's. They make no edges. */
#include "base/text.h"
#include "model/mpi_calls.h"
#include "model/paradigm.h"

#include <otf2/OTF2_Definitions.h>

/* The fields of the events. */
enum {
    MODEL = 0,
    LOCK = 1
};

typedef enum {
    NO_LOCK,
    TAKES_LOCK,     /* thread_reader.c knows any wait */
    WAITS_FOR_LOCK, /* until the thread's next event */
    HOLDS_LOCK,     /* the body of a critical or ordered, which may have no events of a lock */
    CALLS_MPI,
} region_use;

typedef struct {
    uint8_t *uses; /* by region */
    bool has_locks;
} locks_state;

typedef struct {
    og_translator *out;
    const uint8_t *uses;
    uint32_t region;    /* where the next lock is taken, or OG_NONE */
    uint32_t mpi_depth; /* a wait there is a part of the call's */
    uint64_t held;      /* by being in a body; or 0 */
    bool is_waiting;
} reader;

static region_use find_use(const og_archive *archive, const og_region *region)
{
    const og_thread_spelling *spelling = archive->producer->threads;
    const char *name = og_defined_string(archive->definitions, region->name);
    const bool is_construct =
        region->role == OTF2_REGION_ROLE_CRITICAL || region->role == OTF2_REGION_ROLE_ORDERED;
    if (spelling->extras && (is_construct || region->role == OTF2_REGION_ROLE_WRAPPER))
        return TAKES_LOCK;
    if (!spelling->has_true_roles)
        return NO_LOCK;
    if (og_traits_of_call(archive, region))
        return CALLS_MPI;
    if (is_construct || og_starts_with(name, "omp_set_lock") ||
        og_starts_with(name, "omp_set_nest_lock"))
        return WAITS_FOR_LOCK;
    if (region->role == OTF2_REGION_ROLE_CRITICAL_SBLOCK ||
        region->role == OTF2_REGION_ROLE_ORDERED_SBLOCK)
        return HOLDS_LOCK;
    if ((og_starts_with(name, "omp_test") || og_starts_with(name, "pthread_")) &&
        og_ends_with(name, "lock") && !og_ends_with(name, "unlock"))
        return TAKES_LOCK;
    return NO_LOCK;
}

static void begin_archive(void *state, const og_archive *archive)
{
    locks_state *self = state;
    const og_definitions *definitions = archive->definitions;
    self->has_locks = false;
    if (!archive->producer->threads)
        return;
    self->uses = og_resize(self->uses, definitions->regions.count, sizeof *self->uses);
    for (size_t i = 0; i < definitions->regions.count; i++) {
        self->uses[i] = find_use(archive, &definitions->regions.items[i]);
        self->has_locks |= self->uses[i] == TAKES_LOCK || self->uses[i] == WAITS_FOR_LOCK;
    }
}

static void *open_location(const void *state, og_translator *out, og_record_kind own_kind)
{
    (void)own_kind;
    const locks_state *locks = state;
    if (!locks->has_locks)
        return NULL;
    reader *self = og_alloc(1, sizeof *self);
    *self = (reader){out, locks->uses, .region = OG_NONE};
    return self;
}

static og_site site_of(const reader *self)
{
    const og_archive *archive = self->out->archive;
    if (self->region == OG_NONE)
        return OG_NO_SITE;
    return og_site_of_region(archive, &archive->definitions->regions.items[self->region]);
}

static void acquire(const reader *self, uint64_t lock)
{
    const og_site site = site_of(self);
    og_emit_mark(self->out, &site, OG_MARK_ACQUIRE, lock);
}

static void end_wait(reader *self)
{
    if (self->is_waiting)
        og_emit(self->out, OG_WAIT_END, self->out->current, OG_NO_TASK);
    self->is_waiting = false;
}

static void enter(reader *self, uint32_t region)
{
    const region_use use = self->uses[region];
    if (use == HOLDS_LOCK && self->is_waiting) {
        self->held = (uint64_t)1 << 62 | region;
        acquire(self, self->held);
    }
    end_wait(self);
    self->mpi_depth += use == CALLS_MPI;
    if (use == TAKES_LOCK || use == WAITS_FOR_LOCK)
        self->region = region;
    if (use == WAITS_FOR_LOCK && !self->mpi_depth && self->out->current != OG_NO_TASK) {
        const og_site site = site_of(self);
        og_emit_at(self->out, &site, OG_WAIT_BEGIN, self->out->current, 0, OG_WAIT_LOCK);
        self->is_waiting = true;
    }
}

static void leave(reader *self, uint32_t region)
{
    if (self->uses[region] == CALLS_MPI && self->mpi_depth)
        self->mpi_depth--;
    if (self->held && (uint32_t)self->held == region) {
        og_emit_mark(self->out, NULL, OG_MARK_RELEASE, self->held);
        self->held = 0;
    }
}

static uint64_t lock_of(const og_event *event)
{
    return event->fields[MODEL] << 32 | event->fields[LOCK];
}

static void take_event(void *data, const og_event *event)
{
    reader *self = data;
    if (event->type == OG_EVENT_METRIC)
        return;
    if (event->region != OG_NONE && event->direction == OG_ENTERS) {
        enter(self, event->region);
        return;
    }
    if (event->region != OG_NONE)
        leave(self, event->region);
    else if (event->type == OG_EVENT_THREAD_ACQUIRE_LOCK)
        acquire(self, lock_of(event));
    else if (event->type == OG_EVENT_THREAD_RELEASE_LOCK)
        og_emit_mark(self->out, NULL, OG_MARK_RELEASE, lock_of(event));
    end_wait(self);
}

static void close_location(void *data, bool is_whole)
{
    (void)is_whole;
    end_wait(data);
    free(data);
}

static void free_state(void *state)
{
    locks_state *self = state;
    free(self->uses);
}

const og_paradigm og_locks_paradigm = {
    .state_bytes = sizeof(locks_state),
    .begin_archive = begin_archive,
    .open = open_location,
    .event = take_event,
    .close = close_location,
    .free_state = free_state,
};
