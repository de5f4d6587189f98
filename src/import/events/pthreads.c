/* Pthreads: their creation, beginning, end and joining, and the calls of libc with which threads
 * and processes wait for each other. */
#include "base/text.h"
#include "import/events/libc_calls.h"
#include "import/events/threads.h"

/* The fields of the events. */
enum {
    COMM,
    SEQUENCE_COUNT
};

/* A call's class is its og_site_kind, and this for a variant: a signal that wakes one thread, a
 * wait with a timeout, or a blocking call that reads. */
enum {
    IS_VARIANT = 128
};

typedef struct {
    og_reader_base base;
    bool runs_pthread;    /* the thread's initial task is one */
    uint8_t waiting_call; /* the kind of the call that the thread waits in, or 0 */
    const og_site *creation;
} reader;

static uint8_t classify(const og_archive *archive, const og_region *region)
{
    const char *name = og_defined_string(archive->definitions, region->name);
    const og_site_kind kind = og_kind_of_call(archive, region);
    bool is_variant = og_ends_with(name, "_signal") || og_ends_with(name, "_timedwait");
    if (kind == OG_SITE_BLOCKING)
        is_variant = strstr(name, "read") || strstr(name, "poll") || strstr(name, "select");
    return kind ? kind + is_variant * IS_VARIANT : 0;
}

/* A pthread's id may pass 32 bits, so its upper half goes into the namespace. */
static uint64_t name_pthread(og_translator *out, uint64_t comm, uint64_t count)
{
    if (count == UINT64_MAX || comm == OG_NONE)
        return og_name_unnamed_task(out);
    return og_name_task(out, og_hash(OG_ANY_TEAM, comm), count >> 32, (uint32_t)count);
}

static uint64_t pthread_of(og_translator *out, const og_event *event)
{
    return name_pthread(out, event->fields[COMM], event->fields[SEQUENCE_COUNT]);
}

static void begin_pthread(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    if (out->thread.initial_task != OG_NO_TASK || out->current != OG_NO_TASK ||
        (event->fields[COMM] == OG_NONE && !self->base.dialect->has_bare_threads))
        return;
    out->thread.initial_task = pthread_of(out, event);
    self->runs_pthread = true;
    const uint32_t creation = out->archive->traits.is_recorded
                                  ? og_defined(out->archive->definitions, OG_DEF_REGION,
                                               og_attributes_of(&self->base, event).region)
                                  : OG_NONE;
    og_emit_at(out, og_site_of_region(&self->base, creation), OG_BEGIN_THREAD,
               out->thread.initial_task, OG_NO_TASK, 0);
    og_switch_to(out, out->thread.initial_task);
}

/* One location may run many pthreads, one after another. */
static void end_pthread(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    if (!self->runs_pthread || out->thread.team_depth)
        return;
    og_end_task(out, out->thread.initial_task, OG_NO_TASK,
                og_attributes_of(&self->base, event).is_cancelled);
    out->thread.initial_task = OG_NO_TASK;
    out->thread.idle_since = out->time;
    self->runs_pthread = false;
}

static void join_pthread(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    const uint64_t task = og_acting_task(out);
    if (!self->waiting_call)
        og_emit_at(out, NULL, OG_WAIT_BEGIN, task, OG_NO_TASK, OG_WAIT_THREAD);
    og_emit(out, OG_JOIN_THREAD, task, pthread_of(out, event));
    self->waiting_call = 0;
}

static void begin_sync(og_translator *out, const og_site *site, og_sync_kind kind,
                       const og_recorder_attributes *attributes)
{
    og_emit_at(out, site, OG_SYNC_BEGIN, out->current, attributes->object, kind);
    if (attributes->count)
        og_emit(out, OG_SYNC_COUNT, out->current, attributes->count);
}

