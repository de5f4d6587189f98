/* The nth send on a channel meets its nth receive. A channel is a communicator, a sender, a
 * receiver and a tag. Only operations whose other side is still to come are kept. */
#include "model/mpi/matching.h"

#include "model/mpi/waits/progress.h"

#include <inttypes.h>

typedef struct {
    uint64_t length;
    uint32_t start, end, site, process, peer, tag;
    uint32_t next; /* in its channel, or among the free ones */
    bool is_send, is_synchronous;
    bool is_outside; /* a send's start or a receive's end lies in a pause */
    uint32_t number; /* among the sends, or the receives, of its channel; it may wrap */
} message_end;

typedef struct {
    uint64_t key;
    uint32_t first, last; /* of its queue, which has only sends or only receives */
    uint32_t threads[2];  /* that last received, and sent */
    uint32_t traffic;     /* its pair's entry in the model, or OG_NONE */
    uint32_t hull;        /* that its last message has gone to, or OG_NONE */
    uint32_t counts[2];   /* of its receives, and its sends, in the trace */
} channel;

/* Spares a process the hashing, for the few channels that it uses again and again. */
typedef struct {
    og_envelope envelope;
    uint32_t process_and_side; /* plus one, so that an unused entry matches nothing */
    uint32_t channel;
} recent_channel;

enum {
    RECENT_CHANNELS = 64
};

struct og_messages {
    og_id_map numbers; /* of the channels, by their 64-bit hashes */
    OG_ARRAY(channel) channels;
    og_id_map pairs; /* of processes: their entries in the model's traffic */
    OG_ARRAY(message_end) ends;
    OG_ARRAY(og_operation_times) times; /* of those ends, if the model fits clocks */
    uint32_t first_free;
    recent_channel recent[RECENT_CHANNELS];
};

static og_messages *messages_of(og_matching *matching)
{
    if (!matching->messages) {
        matching->messages = og_alloc(1, sizeof(og_messages));
        matching->messages->first_free = OG_NONE;
    }
    return matching->messages;
}

static OG_INLINE channel *channel_with(og_messages *self, uint64_t key)
{
    const uint32_t number = og_id_map_number(&self->numbers, key);
    if (number >= self->channels.count)
        OG_PUSH(self->channels,
                (channel){key, OG_NONE, OG_NONE, {OG_NONE, OG_NONE}, OG_NONE, OG_NONE, {0}});
    return &self->channels.items[number];
}

uint64_t og_channel_key(const og_operation *operation, const og_membership *own)
{
    uint64_t ranks = (uint64_t)own->rank << 32 | operation->envelope.peer;
    uint64_t sending_side = own->side;
    if (operation->kind == OG_STEP_RECEIVE) {
        ranks = (uint64_t)operation->envelope.peer << 32 | own->rank;
        sending_side ^= own->is_inter;
    }
    return og_hash(og_hash(own->key, ranks), sending_side << 32 | operation->envelope.tag);
}

static channel *channel_of(og_messages *self, uint32_t process, const og_operation *operation,
                           const og_membership *own)
{
    const og_envelope *envelope = &operation->envelope;
    const uint32_t user = 2 * process + (operation->kind == OG_STEP_SEND) + 1;
    recent_channel *recent =
        &self->recent[(2 * (envelope->peer + 5 * envelope->tag) + user) % RECENT_CHANNELS];
    if (recent->process_and_side != user ||
        memcmp(&recent->envelope, envelope, sizeof *envelope) != 0) {
        const channel *found = channel_with(self, og_channel_key(operation, own));
        *recent = (recent_channel){*envelope, user, (uint32_t)(found - self->channels.items)};
    }
    return &self->channels.items[recent->channel];
}

static og_global_point start_of(const message_end *side)
{
    return (og_global_point){side->process, side->start};
}

static og_global_point end_of(const message_end *side)
{
    return (og_global_point){side->process, side->end};
}

static OG_INLINE bool have_equal_lengths(const message_end *send, const message_end *receive)
{
    return send->length == receive->length || receive->length == OG_UNKNOWN_LENGTH;
}

static OG_INLINE bool is_counted(const message_end *send, const message_end *receive)
{
    return send->tag != OG_EPOCH_TAG && !send->is_outside && !receive->is_outside;
}

static OG_INLINE void pair(og_matching *matching, const message_end *send,
                           const message_end *receive)
{
    const og_model_process *processes = matching->model->processes.items;
    matching->model->messages += is_counted(send, receive);
    if (processes[send->process].partner != processes[receive->process].partner)
        og_connect_processes(matching->model, send->process, receive->process);
    og_match_link(matching, start_of(send), end_of(receive), OG_EDGE_MESSAGE, OG_UNSHARED);
    if (send->is_synchronous && send->end) {
        og_match_node(matching, start_of(receive), OG_NODE_POST);
        og_match_link(matching, start_of(receive), end_of(send), OG_EDGE_RENDEZVOUS, OG_UNSHARED);
    }
    if (!have_equal_lengths(send, receive))
        og_note_mismatch(&matching->mismatches, start_of(receive), receive->site,
                         "gets %" PRIu64 " bytes from rank %u with tag %u, but %" PRIu64
                         " are sent",
                         receive->length, receive->peer, receive->tag, send->length);
}

