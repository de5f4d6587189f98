/* MPI calls, and the steps of the messages and collectives in them. */
#include "import/events/communicators.h"
#include "import/events/mpi_calls.h"
#include "import/events/mpi_collectives.h"
#include "import/events/mpi_epochs.h"
#include "import/events/threads.h"
#include "journal/record_format.h"

#include <otf2/OTF2_Events.h>

enum {
    STEP_BYTES_PER_RECORD = 32 << 10,
    POLLS_IN_A_LOOP = 10
};

/* A window's id is put above those of the communicators. */
#define IS_WINDOW ((uint64_t)1 << 32)
/* Added to that where events name the window's members by their ranks in the world. */
#define HAS_WORLD_RANKS ((uint64_t)1 << 33)

typedef struct {
    og_reader_base base;
    og_id_map comm_numbers; /* by id, to the indices in `memberships` */
    OG_ARRAY(og_membership) memberships;
    og_bytes steps; /* that are not yet in a record */
    og_mpi_step last_step;
    uint8_t next_call_flag; /* OG_STEP_IS_OF_NEXT_CALL, if a call with steps has just ended */

    /* Of the outermost call that the thread is in. */
    uint64_t start;
    uint32_t region;
    uint8_t traits;
    bool has_steps, has_events;
    uint8_t outside;  /* the flags of an og_call_ending */
    uint64_t skipped; /* operations before that of the present event */
    uint64_t task;
    uint32_t failed_polls; /* in a row */

    uint64_t values[OG_PART_BYTES_PARAMETER + 1]; /* by parameter */
    OG_ARRAY(uint64_t) sources;  /* of the next collective, as their parameters have them */
    og_id_map edgeless_requests; /* that calls with OG_MAKES_NO_EDGE have made */
    og_epochs epochs;
} reader;

/* `region` is OG_NONE for an event outside any call, which then is a call by itself. */
static OG_INLINE void begin_call(reader *self, uint32_t region)
{
    og_translator *out = self->base.out;
    self->traits = region == OG_NONE ? OG_IS_MPI_CALL : self->base.classes[region];
    og_wait_kind kind = OG_WAIT_MPI;
    if (self->traits & OG_SETS_UP)
        kind = OG_WAIT_MPI_SET_UP;
    else if (self->traits & OG_PROBES)
        kind = OG_WAIT_MPI_PROBE;
    self->task = out->current;
    self->start = out->time;
    self->region = region;
    self->has_steps = self->has_events = false;
    /* A window has such events for what is posted or completed in a pause. */
    self->outside = region == OG_NONE && out->archive->traits.window.is_cut
                        ? OG_CALL_BEGINS_OUTSIDE | OG_CALL_ENDS_OUTSIDE
                        : 0;
    og_hold_record(out, og_site_of_region(&self->base, region), OG_MPI_BEGIN, self->task, kind);
}

static void emit_steps(reader *self)
{
    if (self->steps.count)
        og_emit_payload(self->base.out, OG_MPI_STEPS, self->steps.items, self->steps.count);
    self->steps.count = 0;
}

static void count_failed_poll(reader *self)
{
    const og_process_traits *traits = &self->base.out->archive->traits;
    if (++self->failed_polls == POLLS_IN_A_LOOP && !(traits->is_recorded && traits->has_sizes))
        self->base.out->diagnosis->facts.has_bare_polls = true;
}

static OG_INLINE void end_call(reader *self)
{
    if (self->traits & OG_POLLS && !self->has_steps)
        count_failed_poll(self);
    else
        self->failed_polls = 0;
    og_call_ending ending = OG_CALL_HAS_NO_STEPS;
    if (self->has_steps) {
        ending = OG_CALL_HAS_STEPS;
        self->next_call_flag = OG_STEP_IS_OF_NEXT_CALL;
    } else if (self->traits & OG_MAKES_NO_EDGE ||
               (self->traits & OG_NEEDS_EVENT && !self->has_events && !self->outside)) {
        ending = OG_CALL_LACKS_EDGES;
    }
    if (!self->has_steps || self->outside || !og_extend_held_record(self->base.out, OG_MPI_CALL))
        og_emit_at(self->base.out, NULL, OG_MPI_END, self->task, OG_NO_TASK,
                   ending | self->outside);
    if (self->steps.count > STEP_BYTES_PER_RECORD)
        emit_steps(self);
}

