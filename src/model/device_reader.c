#include "model/device_reader.h"

#include "import/device_calls.h"

/* The fields of a parameter's event. */
enum {
    PARAMETER,
    VALUE
};

typedef struct {
    og_translator *out;
    const og_device_region *regions;
    og_record_kind own_kind;
    uint32_t depth; /* in kernels, or in the host's calls */
    uint32_t mpi_depth;
    uint32_t wait_depth; /* at which the wait began, or 0 */
    uint64_t waiting_task;
    bool is_copying;
} reader;

static void emit(const reader *self, og_device_step step, uint64_t task, uint64_t other,
                 uint32_t region)
{
    const og_definitions *definitions = self->out->archive->definitions;
    og_site site = OG_NO_SITE;
    if (region != OG_NONE)
        site = og_site_named(
            og_defined(definitions, OG_DEF_STRING, definitions->regions.items[region].name));
    og_emit_at(self->out, &site, self->own_kind, task, other, step);
}

static void emit_step(const reader *self, og_device_step step, uint64_t other)
{
    emit(self, step, OG_NO_TASK, other, OG_NONE);
}

static void take_parameter(const reader *self, const og_event *event)
{
    const og_definitions *definitions = self->out->archive->definitions;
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

/* The stream fetches from the host, and puts to it. Whatever lies inside a kernel is a part of it.
 */
static void read_stream(reader *self, const og_event *event)
{
    if (event->direction && event->region != OG_NONE && self->regions[event->region].is_idle)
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
    const og_thread_spelling *spelling = self->out->archive->producer->threads;
    if (spelling->stream_of && spelling->stream_of(event) != UINT64_MAX)
        emit_step(self, OG_NAMES_STREAM, spelling->stream_of(event));
}

/* A library may be built on another, so only the outermost call launches, and only the outermost
 * wait counts. What MPI does with a device is a part of its own time. */
static void enter_call(reader *self, const og_event *event, uint8_t traits)
{
    if (self->depth++)
        traits &= OG_WAITS_FOR_DEVICE | OG_WAITS_FOR_ALL;
    if (self->wait_depth || self->mpi_depth || self->out->current == OG_NO_TASK)
        traits &= ~(OG_WAITS_FOR_DEVICE | OG_WAITS_FOR_ALL);
    if (traits)
        emit(self, OG_DEVICE_CALL, self->out->current, traits, event->region);
    if (traits & OG_WAITS_FOR_DEVICE) {
        self->wait_depth = self->depth;
        self->waiting_task = self->out->current;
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
        return event->region != OG_NONE && (self->regions[event->region].is_construct ||
                                            self->regions[event->region].is_mpi_call);
    return (event->type >= OG_EVENT_THREAD_FORK && event->type <= OG_EVENT_THREAD_END) ||
           (event->type >= OG_EVENT_MPI_SEND && event->type <= OG_EVENT_MPI_COLLECTIVE_END);
}

static void read_thread(reader *self, const og_event *event)
{
    if (self->wait_depth && shows_host_at_work(self, event))
        end_wait(self);
    if (!event->direction || event->region == OG_NONE)
        return;
    const og_device_region *region = &self->regions[event->region];
    if (region->is_mpi_call && event->direction == OG_ENTERS)
        self->mpi_depth++;
    else if (region->is_mpi_call && self->mpi_depth)
        self->mpi_depth--;
    else if (region->traits && event->direction == OG_ENTERS)
        enter_call(self, event, region->traits);
    else if (region->traits && self->depth)
        leave_call(self, event);
}

void og_read_device_event(void *data, const og_event *event)
{
    reader *self = data;
    if (event->type == OG_EVENT_PARAMETER_UNSIGNED_INT)
        take_parameter(self, event);
    else if (self->out->location->is_stream)
        read_stream(self, event);
    else
        read_thread(self, event);
}

void *og_open_device_reader(og_translator *out, const og_device_region *regions,
                            og_record_kind own_kind)
{
    reader *self = og_alloc(1, sizeof *self);
    *self = (reader){out, regions, own_kind, .depth = 0};
    return self;
}

void og_close_device_reader(void *data, bool is_whole)
{
    (void)is_whole;
    reader *self = data;
    end_copy(self);
    end_wait(self);
    if (self->depth && self->out->location->is_stream)
        emit_step(self, OG_DEVICE_DONE, 0);
    free(self);
}