static void lack_partner(og_matching *matching, const message_end *side)
{
    if (side->end && matching->model->divides_calls)
        og_add_unknown_need(&matching->needs, matching->model, side->process, side->end - 1);
}

/* The call that completes one side of a message may wait for the other side to start. */
static OG_INLINE void add_need(og_matching *matching, const message_end *side,
                               const message_end *other, const og_operation_times *of_other)
{
    const message_end *send = side->is_send ? side : other;
    if (!other->start || !have_equal_lengths(send, side->is_send ? other : side)) {
        lack_partner(matching, side);
        return;
    }
    const bool is_epoch = side->tag == OG_EPOCH_TAG;
    og_call_need need = {of_other->start, .bytes = send->length, .call = side->end - 1,
                         .partner = {other->process, other->start, other->site}};
    if (side->is_send)
        need.flags = is_epoch ? OG_FOR_TARGET : OG_FOR_RECEIVER;
    else
        need.flags = is_epoch ? OG_FOR_ORIGIN : OG_FOR_SENDER;
    if (!side->is_send || side->is_synchronous)
        need.flags |= OG_HAS_EDGE;
    /* A blocking send may have left its message in a buffer. */
    if (send->length > OG_MAX_EAGER_BYTES || side->is_synchronous || (is_epoch && side->is_send)) {
        if (other->end && other->end != other->start + 1)
            need.open = og_saturating_sub(of_other->end, of_other->start);
        else if (!other->end || other->is_send)
            need.open = UINT64_MAX;
    }
    if (side->end)
        og_add_call_need(&matching->needs, matching->model, side->process, &need);
}

static OG_INLINE void count_traffic(og_messages *self, og_model *model, channel *used,
                                    const og_messages_sent *added, uint64_t time)
{
    const uint32_t next = (uint32_t)model->traffic.count;
    if (model->times_messages) {
        used->traffic = next;
        OG_PUSH(model->send_times, time);
    } else if (used->traffic == OG_NONE) {
        used->traffic =
            og_id_map_intern(&self->pairs, (uint64_t)added->sender << 32 | added->receiver, next);
    }
    if (used->traffic == next) {
        OG_PUSH(model->traffic, *added);
        return;
    }
    og_messages_sent *sum = &model->traffic.items[used->traffic];
    sum->count++;
    sum->bytes = og_saturating_add(sum->bytes, added->bytes);
}

/* Unequal lengths show a wrong match, which says nothing about the clocks. */
static OG_INLINE void pair_times(const og_matching *matching, channel *used,
                                 const message_end *send, const og_operation_times *of_send,
                                 const message_end *receive, const og_operation_times *of_receive)
{
    if (!have_equal_lengths(send, receive) || !send->start || !receive->start)
        return;
    if (receive->end) {
        og_model *model = matching->model;
        const og_route route = {send->process, receive->process, false};
        if (!og_is_hull_of(&model->delays, used->hull, route))
            used->hull = og_hull_of_route(model, route);
        og_add_delay(&model->delays, used->hull, og_delay_between(of_send, of_receive));
    }
    if (send->is_synchronous && send->end)
        og_note_delay(matching->model, (og_route){receive->process, send->process, false},
                      og_delay_between(of_receive, of_send));
}

static OG_INLINE void enqueue(og_messages *self, channel *queue, const message_end *added,
                              const og_operation_times *times)
{
    uint32_t index = self->first_free;
    if (index == OG_NONE) {
        index = (uint32_t)self->ends.count;
        OG_PUSH(self->ends, *added);
        if (times)
            OG_PUSH(self->times, *times);
    } else {
        self->first_free = self->ends.items[index].next;
        self->ends.items[index] = *added;
        if (times)
            self->times.items[index] = *times;
    }
    if (queue->first == OG_NONE)
        queue->first = index;
    else
        self->ends.items[queue->last].next = index;
    queue->last = index;
}

/* The result is valid until the next enqueue. */
static const message_end *dequeue(og_messages *self, channel *queue)
{
    const uint32_t index = queue->first;
    message_end *taken = &self->ends.items[index];
    queue->first = taken->next;
    taken->next = self->first_free;
    self->first_free = index;
    return taken;
}