/* These two are for an event outside any call. That is rare, so they stay out of the hot loop. */

__attribute__((noinline)) static void begin_bare_call(reader *self)
{
    begin_call(self, OG_NONE);
}

__attribute__((noinline)) static void end_bare_call(reader *self)
{
    end_call(self);
}

static void add_communicator(reader *self, uint64_t id)
{
    og_translator *out = self->base.out;
    const og_communicators *known = out->archive->communicators;
    const uint32_t process = out->location->process;
    OG_PUSH(self->memberships, id & IS_WINDOW
                                   ? og_membership_in_window(known, (uint32_t)id, process)
                                   : og_membership_in(known, (uint32_t)id, process));
    if (id & HAS_WORLD_RANKS)
        OG_LAST(self->memberships).rank = og_id_map_get(&known->ranks, process);
    og_emit_payload(out, OG_MPI_COMMUNICATOR, &OG_LAST(self->memberships), sizeof(og_membership));
}

static OG_INLINE uint32_t number_communicator(reader *self, uint64_t id)
{
    const uint32_t number = og_id_map_number(&self->comm_numbers, id);
    if (number == self->memberships.count)
        add_communicator(self, id);
    return number;
}

static void put_rest_of_envelope(reader *self, uint8_t flags, const og_envelope *envelope,
                                 uint64_t number)
{
    og_append_varint(&self->steps, number);
    if ((flags & OG_STEP_KIND_MASK) != OG_STEP_COLLECTIVE || !(envelope->role & OG_HAS_SOURCES))
        return;
    og_append_varint(&self->steps, self->sources.count);
    OG_EACH (range, self->sources) {
        og_append_varint(&self->steps, *range >> 32);
        og_append_varint(&self->steps, (uint32_t)*range);
    }
}

/* `number` is what follows the envelope of a collective or a part. */
static OG_INLINE void add_step(reader *self, uint8_t flags, uint64_t request,
                               const og_envelope *envelope, uint64_t length, const uint64_t *number)
{
    const bool is_in_call = self->base.out->thread.mpi_depth;
    if (!is_in_call)
        begin_bare_call(self);
    self->has_events = true;
    if (!(self->traits & (OG_SETS_UP | OG_MAKES_NO_EDGE))) {
        if (self->skipped && envelope)
            flags |= OG_STEP_FOLLOWS_SKIPPED;
        og_put_step(&self->steps, &self->last_step, flags | self->next_call_flag, self->start,
                    request);
        if (envelope)
            og_put_envelope(&self->steps, envelope, length);
        if (number)
            put_rest_of_envelope(self, flags, envelope, *number);
        if (flags & OG_STEP_FOLLOWS_SKIPPED)
            og_append_varint(&self->steps, self->skipped);
        self->next_call_flag = 0;
        self->has_steps = true;
    }
    if (!is_in_call)
        end_bare_call(self);
}

static OG_INLINE void add_request_step(reader *self, og_step_kind kind, const og_event *event)
{
    add_step(self, kind | OG_STEP_HAS_REQUEST, event->fields[0], NULL, 0, NULL);
}

static OG_INLINE void add_message_step(reader *self, uint8_t flags, const og_event *event)
{
    enum {
        PEER,
        COMM,
        TAG,
        LENGTH,
        REQUEST
    };
    const uint64_t *fields = event->fields;
    const og_dialect *dialect = self->base.dialect;
    if ((self->base.out->thread.mpi_depth && self->traits & OG_SENDS_SYNCHRONOUSLY) ||
        (event->present && dialect->read_attributes &&
         dialect->read_attributes(event).is_synchronous))
        flags |= OG_STEP_IS_SYNCHRONOUS;
    const og_envelope envelope = {number_communicator(self, fields[COMM]),
                                  .peer = (uint32_t)fields[PEER], .tag = (uint32_t)fields[TAG]};
    add_step(self, flags, flags & OG_STEP_HAS_REQUEST ? fields[REQUEST] : 0, &envelope,
             fields[LENGTH], NULL);
}

