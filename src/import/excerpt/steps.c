#include "import/excerpt/steps.h"

enum {
    MIN_COMPACTED = 1024
};

OG_COMPARATOR(compare_steps, og_kept_step, OG_ASCENDING(order))

static uint64_t *skipped_on(og_step_filter *self, uint64_t channel)
{
    const uint32_t number = og_id_map_number(&self->channel_numbers, channel);
    if (number == self->skipped.count)
        OG_PUSH(self->skipped, 0);
    return &self->skipped.items[number];
}

/* Adds the operation to the run's totals, and returns its channel within the process. */
static uint64_t count_operation(const og_step_filter *self, og_step_kind kind,
                                const og_envelope *envelope)
{
    og_excerpt *excerpt = self->excerpt;
    const og_membership *own = &self->communicators.items[envelope->communicator];
    if (kind == OG_STEP_COLLECTIVE && envelope->role & OG_FREES_HANDLE)
        return og_hash(own->key, OG_FREES_HANDLE);
    if (kind == OG_STEP_COLLECTIVE) {
        const bool is_first = !own->position && !own->side;
        excerpt->unmatched +=
            og_hash(own->key, envelope->operation) * ((is_first ? own->size : 0) - 1ULL);
        excerpt->collectives += is_first && !(envelope->role & OG_MAKES_HANDLE);
        return og_hash(own->key, kind);
    }
    const bool is_send = kind == OG_STEP_SEND;
    const uint64_t ranks = is_send ? (uint64_t)own->rank << 32 | envelope->peer
                                   : (uint64_t)envelope->peer << 32 | own->rank;
    const uint64_t channel = og_hash(og_hash(own->key, ranks), envelope->tag);
    if (envelope->peer <= INT32_MAX) {
        excerpt->unmatched += is_send ? channel : 0 - channel;
        *(is_send ? &excerpt->sends : &excerpt->receives) += envelope->tag != OG_EPOCH_TAG;
    }
    return channel + is_send;
}

static size_t *place_of_request(og_step_filter *self, uint64_t request)
{
    const uint32_t number = og_id_map_number(&self->request_numbers, request);
    if (number == self->requests.count)
        OG_PUSH(self->requests, SIZE_MAX);
    return &self->requests.items[number];
}

/* NULL if the present step ends no open operation. */
static og_queued_operation *find_open(const og_step_filter *self)
{
    const uint32_t number = self->step.flags & OG_STEP_HAS_REQUEST
                                ? og_id_map_get(&self->request_numbers, self->step.request)
                                : OG_NONE;
    if (number == OG_NONE || !self->queue.items[self->requests.items[number]].is_open)
        return NULL;
    return &self->queue.items[self->requests.items[number]];
}

static void compact_queue(og_step_filter *self)
{
    self->queue.count -= self->first_queued;
    memmove(self->queue.items, self->queue.items + self->first_queued,
            self->queue.count * sizeof *self->queue.items);
    self->first_queued = self->requests.count = 0;
    og_id_map_free(&self->request_numbers);
    self->request_numbers = (og_id_map){0};
    for (size_t i = 0; i < self->queue.count; i++)
        if (self->queue.items[i].is_open)
            *place_of_request(self, self->queue.items[i].request) = i;
}

/* At the thread's end, those that are still open will never be matched. */
static void settle_queue(og_step_filter *self, bool is_at_end)
{
    for (; self->first_queued < self->queue.count; self->first_queued++) {
        const og_queued_operation *first = &self->queue.items[self->first_queued];
        if (first->is_open && !is_at_end)
            break;
        if (first->is_open || first->is_cancelled)
            continue;
        uint64_t *skipped = skipped_on(self, first->channel);
        if (first->kept_end == OG_NONE)
            ++*skipped;
        else
            self->kept.items[first->kept_end].skipped = *skipped;
    }
    if (self->first_queued > MIN_COMPACTED && 2 * self->first_queued > self->queue.count)
        compact_queue(self);
}

static void keep(og_step_filter *self, og_kept_step *step, const uint8_t *rest)
{
    step->rest = self->rests.count;
    if (step->rest_bytes)
        og_bytes_append(&self->rests, rest, step->rest_bytes);
    OG_PUSH(self->kept, *step);
}

static og_queued_operation *enqueue(og_step_filter *self)
{
    OG_PUSH(self->queue, (og_queued_operation){self->order, self->step.time, self->step.request, 0,
                                               OG_NONE, true, self->is_in_kept_call, false});
    return &OG_LAST(self->queue);
}

