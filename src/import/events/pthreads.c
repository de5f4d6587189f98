/* Pthreads: their creation, beginning, end and joining, and the calls in which they wait. */
#include "import/events/threads.h"

/* The fields of the events. */
enum {
    COMM,
    SEQUENCE_COUNT
};

typedef struct {
    og_reader_base base;
    bool runs_pthread;    /* the thread's initial task is one */
    uint8_t waiting_call; /* the class of the call that the thread waits in, or 0 */
} reader;

/* A call's class is the kind of its wait. */
static uint8_t classify(const og_archive *archive, const og_region *region)
{
    static const struct {
        const char *name;
        og_wait_kind wait;
    } calls[] = {
        {"pthread_join", OG_WAIT_THREAD},
        {"pthread_mutex_lock", OG_WAIT_LOCK},
        {"pthread_mutex_timedlock", OG_WAIT_LOCK},
        {"pthread_rwlock_rdlock", OG_WAIT_LOCK},
        {"pthread_rwlock_wrlock", OG_WAIT_LOCK},
        {"pthread_spin_lock", OG_WAIT_LOCK},
        {"pthread_cond_wait", OG_WAIT_CONDITION},
        {"pthread_cond_timedwait", OG_WAIT_CONDITION},
        {"pthread_barrier_wait", OG_WAIT_CONDITION},
        {"sem_wait", OG_WAIT_CONDITION},
    };
    const char *name = og_defined_string(archive->definitions, region->name);
    for (size_t i = 0; i < OG_COUNT(calls); i++)
        if (strcmp(name, calls[i].name) == 0)
            return calls[i].wait;
    return 0;
}

/* A pthread's id may pass 32 bits, so its upper half goes into the namespace. */
static uint64_t name_pthread(og_translator *out, const og_event *event)
{
    const uint64_t count = event->fields[SEQUENCE_COUNT];
    if (count == UINT64_MAX || event->fields[COMM] == OG_NONE)
        return og_name_unnamed_task(out);
    return og_name_task(out, og_hash(OG_ANY_TEAM, event->fields[COMM]), count >> 32,
                        (uint32_t)count);
}

static void begin_pthread(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    if (out->thread.initial_task != OG_NO_TASK || out->current != OG_NO_TASK ||
        (event->fields[COMM] == OG_NONE && !self->base.dialect->has_bare_threads))
        return;
    out->thread.initial_task = name_pthread(out, event);
    self->runs_pthread = true;
    og_emit(out, OG_BEGIN_THREAD, out->thread.initial_task, OG_NO_TASK);
    og_switch_to(out, out->thread.initial_task);
}

/* One location may run many pthreads, one after another. */
static void end_pthread(reader *self)
{
    og_translator *out = self->base.out;
    if (!self->runs_pthread || out->thread.team_depth)
        return;
    og_end_task(out, out->thread.initial_task, OG_NO_TASK, false);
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
    og_emit(out, OG_JOIN_THREAD, task, name_pthread(out, event));
    self->waiting_call = 0;
}

/* A pthread call that MPI or the OpenMP runtime makes is a part of their own wait. */
static void enter_call(reader *self, og_wait_kind wait)
{
    og_translator *out = self->base.out;
    if (self->waiting_call || out->thread.mpi_depth || out->current == OG_NO_TASK ||
        (self->base.dialect->sees_runtime_calls && out->thread.team_depth))
        return;
    og_emit_at(out, NULL, OG_WAIT_BEGIN, out->current, 0, wait);
    self->waiting_call = wait;
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    og_translator *out = self->base.out;
    if (event->type == OG_EVENT_THREAD_CREATE) {
        const uint64_t creator = og_acting_task(out);
        og_emit(out, OG_CREATE_THREAD, creator, name_pthread(out, event));
    } else if (event->type == OG_EVENT_THREAD_BEGIN) {
        begin_pthread(self, event);
    } else if (event->type == OG_EVENT_THREAD_END) {
        end_pthread(self);
    } else if (event->type == OG_EVENT_THREAD_WAIT) {
        join_pthread(self, event);
    } else if (event->direction == OG_ENTERS) {
        enter_call(self, og_class_of(&self->base, event));
    } else if (og_class_of(&self->base, event) == self->waiting_call) {
        og_emit(out, OG_WAIT_END, out->current, OG_NO_TASK);
        self->waiting_call = 0;
    }
}

const og_event_reader og_pthread_reader = {
    .classify = classify,
    .event_types = (const uint8_t[]){OG_EVENT_THREAD_CREATE, OG_EVENT_THREAD_BEGIN,
                                     OG_EVENT_THREAD_END, OG_EVENT_THREAD_WAIT, 0},
    .state_bytes = sizeof(reader),
    .event = take_event,
};
