/* The nth send on a channel meets its nth receive. A channel is a communicator, a sender, a
 * receiver and a tag. Only operations whose other side is still to come are kept. */
#include "paradigm/matching.h"

#include <inttypes.h>

typedef struct {
    uint64_t length;
    uint32_t start, end, site, process, peer, tag;
    uint32_t next; /* in its channel, or among the free ones */
    bool is_send, is_synchronous;
} message_end;

typedef struct {
    uint32_t first, last; /* of those that wait, which are all sends or all receives */
    uint32_t threads[2];  /* that last received, and sent */
} channel;

struct og_messages {
    og_id_map numbers; /* of the channels, by their 64-bit hashes */
    OG_ARRAY(channel) channels;
    OG_ARRAY(message_end) ends;
    uint32_t first_free;
    bool has_shared_channel;
};

og_messages *og_messages_new(void)
{
    og_messages *self = og_alloc(1, sizeof *self);
    self->first_free = OG_NONE;
    return self;
}

static channel *channel_of(og_messages *self, const og_operation *operation,
                           const og_membership *own)
{
    uint64_t ranks = (uint64_t)own->rank << 32 | operation->peer;
    uint64_t sending_side = own->side;
    if (operation->kind == OG_STEP_RECEIVE) {
        ranks = (uint64_t)operation->peer << 32 | own->rank;
        sending_side ^= own->is_inter;
    }
    const uint64_t key = og_hash(og_hash(own->key, ranks), sending_side << 32 | operation->tag);
    const uint32_t number = og_id_map_number(&self->numbers, key);
    if (number >= self->channels.count)
        OG_PUSH(self->channels, (channel){OG_NONE, OG_NONE, {OG_NONE, OG_NONE}});
    return &self->channels.items[number];
}

static void pair(og_matching *matching, const message_end *send, const message_end *receive)
{
    og_draft *draft = matching->draft;
    draft->messages++;
    og_connect_processes(draft, send->process, receive->process);
    og_link_points(draft, send->start, receive->end, OG_EDGE_MESSAGE);
    if (send->is_synchronous && send->end) {
        og_need_node(draft, receive->start, OG_NODE_POST);
        og_link_points(draft, receive->start, send->end, OG_EDGE_RENDEZVOUS);
    }
    if (send->length != receive->length)
        og_report_unmatched(matching->draft, &matching->faults, receive->process, receive->site,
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

void og_add_message(og_messages *messages, og_matching *matching, const og_operation *operation,
                    const og_membership *own)
{
    const message_end added = {
        operation->length,        operation->start,  operation->end,
        operation->site,          matching->process, operation->peer,
        operation->tag,           OG_NONE,           operation->kind == OG_STEP_SEND,
        operation->is_synchronous};
    if (added.is_send)
        og_need_node(matching->draft, added.start, OG_NODE_SEND);
    else
        og_need_node(matching->draft, added.end, OG_NODE_RECEIVE);
    if (added.is_send && added.is_synchronous)
        og_need_node(matching->draft, added.end, OG_NODE_SEND_END);

    channel *queue = channel_of(messages, operation, own);
    uint32_t *thread = &queue->threads[added.is_send];
    messages->has_shared_channel |= *thread != OG_NONE && *thread != operation->thread;
    *thread = operation->thread;
    if (queue->first == OG_NONE || messages->ends.items[queue->first].is_send == added.is_send)
        enqueue(messages, queue, &added);
    else if (added.is_send)
        pair(matching, &added, dequeue(messages, queue));
    else
        pair(matching, dequeue(messages, queue), &added);
}

void og_finish_messages(const og_messages *messages, og_matching *matching)
{
    OG_EACH (queue, messages->channels) {
        for (uint32_t at = queue->first; at != OG_NONE; at = messages->ends.items[at].next) {
            const message_end *left = &messages->ends.items[at];
            if (left->is_send)
                og_report_unmatched(matching->draft, &matching->faults, left->process, left->site,
                                    "sends to rank %u with tag %u, and no receive matches",
                                    left->peer, left->tag);
            else
                og_report_unmatched(matching->draft, &matching->faults, left->process, left->site,
                                    "receives from rank %u with tag %u, and no send matches",
                                    left->peer, left->tag);
        }
    }
    if (messages->has_shared_channel)
        og_add_caveat(&matching->faults, "an estimate: threads of one rank share a tag, so their "
                                         "messages are paired in the order of their calls");
}

void og_messages_free(og_messages *messages)
{
    og_id_map_free(&messages->numbers);
    free(messages->channels.items);
    free(messages->ends.items);
    free(messages);
}