/* If either end of an operation is kept, both are. */
static void complete(og_step_filter *self, og_queued_operation *open, og_kept_step *step,
                     const uint8_t *rest)
{
    open->is_open = false;
    if (step->call && !open->is_start_kept)
        OG_PUSH(self->kept,
                (og_kept_step){open->order, .step = {open->time, open->request,
                                                     OG_STEP_REQUEST | OG_STEP_HAS_REQUEST}});
    if (step->call || open->is_start_kept) {
        open->kept_end = (uint32_t)self->kept.count;
        keep(self, step, rest);
    }
    settle_queue(self, false);
}

static void take_step(og_step_filter *self, og_kept_step *step, const uint8_t *rest)
{
    const og_step_kind kind = og_kind_of_step(&step->step);
    if (kind == OG_STEP_RECEIVE || kind == OG_STEP_COLLECTIVE || kind == OG_STEP_CANCEL) {
        og_queued_operation *open = find_open(self);
        self->excerpt->is_unfit |=
            !open && kind == OG_STEP_CANCEL; /* of a send, which is counted */
        open = open ? open : enqueue(self);
        open->is_cancelled = kind == OG_STEP_CANCEL;
        if (!open->is_cancelled)
            open->channel = count_operation(self, kind, &step->envelope);
        complete(self, open, step, rest);
        return;
    }
    if (kind == OG_STEP_REQUEST) {
        enqueue(self);
        *place_of_request(self, step->step.request) = self->queue.count - 1;
    } else if (kind == OG_STEP_SEND) {
        uint64_t *skipped = skipped_on(self, count_operation(self, kind, &step->envelope));
        step->skipped = *skipped;
        *skipped += !step->call;
    }
    if (step->call)
        keep(self, step, rest);
}

static void skip_rest(const uint8_t **at, og_step_kind kind, const og_envelope *envelope)
{
    if (kind == OG_STEP_COLLECTIVE || kind == OG_STEP_PART)
        og_take_varint(at);
    if (kind == OG_STEP_COLLECTIVE && envelope->role & OG_HAS_SOURCES)
        for (uint64_t count = og_take_varint(at); count; count--)
            og_take_sources(at);
}

static void move_to_next_call(og_step_filter *self)
{
    self->is_in_kept_call =
        self->next_call < self->calls.count && self->calls.items[self->next_call++];
    self->kept_calls += self->is_in_kept_call;
    if (self->next_call == self->calls.count)
        self->next_call = self->calls.count = 0;
}

void og_filter_steps(og_step_filter *self, const uint8_t *at, size_t bytes)
{
    for (const uint8_t *end = at + bytes; at < end; self->order++) {
        og_take_step(&at, &self->step);
        if (!self->order || self->step.flags & OG_STEP_IS_OF_NEXT_CALL)
            move_to_next_call(self);
        og_kept_step step = {self->order, self->step,
                             .call = self->is_in_kept_call ? self->kept_calls : 0};
        const og_step_kind kind = og_kind_of_step(&self->step);
        if (og_has_envelope(kind))
            step.length = og_take_envelope(&at, &step.envelope);
        const uint8_t *rest = at;
        skip_rest(&at, kind, &step.envelope);
        step.rest_bytes = (size_t)(at - rest);
        take_step(self, &step, rest);
    }
}

og_bytes og_finish_steps(og_step_filter *self)
{
    settle_queue(self, true);
    OG_SORT(self->kept, compare_steps);
    og_bytes log = {0};
    og_mpi_step last = {0};
    uint64_t call = 1;
    OG_EACH (each, self->kept) {
        uint8_t flags = each->step.flags & ~OG_STEP_IS_OF_NEXT_CALL;
        flags |= (each->call > call) * OG_STEP_IS_OF_NEXT_CALL | !each->call * OG_STEP_HAS_NO_CALL;
        flags |= (each->skipped != 0) * OG_STEP_FOLLOWS_SKIPPED;
        call = OG_MAX(call, each->call);
        og_put_step(&log, &last, flags, each->step.time, each->step.request);
        if (og_has_envelope(og_kind_of_step(&each->step)))
            og_put_envelope(&log, &each->envelope, each->length);
        if (each->rest_bytes)
            og_bytes_append(&log, self->rests.items + each->rest, each->rest_bytes);
        if (each->skipped)
            og_append_varint(&log, each->skipped);
    }
    OG_FREE(self->communicators.items, self->calls.items, self->queue.items, self->requests.items,
            self->skipped.items, self->kept.items, self->rests.items);
    og_id_map_free(&self->request_numbers);
    og_id_map_free(&self->channel_numbers);
    *self = (og_step_filter){.excerpt = self->excerpt};
    return log;
}
