#include "model/mpi_reader.h"

#include "model/mpi_calls.h"

#include <otf2/OTF2_Events.h>

enum {
    MAX_STEP_BYTES = 2 + 6 * OG_MAX_VARINT_BYTES
};

typedef struct {
    og_translator *out;
    const og_mpi_region *regions;
    og_record_kind own_kind;
    og_bytes *destination; /* it gets the log at the end, as other threads write beside it */
    og_bytes log;
    uint64_t last_time, last_request; /* in the log */
    bool starts_next_call;            /* the next step is not of the last one's call */

    /* Of the outermost call that it is in. */
    uint32_t depth;
    uint64_t task, start;
    uint8_t traits;
    bool has_steps, has_events;
} reader;

static void begin_call(reader *self, const og_mpi_region *region)
{
    og_wait_kind kind = OG_WAIT_MPI;
    if (region->traits & OG_SETS_UP)
        kind = OG_WAIT_MPI_SET_UP;
    else if (region->traits & OG_PROBES)
        kind = OG_WAIT_MPI_PROBE;
    self->task = self->out->current;
    self->start = self->out->time;
    self->traits = region->traits;
    self->has_steps = self->has_events = false;
    og_emit_at(self->out, &region->site, self->own_kind, self->task, OG_NO_TASK, kind);
}

static void end_call(reader *self)
{
    uint8_t detail = OG_CALL_ENDS;
    if (self->has_steps)
        detail = OG_CALL_ENDS_WITH_STEPS;
    else if (self->traits & OG_MAKES_NO_EDGE ||
             (self->traits & OG_NEEDS_EVENT && !self->has_events))
        detail = OG_CALL_LACKS_EDGES;
    self->starts_next_call |= self->has_steps;
    og_emit_at(self->out, NULL, self->own_kind, self->task, OG_NO_TASK, detail);
}

static void cross_region(reader *self, const og_event *event)
{
    if (event->region == OG_NONE || !self->regions[event->region].traits)
        return;
    if (event->direction == OG_ENTERS && !self->depth++)
        begin_call(self, &self->regions[event->region]);
    else if (event->direction == OG_LEAVES && self->depth && !--self->depth)
        end_call(self);
}

/* A step has the time of its call's start, which is when a blocking receive is posted. */
static OG_INLINE void log_step(reader *self, const og_mpi_step *step)
{
    uint8_t *first = og_bytes_end(&self->log, MAX_STEP_BYTES);
    *first = step->kind + step->has_request * OG_STEP_HAS_REQUEST +
             step->is_synchronous * OG_STEP_IS_SYNCHRONOUS;
    uint8_t *at = og_put_varint(first + 1, self->start - self->last_time);
    *at++ = self->starts_next_call;
    if (step->has_request) {
        at = og_put_difference(at, step->request, self->last_request);
        self->last_request = step->request;
    }
    if (og_step_has_peer(step->kind)) {
        at = og_put_varint(at, step->comm);
        at = og_put_varint(at, step->peer);
        at = og_put_varint(at, step->tag);
        at = og_put_varint(at, step->length);
    }
    self->log.count += (size_t)(at - first);
    self->last_time = self->start;
    self->starts_next_call = false;
    self->has_steps = true;
}

static OG_INLINE void add_step(reader *self, og_mpi_step step)
{
    static const og_mpi_region unnamed = {OG_NO_SITE, OG_IS_MPI_CALL};
    if (!self->depth)
        begin_call(self, &unnamed);
    self->has_events = true;
    if (!(self->traits & (OG_SETS_UP | OG_MAKES_NO_EDGE)))
        log_step(self, &step);
    if (!self->depth)
        end_call(self);
}

static og_mpi_step with_request(og_mpi_step step, uint64_t request)
{
    step.has_request = true;
    step.request = request;
    return step;
}

