#include "model/mpi/operations.h"

#include "base/containers/heap.h"
#include "base/containers/id_map.h"

typedef struct {
    og_operations *operations;
    og_id_map requests; /* numbers their ids, which recur */
    og_indices open;    /* by that number: the last operation, or OG_NONE */
    bool has_collectives;
} lister;

/* Added to that operation once it is complete. */
#define IS_CLOSED 0x80000000U

/* A position in one log. */
typedef struct {
    const uint8_t *at;
    og_mpi_step step;
    uint32_t log, call;
} cursor;

static OG_INLINE uint32_t *operation_of(lister *self, uint64_t request)
{
    const uint32_t number = og_id_map_number(&self->requests, request);
    if (number >= self->open.count)
        OG_PUSH(self->open, OG_NONE);
    return &self->open.items[number];
}

/* Returns where the step goes on. */
static const uint8_t *take_rest_of_envelope(og_operation *operation, const uint8_t *at)
{
    operation->received = og_take_varint(&at);
    if (operation->kind != OG_STEP_COLLECTIVE || !(operation->envelope.role & OG_HAS_SOURCES))
        return at;
    operation->sources = at;
    for (uint64_t count = og_take_varint(&at); count; count--)
        og_take_sources(&at);
    return at;
}

/* A partitioned message is sent when its last part is ready. Another thread may be waiting for its
 * end by then. */
static OG_INLINE void take_part(lister *self, const og_mpi_log *log, cursor *in,
                                const og_mpi_call *call)
{
    og_operation part = {.start = call->start,
                         .end = call->end,
                         .site = call->site,
                         .log = in->log,
                         .kind = OG_STEP_PART};
    part.length = og_take_envelope(&in->at, &part.envelope);
    part.envelope.communicator += log->first_communicator;
    in->at = take_rest_of_envelope(&part, in->at);
    const uint32_t index = *operation_of(self, in->step.request);
    og_operation *whole = index == OG_NONE ? NULL : &self->operations->items[index & ~IS_CLOSED];
    if (whole && whole->kind == OG_STEP_SEND && part.start) {
        whole->start = call->start;
        whole->site = call->site;
    }
    OG_PUSH(*self->operations, part);
}

static OG_INLINE const og_mpi_call *call_of(const og_mpi_log *log, const cursor *in)
{
    static const og_mpi_call left_out = {
        .site = OG_NONE, .begins_outside = true, .ends_outside = true};
    static const og_mpi_call cut_off = {.site = OG_NONE, .ends_outside = true};
    static const og_mpi_call unfinished = {.site = OG_NONE};
    if (in->step.flags & OG_STEP_HAS_NO_CALL)
        return &left_out;
    if (in->call < log->calls.count)
        return &log->calls.items[in->call];
    return log->is_cut ? &cut_off : &unfinished;
}

static OG_INLINE void take_step(lister *self, const og_mpi_log *log, cursor *in)
{
    const og_mpi_step *step = &in->step;
    const og_step_kind kind = og_kind_of_step(step);
    const bool has_request = step->flags & OG_STEP_HAS_REQUEST;
    const bool opens = has_request && (kind == OG_STEP_REQUEST || kind == OG_STEP_SEND);
    const og_mpi_call *call = call_of(log, in);
    og_operations *operations = self->operations;
    uint32_t index = OG_NONE;
    if (kind == OG_STEP_PART) {
        take_part(self, log, in, call);
        return;
    }
    if (has_request) {
        uint32_t *open = operation_of(self, step->request);
        index = opens || *open & IS_CLOSED ? OG_NONE : *open;
        *open = opens ? (uint32_t)operations->count : *open | IS_CLOSED;
    }
    /* A step without an envelope is of no use if its request's beginning is not in the trace. */
    if (index == OG_NONE && !opens && !og_has_envelope(kind))
        return;
    if (index == OG_NONE) {
        index = (uint32_t)operations->count;
        OG_PUSH(*operations, (og_operation){.work_before = call->work_before,
                                            .start = call->start,
                                            .site = call->site,
                                            .log = in->log,
                                            .kind = OG_STEP_REQUEST,
                                            .is_blocking = !has_request,
                                            .starts_outside = call->begins_outside});
    }
    og_operation *operation = &operations->items[index];
    if (og_has_envelope(kind)) {
        operation->kind = kind;
        operation->length = og_take_envelope(&in->at, &operation->envelope);
        operation->envelope.communicator += log->first_communicator;
        operation->is_synchronous = step->flags & OG_STEP_IS_SYNCHRONOUS;
        if (kind == OG_STEP_COLLECTIVE) {
            in->at = take_rest_of_envelope(operation, in->at);
            self->has_collectives = true;
        }
        if (step->flags & OG_STEP_FOLLOWS_SKIPPED)
            operation->skipped = (uint32_t)og_take_varint(&in->at);
    } else if (kind == OG_STEP_CANCEL) {
        operation->kind = kind;
    }
    if (!opens) {
        operation->ends_outside = call->ends_outside;
        operation->end = call->end;
    }
}

/* Takes steps up to the first that is later than `limit`. Returns whether there is such a step. */
static bool take_steps(lister *self, const og_mpi_log *log, cursor *position, uint64_t limit)
{
    const uint8_t *end = log->steps.items + log->steps.count;
    cursor in = *position;
    for (; in.step.time <= limit; og_take_step(&in.at, &in.step)) {
        in.call += (in.step.flags & OG_STEP_IS_OF_NEXT_CALL) != 0;
        take_step(self, log, &in);
        if (in.at == end)
            return false;
    }
    *position = in;
    return true;
}

/* An unknown tracer is taken to record sizes if it has written any for this process. */
static void settle_sizes(og_operations *operations)
{
    OG_EACH (each, *operations)
        if (each->kind == OG_STEP_COLLECTIVE && (each->length || each->received))
            return;
    OG_EACH (each, *operations)
        if (each->kind == OG_STEP_COLLECTIVE && !(each->envelope.role & OG_HAS_SIZES))
            each->envelope.role &= ~(uint32_t)(OG_GIVES_NOTHING | OG_GETS_NOTHING);
}

/* Merges the logs by time. */
void og_list_operations(og_operations *operations, const og_mpi_log *logs, size_t log_count)
{
    lister self = {.operations = operations};
    cursor *cursors = og_alloc(log_count, sizeof *cursors);
    og_heap next = {0};
    operations->count = 0;
    for (uint32_t i = 0; i < log_count; i++) {
        if (!logs[i].steps.count)
            continue;
        cursors[i] = (cursor){logs[i].steps.items, .log = i};
        og_take_step(&cursors[i].at, &cursors[i].step);
        og_heap_push(&next, (og_heap_entry){cursors[i].step.time, i, i});
    }
    while (next.count) {
        const uint32_t i = og_heap_pop(&next).value;
        if (take_steps(&self, &logs[i], &cursors[i], next.count ? next.items[0].key : UINT64_MAX))
            og_heap_push(&next, (og_heap_entry){cursors[i].step.time, i, i});
    }
    if (self.has_collectives)
        settle_sizes(operations);
    OG_FREE(next.items, cursors, self.open.items);
    og_id_map_free(&self.requests);
}