static void begin_wait(og_translator *out, const og_site *site, uint8_t class,
                       const og_recorder_attributes *attributes)
{
    const uint64_t object = attributes->object;
    switch (class % IS_VARIANT) {
    case OG_SITE_THREAD_JOIN:
        og_emit_at(out, site, OG_WAIT_BEGIN, out->current, 0, OG_WAIT_THREAD);
        if (object)
            og_emit(out, OG_AWAIT_THREAD, out->current, name_pthread(out, 0, object));
        break;
    case OG_SITE_CONDITION_WAIT:
        begin_sync(out, site, OG_CONDITION_WAIT, attributes);
        break;
    case OG_SITE_THREAD_BARRIER:
        begin_sync(out, site, OG_BARRIER_WAIT, attributes);
        break;
    case OG_SITE_SEMAPHORE_WAIT:
        begin_sync(out, site, OG_SEMAPHORE_WAIT, attributes);
        break;
    case OG_SITE_CHILD_WAIT:
        og_emit_at(out, site, OG_CHILD_WAIT_BEGIN, out->current, object, OG_REAP_CALL);
        break;
    case OG_SITE_BLOCKING:
        og_emit_at(out, site, OG_CHILD_WAIT_BEGIN, out->current, 0,
                   class & IS_VARIANT ? OG_READ_CALL : OG_SLEEP_CALL);
        break;
    default:
        og_emit_at(out, site, OG_WAIT_BEGIN, out->current, object ? object : attributes->lock,
                   OG_WAIT_LOCK);
    }
    if (attributes->has_timeout)
        og_emit_mark(out, NULL, OG_MARK_TIMEOUT, 0);
    if (attributes->holder)
        og_emit_mark(out, NULL, OG_MARK_HOLDER, attributes->holder - 1);
}

static void enter_call(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    const uint8_t class = og_class_of(&self->base, event);
    const og_site_kind kind = class % IS_VARIANT;
    og_recorder_attributes attributes = og_attributes_of(&self->base, event);
    const og_site *site = NULL;
    if (out->archive->traits.is_recorded) {
        /* The thread has run tasks, and is between two. */
        if (out->current == OG_NO_TASK && out->thread.namespaces.pairs.count)
            return;
        site = og_site_of_region(&self->base, event->region);
        og_acting_task(out);
    } else if (self->waiting_call || out->thread.mpi_depth || out->current == OG_NO_TASK ||
               (self->base.dialect->sees_runtime_calls && out->thread.team_depth)) {
        /* A call that MPI or the OpenMP runtime makes is a part of their own wait. */
        return;
    } else {
        attributes.count = class == OG_SITE_CONDITION_SIGNAL + IS_VARIANT;
    }
    if (kind == OG_SITE_THREAD_CREATE) {
        self->creation = site;
    } else if (kind == OG_SITE_SPAWN) {
        og_emit_at(out, site, OG_SPAWN, out->current, attributes.object, 0);
    } else if (kind == OG_SITE_CONDITION_SIGNAL || kind == OG_SITE_SEMAPHORE_POST) {
        begin_sync(out, site,
                   kind == OG_SITE_SEMAPHORE_POST ? OG_SEMAPHORE_POST : OG_CONDITION_SIGNAL,
                   &attributes);
    } else {
        begin_wait(out, site, class, &attributes);
        self->waiting_call = kind;
    }
}

static void leave_wait(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    const og_recorder_attributes attributes = og_attributes_of(&self->base, event);
    /* Other tracers do not say whether a wait has timed out. */
    const bool has_failed =
        attributes.is_cancelled ||
        (!out->archive->traits.is_recorded && og_class_of(&self->base, event) & IS_VARIANT);
    if (self->waiting_call >= OG_SITE_CHILD_WAIT)
        og_emit_at(out, NULL, OG_CHILD_WAIT_END, out->current, attributes.object,
                   (has_failed && out->archive->traits.window.is_cut) * OG_IS_CANCELLED);
    else if (self->waiting_call >= OG_SITE_THREAD_BARRIER)
        og_emit_at(out, NULL, OG_SYNC_END, out->current, OG_NO_TASK, has_failed * OG_IS_CANCELLED);
    else
        og_emit(out, OG_WAIT_END, out->current, OG_NO_TASK);
    self->waiting_call = 0;
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    og_translator *out = self->base.out;
    if (event->type == OG_EVENT_THREAD_CREATE) {
        const uint64_t creator = og_acting_task(out);
        og_emit_at(out, self->creation, OG_CREATE_THREAD, creator, pthread_of(out, event), 0);
    } else if (event->type == OG_EVENT_THREAD_BEGIN) {
        begin_pthread(self, event);
    } else if (event->type == OG_EVENT_THREAD_END) {
        end_pthread(self, event);
    } else if (event->type == OG_EVENT_THREAD_WAIT) {
        join_pthread(self, event);
    } else if (event->direction == OG_ENTERS) {
        enter_call(self, event);
    } else if (og_class_of(&self->base, event) % IS_VARIANT == self->waiting_call) {
        leave_wait(self, event);
    }
}

const og_event_reader og_pthread_reader = {
    .classify = classify,
    .event_types = (const uint8_t[]){OG_EVENT_THREAD_CREATE, OG_EVENT_THREAD_BEGIN,
                                     OG_EVENT_THREAD_END, OG_EVENT_THREAD_WAIT, 0},
    .state_bytes = sizeof(reader),
    .event = take_event,
};