static OG_INLINE og_mpi_step message_step(const reader *self, og_step_kind kind,
                                          const og_event *event)
{
    const og_thread_spelling *spelling = self->out->archive->producer->threads;
    og_mpi_step step = {.kind = kind,
                        .peer = (uint32_t)event->fields[0],
                        .comm = (uint32_t)event->fields[1],
                        .tag = (uint32_t)event->fields[2],
                        .length = event->fields[3],
                        .is_synchronous = self->depth && self->traits & OG_SENDS_SYNCHRONOUSLY};
    if (event->present && spelling->extras)
        step.is_synchronous |= spelling->extras(event).is_synchronous;
    return step;
}

static og_mpi_step collective_step(og_step_kind kind, uint64_t operation, uint64_t comm,
                                   uint64_t root)
{
    return (og_mpi_step){
        .kind = kind, .tag = (uint32_t)operation, .comm = (uint32_t)comm, .peer = (uint32_t)root};
}

static bool frees_handle(uint64_t operation)
{
    return operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE ||
           operation == OTF2_COLLECTIVE_OP_DEALLOCATE ||
           operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE;
}

void og_read_mpi_event(void *data, const og_event *event)
{
    reader *self = data;
    const uint64_t *fields = event->fields;
    if (event->direction) {
        cross_region(self, event);
        return;
    }
    switch (event->type) {
    case OG_EVENT_MPI_SEND:
        add_step(self, message_step(self, OG_STEP_SEND, event));
        break;
    case OG_EVENT_MPI_ISEND:
        add_step(self, with_request(message_step(self, OG_STEP_SEND, event), fields[4]));
        break;
    case OG_EVENT_MPI_RECV:
        add_step(self, message_step(self, OG_STEP_RECEIVE, event));
        break;
    case OG_EVENT_MPI_IRECV:
        add_step(self, with_request(message_step(self, OG_STEP_RECEIVE, event), fields[4]));
        break;
    case OG_EVENT_MPI_IRECV_REQUEST:
    case OG_EVENT_NON_BLOCKING_COLLECTIVE_REQUEST:
        add_step(self, with_request((og_mpi_step){.kind = OG_STEP_REQUEST}, fields[0]));
        break;
    case OG_EVENT_MPI_ISEND_COMPLETE:
        add_step(self, with_request((og_mpi_step){.kind = OG_STEP_SEND_END}, fields[0]));
        break;
    case OG_EVENT_MPI_REQUEST_CANCELLED:
        add_step(self, with_request((og_mpi_step){.kind = OG_STEP_CANCEL}, fields[0]));
        break;
    case OG_EVENT_MPI_COLLECTIVE_END:
        if (!frees_handle(fields[0]))
            add_step(self, collective_step(OG_STEP_COLLECTIVE, fields[0], fields[1], fields[2]));
        break;
    case OG_EVENT_NON_BLOCKING_COLLECTIVE_COMPLETE:
        add_step(self,
                 with_request(collective_step(OG_STEP_COLLECTIVE, fields[0], fields[1], fields[2]),
                              fields[5]));
        break;
    case OG_EVENT_RMA_COLLECTIVE_END:
        /* Other paradigms have windows too. */
        if (self->depth && !frees_handle(fields[0]))
            add_step(self, collective_step(OG_STEP_ON_WINDOW, fields[0], fields[2], fields[3]));
        break;
    case OG_EVENT_MEASUREMENT_ON_OFF:
        og_emit_at(self->out, NULL, self->own_kind, OG_NO_TASK, OG_NO_TASK, OG_RECORDING_PAUSED);
        break;
    default:
        break;
    }
}

void *og_open_mpi_reader(og_translator *out, const og_mpi_region *regions, og_record_kind own_kind,
                         og_bytes *log)
{
    reader *self = og_alloc(1, sizeof *self);
    *self = (reader){out, regions, own_kind, .destination = log};
    return self;
}

void og_close_mpi_reader(void *data, bool is_whole)
{
    (void)is_whole;
    reader *self = data;
    *self->destination = self->log;
    free(self);
}
