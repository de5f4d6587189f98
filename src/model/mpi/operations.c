#include "model/mpi/operations.h"

#include "base/containers/heap.h"

typedef struct {
    og_operations *operations;
    uint32_t thread;
    og_id_map requests; /* numbers their ids, which recur */
    og_indices open;    /* by that number: the operation, or OG_NONE */
} lister;

static OG_INLINE uint32_t *operation_of(lister *self, uint64_t request)
{
    const uint32_t number = og_id_map_number(&self->requests, request);
    if (number >= self->open.count)
        OG_PUSH(self->open, OG_NONE);
    return &self->open.items[number];
}

static OG_INLINE og_operation *begin_operation(lister *self, const og_mpi_step *step,
                                               og_mpi_call call)
{
    OG_PUSH(*self->operations, (og_operation){.start = call.point,
                                              .site = call.site,
                                              .thread = self->thread,
                                              .kind = OG_STEP_REQUEST,
                                              .is_blocking = !step->has_request});
    return &OG_LAST(*self->operations);
}

static OG_INLINE void describe(og_operation *operation, const og_mpi_step *step)
{
    operation->kind = step->kind;
    operation->comm = step->comm;
    operation->peer = step->peer;
    operation->tag = step->tag;
    operation->length = step->length;
    operation->is_synchronous = step->is_synchronous;
}

/* NULL if its beginning is not in the trace. */
static OG_INLINE og_operation *close_request(lister *self, const og_mpi_step *step)
{
    uint32_t *open = operation_of(self, step->request);
    const uint32_t index = *open;
    *open = OG_NONE;
    if (index == OG_NONE)
        return NULL;
    return &self->operations->items[index];
}

static OG_INLINE void take_step(lister *self, const og_mpi_step *step, og_mpi_call call)
{
    og_operation *operation = NULL;
    const bool opens = step->kind == OG_STEP_REQUEST || step->kind == OG_STEP_SEND;
    if (step->has_request && opens)
        *operation_of(self, step->request) = (uint32_t)self->operations->count;
    else if (step->has_request)
        operation = close_request(self, step);
    if (!operation && (opens || og_step_has_peer(step->kind)))
        operation = begin_operation(self, step, call);
    if (!operation)
        return;
    if (og_step_has_peer(step->kind))
        describe(operation, step);
    if (step->kind == OG_STEP_CANCEL)
        operation->kind = OG_STEP_CANCEL;
    if (call.point && !(step->has_request && opens))
        operation->end = call.point + 1;
}

typedef struct {
    const uint8_t *at;
    og_mpi_step step;
} cursor;

/* Takes steps up to the first that is later than `limit`. Returns whether there is one. */
static bool take_steps(lister *self, const og_mpi_log *log, cursor *in, uint64_t limit)
{
    for (; in->step.time <= limit; og_take_step(&in->at, &in->step)) {
        og_mpi_call call = {0, OG_NONE};
        if (in->step.call < log->calls.count)
            call = log->calls.items[in->step.call];
        take_step(self, &in->step, call);
        if (in->at == log->steps.items + log->steps.count)
            return false;
    }
    return true;
}

void og_list_operations(og_operations *operations, const og_mpi_log *logs, size_t log_count)
{
    lister self = {.operations = operations};
    cursor *cursors = og_alloc(log_count, sizeof *cursors);
    og_heap next = {0};
    operations->count = 0;
    for (uint32_t i = 0; i < log_count; i++) {
        if (!logs[i].steps.count)
            continue;
        cursors[i].at = logs[i].steps.items;
        og_take_step(&cursors[i].at, &cursors[i].step);
        og_heap_push(&next, (og_heap_entry){cursors[i].step.time, i, i});
    }
    while (next.count) {
        const uint32_t i = og_heap_pop(&next).value;
        self.thread = i;
        uint64_t limit = UINT64_MAX;
        if (next.count)
            limit = next.items[0].key;
        if (take_steps(&self, &logs[i], &cursors[i], limit))
            og_heap_push(&next, (og_heap_entry){cursors[i].step.time, i, i});
    }
    free(next.items);
    free(cursors);
    free(self.open.items);
    og_id_map_free(&self.requests);
}