static void emit_access(reader *self, uint64_t window, og_window_access access)
{
    const uint32_t number = number_communicator(self, window);
    access.window = self->memberships.items[number].key;
    og_catch_up(self->base.out); /* so that it follows the beginning of its call */
    og_emit_payload(self->base.out, OG_MPI_ACCESS, &access, sizeof access);
}

static void add_collective_step(reader *self, uint64_t comm, og_collective_event event,
                                const uint64_t *request)
{
    event.is_on_window = comm & IS_WINDOW;
    event.has_sources = self->sources.count;
    og_envelope envelope = {number_communicator(self, comm), .operation = event.operation};
    envelope.role = og_role_in_collective(self->base.out->archive,
                                          &self->memberships.items[envelope.communicator], &event);
    /* A recording has a window's own communicator only from after its making. */
    if (self->base.out->thread.mpi_depth &&
        envelope.role & (event.is_on_window ? OG_MAKES_HANDLE : OG_FREES_HANDLE))
        emit_access(self, comm,
                    (og_window_access){.rank = self->memberships.items[envelope.communicator].rank,
                                       .action = OG_JOINS_WINDOW});
    if (self->base.out->thread.mpi_depth && self->traits & OG_ONLY_SYNCHRONISES)
        envelope.role |= OG_IS_BARRIER;
    add_step(self, OG_STEP_COLLECTIVE | (request ? OG_STEP_HAS_REQUEST : 0), request ? *request : 0,
             &envelope, event.sent, &event.received);
    self->sources.count = 0;
}

static void end_collective(reader *self, const og_event *event)
{
    enum {
        OPERATION,
        COMM,
        ROOT,
        SENT,
        RECEIVED,
        REQUEST
    };
    const uint64_t *fields = event->fields;
    const bool has_request = event->type == OG_EVENT_NON_BLOCKING_COLLECTIVE_COMPLETE;
    if (!has_request || og_id_map_get(&self->edgeless_requests, fields[REQUEST]) == OG_NONE)
        add_collective_step(self, fields[COMM],
                            (og_collective_event){(uint32_t)fields[OPERATION],
                                                  (uint32_t)fields[ROOT], fields[SENT],
                                                  .received = fields[RECEIVED]},
                            has_request ? &fields[REQUEST] : NULL);
}

static void add_part_step(reader *self)
{
    const uint64_t *values = self->values;
    const uint64_t round = values[OG_PART_ROUND_PARAMETER];
    const og_envelope envelope = {
        number_communicator(self, (uint32_t)values[OG_PART_COMM_PARAMETER]),
        .round = (uint32_t)(round / 2), .is_arrival = round % 2};
    add_step(self, OG_STEP_PART | OG_STEP_HAS_REQUEST, values[OG_PART_REQUEST_PARAMETER], &envelope,
             values[OG_PART_BYTES_PARAMETER], &values[OG_PART_OFFSET_PARAMETER]);
}

/* In the variants with a count for each member, some members may exchange nothing. */
static og_mpi_need need_of_collective(const og_pending_operation *of)
{
    const bool is_root =
        of->peer == OTF2_COLLECTIVE_ROOT_SELF || (!of->own.is_inter && of->peer == of->own.rank);
    switch (of->tag) {
    case OTF2_COLLECTIVE_OP_BARRIER:
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
    case OTF2_COLLECTIVE_OP_CREATE_HANDLE:
        return of->own.is_inter ? OG_MAY_NEED_MEMBERS : OG_NEEDS_ALL_MEMBERS;
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
        return is_root && !of->own.is_inter ? OG_NEEDS_ALL_MEMBERS : OG_MAY_NEED_MEMBERS;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
        return is_root || of->peer > INT32_MAX ? OG_MAY_NEED_MEMBERS : OG_NEEDS_ROOT;
    default:
        return OG_MAY_NEED_MEMBERS;
    }
}

