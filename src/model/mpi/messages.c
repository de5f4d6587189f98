/* The nth send on a channel meets its nth receive. A channel is a communicator, a sender, a
 * receiver and a tag. Only operations whose other side is still to come are kept. */
#include "model/mpi/matching.h"

#include <inttypes.h>

typedef struct {
    uint64_t length;
    uint32_t start, end, site, process, peer, tag;
    uint32_t next; /* in its channel, or among the free ones */
    bool is_send, is_synchronous;
} message_end;

typedef struct {
    uint64_t key;
    uint32_t first, last; /* of those that wait, which are all sends or all receives */
    uint32_t threads[2];  /* that last received, and sent */
} channel;

struct og_messages {
    og_id_map numbers; /* of the channels, by their 64-bit hashes */
    OG_ARRAY(channel) channels;
    OG_ARRAY(message_end) ends;
    uint32_t first_free;
};

og_messages *og_messages_new(void)
{
    og_messages *self = og_alloc(1, sizeof *self);
    self->first_free = OG_NONE;
    return self;
}

static OG_INLINE channel *channel_with(og_messages *self, uint64_t key)
{
    const uint32_t number = og_id_map_number(&self->numbers, key);
    if (number >= self->channels.count)
        OG_PUSH(self->channels, (channel){key, OG_NONE, OG_NONE, {OG_NONE, OG_NONE}});
    return &self->channels.items[number];
}

static uint64_t key_of(const og_operation *operation, const og_membership *own)
{
    uint64_t ranks = (uint64_t)own->rank << 32 | operation->peer;
    uint64_t sending_side = own->side;
    if (operation->kind == OG_STEP_RECEIVE) {
        ranks = (uint64_t)operation->peer << 32 | own->rank;
        sending_side ^= own->is_inter;
    }
    return og_hash(og_hash(own->key, ranks), sending_side << 32 | operation->tag);
}

static og_global_point start_of(const message_end *side)
{
    return (og_global_point){side->process, side->start};
}

static og_global_point end_of(const message_end *side)
{
    return (og_global_point){side->process, side->end};
}

static void pair(og_matching *matching, const message_end *send, const message_end *receive)
{
    matching->model->messages++;
    og_connect_processes(matching->model, send->process, receive->process);
    og_order_link(matching, start_of(send), end_of(receive), OG_EDGE_MESSAGE, OG_ALONE);
    if (send->is_synchronous && send->end) {
        og_order_node(matching, start_of(receive), OG_NODE_POST);
        og_order_link(matching, start_of(receive), end_of(send), OG_EDGE_RENDEZVOUS, OG_ALONE);
    }
    if (send->length != receive->length)
        og_note_mismatch(&matching->mismatches, start_of(receive), receive->site,
                         "gets %" PRIu64 " bytes from rank %u with tag %u, but %" PRIu64
                         " are sent",
                         receive->length, receive->peer, receive->tag, send->length);
}

static void enqueue(og_messages *self, channel *queue, const message_end *added)
{
    uint32_t place = self->first_free;
    if (place == OG_NONE) {
        place = (uint32_t)self->ends.count;
        OG_PUSH(self->ends, *added);
    } else {
        self->first_free = self->ends.items[place].next;
        self->ends.items[place] = *added;
    }
    if (queue->first == OG_NONE)
        queue->first = place;
    else
        self->ends.items[queue->last].next = place;
    queue->last = place;
}

/* It stays as it is until the next is enqueued. */
static const message_end *dequeue(og_messages *self, channel *queue)
{
    const uint32_t place = queue->first;
    message_end *taken = &self->ends.items[place];
    queue->first = taken->next;
    taken->next = self->first_free;
    self->first_free = place;
    return taken;
}

static OG_INLINE void pair_or_enqueue(og_messages *self, og_matching *matching, channel *queue,
                                      const message_end *added)
{
    if (queue->first == OG_NONE || self->ends.items[queue->first].is_send == added->is_send)
        enqueue(self, queue, added);
    else if (added->is_send)
        pair(matching, added, dequeue(self, queue));
    else
        pair(matching, dequeue(self, queue), added);
}

void og_add_message(og_messages *messages, og_matching *matching, const og_operation *operation,
                    const og_membership *own)
{
    const message_end added = {
        operation->length,        operation->start,  operation->end,
        operation->site,          matching->process, operation->peer,
        operation->tag,           OG_NONE,           operation->kind == OG_STEP_SEND,
        operation->is_synchronous};
    if (added.is_send)
        og_need_node(matching->model, added.start, OG_NODE_SEND);
    else
        og_need_node(matching->model, added.end, OG_NODE_RECEIVE);
    if (added.is_send && added.is_synchronous)
        og_need_node(matching->model, added.end, OG_NODE_SEND_END);

    channel *queue = channel_with(messages, key_of(operation, own));
    uint32_t *thread = &queue->threads[added.is_send];
    matching->has_shared_channel |= *thread != OG_NONE && *thread != operation->thread;
    *thread = operation->thread;
    pair_or_enqueue(messages, matching, queue, &added);
}

typedef struct {
    uint64_t key;
    message_end end;
} letter;

/* A channel has one sender and one receiver, so one that leads to another analyser is left whole.
 * Frees the messages, and returns what is left of those that have come. */
static og_messages *match_with_others(og_messages *messages, og_matching *matching)
{
    const og_analysers *analysers = matching->model->analysers;
    og_exchange exchange = og_exchange_new(analysers);
    OG_EACH (queue, messages->channels)
        for (uint32_t at = queue->first; at != OG_NONE; at = messages->ends.items[at].next)
            og_exchange_put(&exchange, (uint32_t)(queue->key % analysers->count),
                            &(letter){queue->key, messages->ends.items[at]}, sizeof(letter));
    og_messages_free(messages);
    og_exchange_run(&exchange, false);
    og_messages *come = og_messages_new();
    og_begin_orders(matching);
    for (letter each; og_exchange_next(&exchange, &each, sizeof each);) {
        each.end.next = OG_NONE;
        pair_or_enqueue(come, matching, channel_with(come, each.key), &each.end);
    }
    og_exchange_free(&exchange);
    og_end_orders(matching);
    return come;
}

void og_finish_messages(og_messages *messages, og_matching *matching)
{
    if (matching->model->analysers)
        messages = match_with_others(messages, matching);
    OG_EACH (queue, messages->channels) {
        for (uint32_t at = queue->first; at != OG_NONE; at = messages->ends.items[at].next) {
            const message_end *left = &messages->ends.items[at];
            og_note_mismatch(&matching->mismatches, start_of(left), left->site,
                             "%s rank %u with tag %u, and no %s matches",
                             left->is_send ? "sends to" : "receives from", left->peer, left->tag,
                             left->is_send ? "receive" : "send");
        }
    }
    og_messages_free(messages);
}

void og_messages_free(og_messages *messages)
{
    og_id_map_free(&messages->numbers);
    free(messages->channels.items);
    free(messages->ends.items);
    free(messages);
}
