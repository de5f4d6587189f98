/* The kernels and copies of a device's stream, and the host's calls that launch or await them. */
#include "base/text.h"
#include "import/event_reader.h"
#include "import/events/device_calls.h"
#include "import/events/mpi_calls.h"

#include <otf2/OTF2_Definitions.h>

/* The fields of a parameter's event. */
enum {
    PARAMETER,
    VALUE
};

/* A region's class has the flags of a call on the host, and these. */
enum {
    IS_HOST_WORK = 64, /* of MPI, OpenMP or pthreads, which may wait in its own way */
    IS_IDLE = 128,     /* it fills the gaps of a stream */
    CALL_FLAGS = IS_HOST_WORK - 1
};

typedef struct {
    og_reader_base base;
    uint32_t depth;      /* in kernels, or in the host's calls */
    uint32_t wait_depth; /* at which the wait began, or 0 */
    uint64_t waiting_task;
    bool is_copying;
} reader;

static uint8_t classify(const og_archive *archive, const og_region *region)
{
    const char *name = og_defined_string(archive->definitions, region->name);
    const bool is_idle = region->role == OTF2_REGION_ROLE_ARTIFICIAL ||
                         strcmp(name, "compute_idle") == 0 || strcmp(name, "gpu_idle") == 0;
    if (!archive->producer->dialect)
        return is_idle * IS_IDLE;
    uint8_t call = 0;
    if (region->paradigm != OTF2_PARADIGM_COMPILER)
        call = og_traits_of_device_call(name);
    if (call & OG_OFFLOADS && !archive->diagnosis->facts.streams)
        call = 0;
    const bool is_construct = !call && region->paradigm != OTF2_PARADIGM_MEASUREMENT_SYSTEM &&
                              (region->paradigm == OTF2_PARADIGM_OPENMP ||
                               og_starts_with(name, "pthread_") || og_starts_with(name, "sem_"));
    return call | is_idle * IS_IDLE |
           (is_construct || og_is_mpi_call(archive, region)) * IS_HOST_WORK;
}

static bool is_needed(void *state, unsigned classes)
{
    const og_translator *out = ((const reader *)state)->base.out;
    return out->location->is_stream || classes & CALL_FLAGS;
}

static void emit(const reader *self, og_device_step step, uint64_t task, uint64_t other,
                 uint32_t region)
{
    const og_site site =
        og_site_named(og_name_of_region(self->base.out->archive->definitions, region));
    og_emit_at(self->base.out, &site, OG_DEVICE, task, other, step);
}

static void emit_step(const reader *self, og_device_step step, uint64_t other)
{
    emit(self, step, OG_NO_TASK, other, OG_NONE);
}

static void take_parameter(const reader *self, const og_event *event)
{
    const og_definitions *definitions = self->base.out->archive->definitions;
    const uint32_t index = og_defined(definitions, OG_DEF_PARAMETER, event->fields[PARAMETER]);
    if (self->depth && index != OG_NONE &&
        strcmp(og_defined_string(definitions, definitions->parameter_names.items[index]),
               "callsite id") == 0)
        emit_step(self, OG_NAMES_CALLSITE, event->fields[VALUE]);
}

static void end_copy(reader *self)
{
    if (self->is_copying)
        emit_step(self, OG_DEVICE_DONE, 0);
    self->is_copying = false;
}

/* A copy to the device is an RMA get, and a copy from it a put. Nested regions belong to the
 * outermost, which is the kernel. */
static void read_stream(reader *self, const og_event *event)
{
    if (og_class_of(&self->base, event) & IS_IDLE)
        return;
    if (event->direction == OG_ENTERS && !self->depth++) {
        end_copy(self);
        emit(self, OG_KERNEL_BEGINS, OG_NO_TASK, 0, event->region);
    } else if (event->direction == OG_LEAVES && self->depth && !--self->depth) {
        emit_step(self, OG_DEVICE_DONE, 0);
    } else if (!self->depth &&
               (event->type == OG_EVENT_RMA_GET || event->type == OG_EVENT_RMA_PUT)) {
        end_copy(self);
        self->is_copying = true;
        emit_step(self,
                  event->type == OG_EVENT_RMA_GET ? OG_COPY_TO_DEVICE_BEGINS
                                                  : OG_COPY_FROM_DEVICE_BEGINS,
                  0);
    } else if (event->type == OG_EVENT_RMA_OP_COMPLETE_BLOCKING ||
               event->type == OG_EVENT_RMA_OP_COMPLETE_NON_BLOCKING) {
        end_copy(self);
    }
}

static void end_wait(reader *self)
{
    if (self->wait_depth)
        emit(self, OG_DEVICE_WAITED, self->waiting_task, 0, OG_NONE);
    self->wait_depth = 0;
}

static void name_stream(const reader *self, const og_event *event)
{
    const og_dialect *dialect = self->base.dialect;
    if (dialect->stream_of && dialect->stream_of(event) != UINT64_MAX)
        emit_step(self, OG_NAMES_STREAM, dialect->stream_of(event));
}

/* A library may be built on another, so only the outermost call launches, and only the outermost
 * wait counts. A wait inside an MPI call is a part of the call's own. */
static void enter_call(reader *self, const og_event *event, uint8_t traits)
{
    if (self->depth++)
        traits &= OG_WAITS_FOR_DEVICE | OG_WAITS_FOR_ALL;
    if (self->wait_depth || self->base.out->thread.mpi_depth ||
        self->base.out->current == OG_NO_TASK)
        traits &= ~(OG_WAITS_FOR_DEVICE | OG_WAITS_FOR_ALL);
    if (traits)
        emit(self, OG_DEVICE_CALL, self->base.out->current, traits, event->region);
    if (traits & OG_WAITS_FOR_DEVICE) {
        self->wait_depth = self->depth;
        self->waiting_task = self->base.out->current;
    }
    name_stream(self, event);
}

static void leave_call(reader *self, const og_event *event)
{
    name_stream(self, event);
    if (self->depth == self->wait_depth)
        end_wait(self);
    self->depth--;
}

/* A target region may fall back to the host, or let the thread run other tasks. */
static bool shows_host_at_work(const reader *self, const og_event *event)
{
    if (event->direction)
        return og_class_of(&self->base, event) & IS_HOST_WORK;
    return (event->type >= OG_EVENT_THREAD_FORK && event->type <= OG_EVENT_THREAD_END) ||
           (event->type >= OG_EVENT_MPI_SEND && event->type <= OG_EVENT_MPI_COLLECTIVE_END);
}

static void read_thread(reader *self, const og_event *event)
{
    if (self->wait_depth && shows_host_at_work(self, event))
        end_wait(self);
    const uint8_t call = og_class_of(&self->base, event) & CALL_FLAGS;
    if (call && event->direction == OG_ENTERS)
        enter_call(self, event, call);
    else if (call && self->depth)
        leave_call(self, event);
}

static void take_event(void *state, const og_event *event)
{
    reader *self = state;
    if (event->type == OG_EVENT_PARAMETER_UNSIGNED_INT)
        take_parameter(self, event);
    else if (self->base.out->location->is_stream)
        read_stream(self, event);
    else
        read_thread(self, event);
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    end_copy(self);
    end_wait(self);
    if (self->depth && self->base.out->location->is_stream)
        emit_step(self, OG_DEVICE_DONE, 0);
}

const og_event_reader og_device_reader = {
    .classify = classify,
    .takes_all_events = true,
    .reads_streams = true,
    .state_bytes = sizeof(reader),
    .open = is_needed,
    .event = take_event,
    .close = close_location,
};