static void copy_title(og_pending_operation *to, const og_definitions *definitions, uint32_t comm)
{
    const uint32_t index = og_defined(definitions, OG_DEF_COMM, comm);
    const char *name = index == OG_NONE
                           ? ""
                           : og_defined_string(definitions, definitions->comms.items[index].name);
    const char *lead = strstr(name, OG_RECORD_COMM_TITLE_LEAD);
    if (lead)
        strncat(to->name, lead + strlen(OG_RECORD_COMM_TITLE_LEAD), sizeof to->name - 1);
}

static void take_awaited(reader *self, uint64_t value)
{
    static const uint8_t needs[OG_AWAITED_KIND_MASK + 1] = {
        [OG_AWAITS_RECEIVE] = OG_NEEDS_SENDER,
        [OG_AWAITS_SEND] = OG_MAY_NEED_RECEIVER,
        [OG_AWAITS_SYNCHRONOUS_SEND] = OG_NEEDS_RECEIVER,
        [OG_AWAITS_FINALIZE] = OG_NEEDS_ALL_TO_FINALIZE};
    const uint32_t comm =
        number_communicator(self, (uint32_t)self->values[OG_AWAITED_COMM_PARAMETER]);
    og_pending_operation pending = {self->memberships.items[comm],
                                    self->values[OG_AWAITED_REQUEST_PARAMETER],
                                    (uint32_t)self->values[OG_AWAITED_PEER_PARAMETER],
                                    (uint32_t)self->values[OG_AWAITED_TAG_PARAMETER],
                                    needs[value & OG_AWAITED_KIND_MASK],
                                    !(value & OG_IS_ONLY_POSTED),
                                    value & OG_ANY_ONE_SUFFICES,
                                    value & OG_OTHERS_MAY_CALL,
                                    ""};
    if ((value & OG_AWAITED_KIND_MASK) == OG_AWAITS_COLLECTIVE)
        pending.need = need_of_collective(&pending);
    if (pending.own.rank == OG_NONE)
        pending.need = OG_NEEDS_UNKNOWN;
    copy_title(&pending, self->base.out->archive->definitions,
               (uint32_t)self->values[OG_AWAITED_COMM_PARAMETER]);
    if (value & OG_IS_POLLED)
        og_emit_mark(self->base.out, NULL, OG_MARK_TIMEOUT, 0);
    og_emit_payload(self->base.out, OG_MPI_AWAIT, &pending, sizeof pending);
}

static void take_parameter(reader *self, uint64_t parameter, uint64_t value)
{
    if (parameter >= OG_COUNT(self->values) || !self->base.out->archive->traits.is_recorded)
        return;
    self->values[parameter] = value;
    if (parameter == OG_AWAITED_KIND_PARAMETER)
        take_awaited(self, value);
    else if (parameter == OG_SOURCES_PARAMETER)
        OG_PUSH(self->sources, value);
    else if (parameter == OG_PART_BYTES_PARAMETER)
        add_part_step(self);
}

/* Returns false if the present call is of no active epoch. */
static bool add_epoch_steps(reader *self, uint64_t window, uint32_t peer)
{
    const og_definitions *definitions = self->base.out->archive->definitions;
    const char *call = og_defined_string(definitions, og_region_at(definitions, self->region).name);
    if (!og_take_epoch_event(&self->epochs, call, (uint32_t)window, peer))
        return false;
    self->has_events = true;
    OG_EACH (step, self->epochs.steps) {
        const og_envelope envelope = {number_communicator(self, window), .peer = step->peer,
                                      .tag = OG_EPOCH_TAG};
        const bool has_envelope = og_has_envelope(step->flags & OG_STEP_KIND_MASK);
        add_step(self, step->flags, step->request, has_envelope ? &envelope : NULL, 0, NULL);
    }
    return true;
}