/* `times` is NULL unless the model fits clocks. */
static OG_INLINE void pair_or_enqueue(og_messages *self, og_matching *matching, channel *queue,
                                      const message_end *added, const og_operation_times *times)
{
    /* Where the numbers differ, the lower one's partner lies in a pause. */
    for (;;) {
        if (queue->first == OG_NONE || self->ends.items[queue->first].is_send == added->is_send) {
            enqueue(self, queue, added, times);
            return;
        }
        const message_end *first = &self->ends.items[queue->first];
        if (first->number == added->number)
            break;
        if ((int32_t)(added->number - first->number) < 0) {
            lack_partner(matching, added);
            return;
        }
        lack_partner(matching, dequeue(self, queue));
    }
    const og_operation_times *other_times = times ? &self->times.items[queue->first] : NULL;
    const message_end *other = dequeue(self, queue);
    const message_end *send = added->is_send ? added : other;
    const message_end *receive = added->is_send ? other : added;
    pair(matching, send, receive);
    if (times)
        pair_times(matching, queue, send, added->is_send ? times : other_times, receive,
                   added->is_send ? other_times : times);
    if (times && matching->model->divides_calls) {
        add_need(matching, added, other, other_times);
        add_need(matching, other, added, times);
        if (is_counted(send, receive))
            count_traffic(self, matching->model, queue,
                          &(og_messages_sent){1, send->length, send->process, receive->process},
                          (added->is_send ? times : other_times)->start);
    }
}

void og_add_message(og_matching *matching, const og_operation *operation, const og_membership *own)
{
    og_messages *messages = messages_of(matching);
    channel *queue = channel_of(messages, matching->process, operation, own);
    const bool is_send = operation->kind == OG_STEP_SEND;
    const message_end added = {operation->length,
                               operation->start,
                               operation->end,
                               operation->site,
                               matching->process,
                               operation->envelope.peer,
                               operation->envelope.tag,
                               OG_NONE,
                               is_send,
                               operation->is_synchronous,
                               is_send ? operation->starts_outside : operation->ends_outside,
                               queue->counts[is_send]++ + operation->skipped};
    if (added.is_send)
        og_need_node(matching->model, added.start, OG_NODE_SEND);
    else
        og_need_node(matching->model, added.end, OG_NODE_RECEIVE);
    if (added.is_send && added.is_synchronous)
        og_need_node(matching->model, added.end, OG_NODE_SEND_END);

    uint32_t *thread = &queue->threads[added.is_send];
    matching->has_shared_channel |= *thread != OG_NONE && *thread != operation->log;
    *thread = operation->log;
    const og_operation_times times = og_times_of(matching, operation);
    pair_or_enqueue(messages, matching, queue, &added,
                    matching->model->fits_clocks ? &times : NULL);
}

typedef struct {
    uint64_t key;
    message_end end;
} forwarded_end;

/* A channel has one sender and one receiver. So if they are in different shards, all its operations
 * are still queued. */
static void match_across_shards(og_matching *matching, og_exchange *forwarded)
{
    og_messages *own = messages_of(matching);
    const bool has_times = matching->model->fits_clocks;
    OG_EACH (queue, own->channels) {
        for (uint32_t at = queue->first; at != OG_NONE; at = own->ends.items[at].next) {
            og_forward(forwarded, queue->key, &(forwarded_end){queue->key, own->ends.items[at]},
                       sizeof(forwarded_end));
            if (has_times)
                og_forward(forwarded, queue->key, &own->times.items[at],
                           sizeof(og_operation_times));
        }
    }
    og_messages_free(own);
    matching->messages = NULL;
    og_deliver_forwarded(matching, forwarded);
    og_messages *received = messages_of(matching);
    for (forwarded_end each; og_exchange_next(forwarded, &each, sizeof each);) {
        each.end.next = OG_NONE;
        og_operation_times times;
        const bool is_timed = has_times && og_exchange_next(forwarded, &times, sizeof times);
        pair_or_enqueue(received, matching, channel_with(received, each.key), &each.end,
                        is_timed ? &times : NULL);
    }
    og_exchange_free(forwarded);
    og_send_results(matching);
}

void og_finish_messages(og_matching *matching)
{
    og_exchange forwarded;
    if (og_begin_forwarding(matching, &forwarded))
        match_across_shards(matching, &forwarded);
    og_messages *messages = messages_of(matching);
    OG_EACH (queue, messages->channels) {
        og_open_channel open = {0};
        for (uint32_t at = queue->first; at != OG_NONE; at = messages->ends.items[at].next) {
            const message_end *left = &messages->ends.items[at];
            open = (og_open_channel){queue->key, open.sends + (left->is_send ? 1 : -1),
                                     left->process, left->peer, left->tag};
            lack_partner(matching, left);
            if (!matching->has_windows)
                og_note_mismatch(&matching->mismatches, start_of(left), left->site,
                                 "%s rank %u with tag %u, and no %s matches",
                                 left->is_send ? "sends to" : "receives from", left->peer,
                                 left->tag, left->is_send ? "receive" : "send");
        }
        if (open.sends && matching->pending)
            og_add_open_channel(matching->pending, &open);
    }
    og_messages_free(messages);
    matching->messages = NULL;
}

void og_messages_free(og_messages *messages)
{
    if (!messages)
        return;
    og_id_map_free(&messages->numbers);
    og_id_map_free(&messages->pairs);
    OG_FREE(messages->channels.items, messages->ends.items, messages->times.items, messages);
}
