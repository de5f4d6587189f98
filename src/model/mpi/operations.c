#include "model/mpi/operations.h"

#include "base/containers/heap.h"
#include "base/containers/id_map.h"

typedef struct {
    og_operations *operations;
    og_id_map requests; /* numbers their ids, which recur */
    og_indices open;    /* by that number: the operation, or OG_NONE */
} lister;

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

static OG_INLINE void take_step(lister *self, const og_mpi_log *log, cursor *in)
{
    const og_mpi_step *step = &in->step;
    const og_step_kind kind = og_kind_of_step(step);
    const bool has_request = step->flags & OG_STEP_HAS_REQUEST;
    const bool opens = has_request && (kind == OG_STEP_REQUEST || kind == OG_STEP_SEND);
    const og_mpi_call call =
        in->call < log->calls.count ? log->calls.items[in->call] : (og_mpi_call){0, OG_NONE};
    og_operations *operations = self->operations;
    uint32_t index = OG_NONE;
    if (has_request) {
        uint32_t *open = operation_of(self, step->request);
        index = opens ? OG_NONE : *open;
        *open = opens ? (uint32_t)operations->count : OG_NONE;
    }
    /* A step without an envelope is of no use if its request's beginning is not in the trace. */
    if (index == OG_NONE && !opens && !og_has_envelope(kind))
        return;
    if (index == OG_NONE) {
        index = (uint32_t)operations->count;
        OG_PUSH(*operations, (og_operation){.start = call.point,
                                            .site = call.site,
                                            .log = in->log,
                                            .kind = OG_STEP_REQUEST,
                                            .is_blocking = !has_request});
    }
    og_operation *operation = &operations->items[index];
    if (og_has_envelope(kind)) {
        operation->kind = kind;
        operation->length = og_take_envelope(&in->at, &operation->envelope);
        operation->envelope.communicator += log->first_communicator;
        operation->is_synchronous = step->flags & OG_STEP_IS_SYNCHRONOUS;
    } else if (kind == OG_STEP_CANCEL) {
        operation->kind = kind;
    }
    if (call.point && !opens)
        operation->end = call.point + 1;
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
    OG_FREE(next.items, cursors, self.open.items);
    og_id_map_free(&self.requests);
}