/* Score-P writes this in an MPI_Win_test that fails too, with no level. */
static void sync_with_group(reader *self, const uint64_t *fields)
{
    enum {
        LEVEL,
        WINDOW,
        GROUP
    };
    if (self->traits & OG_POLLS && fields[LEVEL] == OTF2_RMA_SYNC_LEVEL_NONE)
        return;
    const og_indices peers =
        og_members_of_group(self->base.out->archive->communicators, (uint32_t)fields[GROUP]);
    OG_EACH (peer, peers)
        add_epoch_steps(self, IS_WINDOW | HAS_WORLD_RANKS | fields[WINDOW], *peer);
    self->has_events = true;
    free(peers.items);
}

static void take_epoch_event(reader *self, const og_event *event)
{
    enum {
        WINDOW,
        TARGET,
        LOCK_TYPE = 3
    };
    const uint64_t *fields = event->fields;
    if (event->type == OG_EVENT_RMA_GROUP_SYNC) {
        sync_with_group(self, fields);
        return;
    }
    og_window_access access = {.rank = (uint32_t)fields[TARGET], .action = OG_UNLOCKS};
    if (event->type == OG_EVENT_RMA_SYNC) {
        if (add_epoch_steps(self, IS_WINDOW | fields[WINDOW], access.rank))
            return;
        access.action = OG_FLUSHES;
    } else if (event->type != OG_EVENT_RMA_RELEASE_LOCK) {
        access.action = OG_LOCKS;
        access.is_exclusive = fields[LOCK_TYPE] == OTF2_LOCK_EXCLUSIVE;
    }
    emit_access(self, IS_WINDOW | fields[WINDOW], access);
}

static OG_INLINE void cross_region(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    if (event->direction == OG_ENTERS) {
        og_acting_task(out);
        if (out->thread.mpi_depth++)
            return;
        begin_call(self, event->region);
        if (out->archive->traits.window.is_cut && og_attributes_of(&self->base, event).is_outside)
            self->outside = OG_CALL_BEGINS_OUTSIDE;
    } else if (out->thread.mpi_depth && !--out->thread.mpi_depth) {
        if (out->archive->traits.window.is_cut && og_attributes_of(&self->base, event).is_outside)
            self->outside |= OG_CALL_ENDS_OUTSIDE;
        end_call(self);
    }
}

static OG_INLINE void translate(reader *self, const og_event *event)
{
    og_translator *out = self->base.out;
    const uint64_t *fields = event->fields;
    if (event->direction) {
        cross_region(self, event);
        return;
    }
    if (out->archive->traits.window.is_cut)
        self->skipped = og_attributes_of(&self->base, event).skipped;
    switch (event->type) {
    case OG_EVENT_MPI_SEND:
    case OG_EVENT_MPI_RECV:
        og_acting_task(out);
        add_message_step(self, event->type == OG_EVENT_MPI_SEND ? OG_STEP_SEND : OG_STEP_RECEIVE,
                         event);
        break;
    case OG_EVENT_MPI_ISEND:
        add_message_step(self, OG_STEP_SEND | OG_STEP_HAS_REQUEST, event);
        break;
    case OG_EVENT_MPI_IRECV:
        add_message_step(self, OG_STEP_RECEIVE | OG_STEP_HAS_REQUEST, event);
        break;
    case OG_EVENT_MPI_IRECV_REQUEST:
        add_request_step(self, OG_STEP_REQUEST, event);
        break;
    case OG_EVENT_NON_BLOCKING_COLLECTIVE_REQUEST:
        if (out->thread.mpi_depth && self->traits & OG_MAKES_NO_EDGE)
            og_id_map_add(&self->edgeless_requests, fields[0]);
        add_request_step(self, OG_STEP_REQUEST, event);
        break;
    case OG_EVENT_MPI_ISEND_COMPLETE:
        add_request_step(self, OG_STEP_SEND_END, event);
        break;
    case OG_EVENT_MPI_REQUEST_CANCELLED:
        add_request_step(self, OG_STEP_CANCEL, event);
        break;
    case OG_EVENT_MPI_COLLECTIVE_END:
    case OG_EVENT_NON_BLOCKING_COLLECTIVE_COMPLETE:
        end_collective(self, event);
        break;
    case OG_EVENT_RMA_COLLECTIVE_END:
        /* Other paradigms have windows too. */
        if (out->thread.mpi_depth)
            add_collective_step(
                self, IS_WINDOW | fields[2],
                (og_collective_event){(uint32_t)fields[0], .root = (uint32_t)fields[3]}, NULL);
        break;
    case OG_EVENT_RMA_GROUP_SYNC:
    case OG_EVENT_RMA_SYNC:
    case OG_EVENT_RMA_REQUEST_LOCK:
    case OG_EVENT_RMA_ACQUIRE_LOCK:
    case OG_EVENT_RMA_RELEASE_LOCK:
        if (out->thread.mpi_depth && self->region != OG_NONE)
            take_epoch_event(self, event);
        break;
    case OG_EVENT_PARAMETER_INT:
        take_parameter(self, fields[0], fields[1]);
        break;
    default:
        if (!out->archive->traits.window.is_cut)
            og_emit(out, OG_RECORDING_PAUSED, OG_NO_TASK, OG_NO_TASK);
    }
}

