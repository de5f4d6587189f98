/* The parts of partitioned messages. Whoever finds a part arrived needs each call that has made any
 * of its bytes ready. The two sides may cut the message differently. */
#include "model/mpi/matching.h"

void og_add_part(og_matching *matching, const og_operation *operation, const og_membership *own)
{
    const bool is_arrival = operation->envelope.is_arrival;
    const og_message_part added = {
        og_hash(own->key, operation->envelope.round),
        operation->offset,
        operation->offset + OG_MIN(operation->length, UINT64_MAX - operation->offset),
        {matching->process, is_arrival ? operation->end : operation->start},
        is_arrival};
    og_need_node(matching->model, added.at.point, is_arrival ? OG_NODE_RECEIVE : OG_NODE_SEND);
    OG_PUSH(matching->parts, added);
}

OG_COMPARATOR(compare_parts, og_message_part, OG_ASCENDING(message), OG_ASCENDING(is_arrival),
              OG_ASCENDING(first), OG_ASCENDING(end), OG_ASCENDING(at.process),
              OG_ASCENDING(at.point))

/* The parts that are made ready do not overlap. In a message of no bytes, all count. */
static void link_arrival(og_matching *matching, const og_message_part *ready, size_t count,
                         const og_message_part *arrival)
{
    const bool is_empty = arrival->first == arrival->end;
    size_t i = is_empty ? 0 : OG_BINARY_SEARCH(at, 0, count, ready[at].end <= arrival->first);
    for (; i < count && (is_empty || ready[i].first < arrival->end); i++)
        og_match_link(matching, ready[i].at, arrival->at, OG_EDGE_MESSAGE, OG_UNSHARED);
}

static void regroup_across_shards(og_matching *matching, og_exchange *forwarded)
{
    OG_EACH (each, matching->parts)
        og_forward(forwarded, each->message, each, sizeof *each);
    matching->parts.count = 0;
    og_deliver_forwarded(matching, forwarded);
    for (og_message_part each; og_exchange_next(forwarded, &each, sizeof each);)
        OG_PUSH(matching->parts, each);
    og_exchange_free(forwarded);
}

void og_finish_parts(og_matching *matching)
{
    og_exchange forwarded;
    if (og_begin_forwarding(matching, &forwarded))
        regroup_across_shards(matching, &forwarded);
    OG_SORT(matching->parts, compare_parts);
    const og_message_part *ready = matching->parts.items;
    size_t count = 0;
    OG_EACH (each, matching->parts) {
        if (each->message != ready->message) {
            ready = each;
            count = 0;
        }
        if (each->is_arrival)
            link_arrival(matching, ready, count, each);
        else
            count++;
    }
    matching->parts.count = 0;
    og_send_results(matching);
}
