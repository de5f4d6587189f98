/* Which task holds which lock, and the waits for OpenMP's locks. Locks make no edges. */
#include "base/text.h"
#include "import/events/libc_calls.h"
#include "import/events/mpi_calls.h"

#include <otf2/OTF2_Definitions.h>

/* The fields of the events. */
enum {
    MODEL,
    LOCK
};

typedef enum {
    NO_LOCK = 0,
    TAKES_LOCK = 1,     /* openmp.c or pthreads.c writes the wait, if there is one */
    WAITS_FOR_LOCK = 2, /* until the thread's next event */
    HOLDS_LOCK = 4,     /* the body of a critical or ordered, which may have no lock events */
    TAKES_TO_READ = 8,  /* as TAKES_LOCK */
    TAKES_TURN = 16,    /* beside TAKES_LOCK: it is an `ordered` */
} region_class;

typedef struct {
    og_reader_base base;
    uint32_t region; /* in which the next lock is taken, or OG_NONE */
    uint64_t held;   /* the lock that stands for the body that the thread is in, or 0 */
    bool is_waiting;
} reader;

static uint8_t classify(const og_archive *archive, const og_region *region)
{
    const char *name = og_defined_string(archive->definitions, region->name);
    const bool is_construct =
        region->role == OTF2_REGION_ROLE_CRITICAL || region->role == OTF2_REGION_ROLE_ORDERED;
    const og_site_kind call = og_kind_of_call(archive, region);
    if (call == OG_SITE_READ_LOCK)
        return TAKES_TO_READ;
    if (archive->traits.is_recorded && (is_construct || region->role == OTF2_REGION_ROLE_WRAPPER))
        return TAKES_LOCK | (region->role == OTF2_REGION_ROLE_ORDERED ? TAKES_TURN : 0);
    if (!archive->producer->dialect->has_true_roles || og_is_mpi_call(archive, region))
        return NO_LOCK;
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

static bool open_location(void *state, unsigned classes)
{
    reader *self = state;
    self->region = OG_NONE;
    return classes & (TAKES_LOCK | TAKES_TO_READ | WAITS_FOR_LOCK);
}

static void acquire(const reader *self, uint64_t lock)
{
    const og_site *site = og_site_of_region(&self->base, self->region);
    const bool reads = site && self->base.classes[self->region] == TAKES_TO_READ;
    og_emit_mark(self->base.out, site, reads ? OG_MARK_ACQUIRE_SHARED : OG_MARK_ACQUIRE, lock);
}

static void end_wait(reader *self)
{
    if (self->is_waiting)
        og_emit(self->base.out, OG_WAIT_END, self->base.out->current, OG_NO_TASK);
    self->is_waiting = false;
}

static void enter(reader *self, uint32_t region)
{
    const region_class class = self->base.classes[region];
    if (class == HOLDS_LOCK && self->is_waiting) {
        self->held = (uint64_t)1 << 62 | region;
        acquire(self, self->held);
    }
    end_wait(self);
    if (class & (TAKES_LOCK | TAKES_TO_READ | WAITS_FOR_LOCK))
        self->region = region;
    /* A wait inside an MPI call is a part of the call's own. */
    if (class == WAITS_FOR_LOCK && !self->base.out->thread.mpi_depth &&
        self->base.out->current != OG_NO_TASK) {
        const og_site *site = og_site_of_region(&self->base, self->region);
        og_emit_at(self->base.out, site, OG_WAIT_BEGIN, self->base.out->current, 0, OG_WAIT_LOCK);
        self->is_waiting = true;
    }
}

static void leave(reader *self, uint32_t region)
{
    if (self->held && (uint32_t)self->held == region) {
        og_emit_mark(self->base.out, NULL, OG_MARK_RELEASE, self->held);
        self->held = 0;
    }
}

/* The recorder's ids are the same for all models of threading. */
static uint64_t lock_of(const reader *self, const og_event *event)
{
    if (!self->base.out->archive->traits.is_recorded)
        return event->fields[MODEL] << 32 | event->fields[LOCK];
    const uint64_t shared = og_attributes_of(&self->base, event).object;
    return shared ? shared : event->fields[LOCK];
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    if (event->type == OG_EVENT_METRIC)
        return;
    if (event->region != OG_NONE && event->direction == OG_ENTERS) {
        enter(self, event->region);
        return;
    }
    if (event->region != OG_NONE)
        leave(self, event->region);
    else if (event->type == OG_EVENT_THREAD_ACQUIRE_LOCK)
        acquire(self, lock_of(self, event));
    else if (event->type == OG_EVENT_THREAD_RELEASE_LOCK)
        og_emit_mark(self->base.out, NULL, OG_MARK_RELEASE, lock_of(self, event));
    else if (event->type == OG_EVENT_PARAMETER_STRING && self->region != OG_NONE &&
             self->base.classes[self->region] & TAKES_TURN)
        og_emit(self->base.out, OG_STOP_IN_ORDERED, OG_NO_TASK, OG_NO_TASK);
    end_wait(self);
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    end_wait(state);
}

const og_event_reader og_lock_reader = {
    .classify = classify,
    .takes_all_events = true,
    .state_bytes = sizeof(reader),
    .open = open_location,
    .event = take_event,
    .close = close_location,
};
