/* Writes the entries of locks, and of libc's calls for threads and processes, as OTF2 events. */
#include "journal/thread_writer.h"

static void add_if_any(og_thread_writer *self, og_record_attribute attribute, uint64_t value)
{
    if (value)
        og_add_attribute(self, attribute, value);
}

static bool is_lock(og_site_kind kind)
{
    return kind == OG_SITE_MUTEX || kind == OG_SITE_READ_LOCK || !og_is_call_of_libc(kind);
}

/* OTF2's numbers for locks hold only within a process. */
static void name_shared_lock(og_thread_writer *self, uint64_t lock)
{
    if (lock & OG_SHARED_OBJECT)
        og_add_attribute(self, OG_RECORD_OBJECT, lock);
}

/* A signal handler, or a callback of MPI, may wait while its thread waits already. The inner wait
 * is then a part of the outer one. */
static void begin_wait(og_thread_writer *self, uint32_t site, uint64_t object, bool has_timeout,
                       uint64_t detail)
{
    const og_site_kind kind = og_kind_of_site(self, site);
    if (og_is_call_of_libc(kind) && og_is_waiting(self)) {
        OG_PUSH(self->frames, (og_open_region){site, false, true, self->current, object});
        return;
    }
    if (is_lock(kind)) {
        og_add_attribute(self, OG_RECORD_LOCK, og_id_map_get(&self->survey->locks, object));
        name_shared_lock(self, object);
        add_if_any(self, OG_RECORD_HOLDER, detail);
    } else {
        add_if_any(self, OG_RECORD_OBJECT, object);
        add_if_any(self, OG_RECORD_COUNT, detail);
    }
    add_if_any(self, OG_RECORD_TIMEOUT, has_timeout);
    og_enter_region(self, site, false);
    OG_LAST(self->frames).object = object;
}

void og_complete_libc_call(og_thread_writer *self)
{
    const og_open_region *call = &OG_LAST(self->frames);
    if (og_kind_of_site(self, call->site) == OG_SITE_THREAD_JOIN && call->object)
        OG_WRITE_EVENT(self, THREAD_WAIT, OG_ALL_THREADS_COMM, call->object);
}

static void acquire_or_release(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t lock = og_id_map_get(&self->survey->locks, entry->fields[0]);
    const uint32_t number = og_id_map_number(&self->held_locks, lock);
    if (number >= self->acquisitions.count)
        OG_PUSH(self->acquisitions, (og_last_acquisition){0});
    og_last_acquisition *last = &self->acquisitions.items[number];
    if (entry->kind == OG_ENTRY_ACQUIRE)
        *last = (og_last_acquisition){(uint32_t)entry->fields[1],
                                      self->frames.count && og_is_call_of_libc(og_kind_of_site(
                                                                self, OG_LAST(self->frames).site))};
    const OTF2_Paradigm model = last->is_of_pthreads ? OTF2_PARADIGM_PTHREAD : OTF2_PARADIGM_OPENMP;
    name_shared_lock(self, entry->fields[0]);
    if (entry->kind == OG_ENTRY_RELEASE) {
        OG_WRITE_EVENT(self, THREAD_RELEASE_LOCK, model, lock, last->number);
        return;
    }
    OG_WRITE_EVENT(self, THREAD_ACQUIRE_LOCK, model, lock, last->number);
    og_leave_wait(self, false);
}

/* A call that does not wait takes no time. */
static void write_call(og_thread_writer *self, const og_entry *entry)
{
    const uint32_t site = (uint32_t)entry->fields[0];
    if (entry->kind != OG_ENTRY_PTHREAD_CREATE)
        og_add_attribute(self, OG_RECORD_OBJECT, entry->fields[1]);
    if (entry->kind == OG_ENTRY_SIGNAL)
        add_if_any(self, OG_RECORD_COUNT, entry->fields[2]);
    OG_WRITE_EVENT(self, ENTER, site);
    if (entry->kind == OG_ENTRY_PTHREAD_CREATE)
        OG_WRITE_EVENT(self, THREAD_CREATE, OG_ALL_THREADS_COMM, entry->fields[1]);
    OG_WRITE_EVENT(self, LEAVE, site);
}

static void reap(og_thread_writer *self, uint64_t child)
{
    if (self->frames.count && !OG_LAST(self->frames).is_hidden &&
        og_kind_of_site(self, OG_LAST(self->frames).site) == OG_SITE_CHILD_WAIT)
        og_add_attribute(self, OG_RECORD_OBJECT, child);
    og_leave_wait(self, false);
}

/* The kernel does not tell sleep in a wait from other sleep, so the waits are taken to have slept
 * throughout. */
static void add_blocked_time(og_thread_writer *self, uint64_t asleep_ns, uint64_t on_pipes_ns)
{
    const uint64_t blocked = og_saturating_sub(asleep_ns, self->idle_ns);
    self->idle_ns = 0;
    og_add_to_metric(self, OG_METRIC_BLOCKED, blocked);
    og_add_to_metric(self, OG_METRIC_ON_PIPES, OG_MIN(on_pipes_ns, blocked));
}

void og_write_libc_entry(og_thread_writer *self, const og_entry *entry)
{
    const uint64_t *fields = entry->fields;
    switch (entry->kind) {
    case OG_ENTRY_LOCK_WAIT:
        begin_wait(self, (uint32_t)fields[0], fields[1], false, 0);
        break;
    case OG_ENTRY_WAIT:
        begin_wait(self, (uint32_t)fields[0], fields[1], fields[2], fields[3]);
        break;
    case OG_ENTRY_ACQUIRE:
    case OG_ENTRY_RELEASE:
        acquire_or_release(self, entry);
        break;
    case OG_ENTRY_REAP:
        reap(self, fields[0]);
        break;
    case OG_ENTRY_ASLEEP:
        add_blocked_time(self, fields[0], fields[1]);
        break;
    case OG_ENTRY_SEMAPHORE:
        og_add_attribute(self, OG_RECORD_OBJECT, fields[0]);
        add_if_any(self, OG_RECORD_HOLDER, fields[2]);
        OG_WRITE_EVENT(self, PARAMETER_UNSIGNED_INT, OG_RECORD_SEMAPHORE_PARAMETER, fields[1]);
        break;
    case OG_ENTRY_UNCONTENDED:
        og_add_attribute(self, OG_RECORD_REGION, fields[0]);
        og_add_attribute(self, OG_RECORD_HELD, fields[2]);
        OG_WRITE_EVENT(self, PARAMETER_UNSIGNED_INT, OG_RECORD_UNCONTENDED_PARAMETER, fields[1]);
        break;
    default:
        write_call(self, entry);
    }
}