static const og_event *take_events(void *state, const og_event *event, const og_event *end)
{
    reader *self = state;
    og_translator *out = self->base.out;
    do {
        out->time = event->time;
        translate(self, event);
        event = og_event_after(event);
    } while (event < end && og_readers_of(out, event) == self->base.bit);
    return event;
}

static void take_event(void *state, const og_event *event)
{
    take_events(state, event, og_event_after(event));
}

/* The others may wait for a rank in a communicator that it has not used yet. A recording numbers
 * its communicators without gaps. */
static void add_all_communicators(reader *self)
{
    const og_communicators *known = self->base.out->archive->communicators;
    for (uint32_t id = 0; id < known->from_names.count; id++)
        if (og_membership_in(known, id, 0).rank != OG_NONE)
            number_communicator(self, id);
}

static bool open_location(void *state, unsigned classes)
{
    (void)classes;
    og_translator *out = ((reader *)state)->base.out;
    if (out->archive->traits.is_recorded &&
        out->location == out->archive->definitions->locations.items)
        add_all_communicators(state);
    const uint32_t rank =
        og_id_map_get(&out->archive->communicators->ranks, out->location->process);
    if (rank != OG_NONE)
        og_emit(out, OG_MPI_RANK, OG_NO_TASK, rank);
    return true;
}

static void close_location(void *state, bool is_whole)
{
    (void)is_whole;
    reader *self = state;
    emit_steps(self);
    og_id_map_free(&self->comm_numbers);
    og_id_map_free(&self->edgeless_requests);
    og_epochs_free(&self->epochs);
    OG_FREE(self->memberships.items, self->steps.items, self->sources.items);
}

const og_event_reader og_mpi_reader = {
    .classify = og_traits_of_mpi_call,
    .event_types =
        (const uint8_t[]){OG_EVENT_MPI_SEND, OG_EVENT_MPI_RECV, OG_EVENT_MPI_ISEND,
                          OG_EVENT_MPI_IRECV, OG_EVENT_MPI_IRECV_REQUEST,
                          OG_EVENT_NON_BLOCKING_COLLECTIVE_REQUEST, OG_EVENT_MPI_ISEND_COMPLETE,
                          OG_EVENT_MPI_REQUEST_CANCELLED, OG_EVENT_MPI_COLLECTIVE_END,
                          OG_EVENT_NON_BLOCKING_COLLECTIVE_COMPLETE, OG_EVENT_RMA_COLLECTIVE_END,
                          OG_EVENT_RMA_GROUP_SYNC, OG_EVENT_RMA_SYNC, OG_EVENT_RMA_REQUEST_LOCK,
                          OG_EVENT_RMA_ACQUIRE_LOCK, OG_EVENT_RMA_RELEASE_LOCK,
                          OG_EVENT_PARAMETER_INT, OG_EVENT_MEASUREMENT_ON_OFF, 0},
    .state_bytes = sizeof(reader),
    .open = open_location,
    .event = take_event,
    .events = take_events,
    .close = close_location,
};
