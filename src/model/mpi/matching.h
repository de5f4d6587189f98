/* Pairs sends with receives, and gathers the members of each collective. Matches follow from the
 * order of operations and never from their times, since clocks disagree.
 *
 * An operation that has no match in its own shard is forwarded to the shard that a hash of its
 * channel or collective names. That shard applies the same rules, and sends each result back to the
 * shard whose points it concerns. */
#pragma once

#include "distributed/exchange.h"
#include "model/axis/axis.h"
#include "model/mpi/mismatches.h"
#include "model/mpi/operations.h"
#include "model/mpi/pending.h"
#include "model/mpi/waits/members.h"

/* Which links share one remote edge, if they lead from one shard to another. */
typedef enum {
    OG_UNSHARED,
    OG_SAME_SOURCE,
    OG_SAME_JOIN_POINT, /* as their target */
    OG_SAME_CALL,       /* likewise */
} og_sharing;

/* One thing to add to the model. */
typedef struct {
    uint32_t from, to; /* points */
    uint32_t peer;     /* the shard at the other end of a link */
    uint8_t what, kind, sharing, unused;
} og_match_result;

/* When an operation began and ended, in ticks. They serve only to fit the clocks and to divide the
 * calls' time, so they are kept apart, and only if the model asks for that. */
typedef struct {
    uint64_t start, end;
    uint64_t waited; /* the length of the call in which it ended */
} og_operation_times;

/* Some bytes of a partitioned message, which are ready or have arrived at a point. */
typedef struct {
    uint64_t message; /* the same at both ends */
    uint64_t first, end;
    og_global_point at;
    uint64_t is_arrival;
} og_message_part;

typedef struct og_messages og_messages;
typedef struct og_collectives og_collectives;

/* Starts zeroed. The caller sets the first two fields. */
typedef struct {
    og_model *model;
    uint32_t process;               /* whose operations are being added */
    OG_ARRAY(uint64_t) point_times; /* of that process's calls, from its first point on */
    og_messages *messages;
    og_collectives *collectives;
    OG_ARRAY(og_message_part) parts;
    og_mismatches mismatches;
    og_pending_operations *pending; /* gets the channels that are left open, unless it is NULL */
    bool has_windows;        /* so an operation's partner may lie in a pause, which is no fault */
    bool has_shared_channel; /* several threads of one rank use one channel */
    bool may_have_sparse_exchange; /* some member with OG_MAY_BE_SPARSE has got all its edges */

    /* Only if the model divides calls. */
    og_needs needs;
    og_timed_members timed_members;
    og_listed_sources listed_sources;

    /* Set only while forwarded operations are matched. */
    og_exchange *results;
    og_match_result *last_results; /* by shard */

    OG_ARRAY(og_match_result) halves; /* of remote edges, whose ghost nodes are still to be added */
    uint64_t remote_links;            /* that this shard has matched */
} og_matching;

/* These take the operations of one process after another. */
void og_add_message(og_matching *matching, const og_operation *operation, const og_membership *own);
void og_add_collective(og_matching *matching, const og_operation *operation,
                       const og_membership *own);
void og_add_part(og_matching *matching, const og_operation *operation, const og_membership *own);
/* These four follow, in this order. The first two note what is left without a match. */
void og_finish_messages(og_matching *matching);
void og_finish_collectives(og_matching *matching);
void og_finish_parts(og_matching *matching);
void og_add_ghost_nodes(og_matching *matching);
/* The same for a send and the receives that can match it. */
uint64_t og_channel_key(const og_operation *operation, const og_membership *own);
/* Both accept NULL. */
void og_messages_free(og_messages *messages);
void og_collectives_free(og_collectives *collectives);

/* The rest is for messages.c, collectives.c and parts.c. */

static OG_INLINE og_operation_times og_times_of(const og_matching *matching,
                                                const og_operation *operation)
{
    og_operation_times times = {0};
    if (!matching->point_times.count)
        return times;
    const uint64_t *all = matching->point_times.items;
    const uint32_t first = matching->model->processes.items[matching->process].first_point;
    if (operation->start)
        times.start = all[operation->start - first];
    if (operation->end) {
        times.end = all[operation->end - first];
        times.waited = og_saturating_sub(times.end, all[operation->end - first - 1]);
    }
    return times;
}

/* For an operation that could not end before another had started. */
static OG_INLINE og_delay og_delay_between(const og_operation_times *from,
                                           const og_operation_times *to)
{
    return (og_delay){from->start, to->end, to->waited};
}

/* Where one end of a call serves several operations, a send or a receive decides its kind of node.
 */
static inline void og_need_node(og_model *model, uint32_t point, og_node_kind kind)
{
    uint8_t *kinds = model->point_kinds.items;
    if (point && (kinds[point] == OG_NO_NODE || kind == OG_NODE_SEND || kind == OG_NODE_RECEIVE))
        kinds[point] = kind;
}

/* These three accept points of any shard. A point that is 0 makes no link. Give OG_EDGE_ARRIVE for
 * any link from the start of a collective: only the point's own shard can tell the final kind. */
void og_match_link(og_matching *matching, og_global_point from, og_global_point to,
                   og_edge_kind kind, og_sharing sharing);
void og_match_node(og_matching *matching, og_global_point point, og_node_kind kind);
void og_match_join_point(og_matching *matching, og_global_point point, uint32_t call);

/* Starts an exchange of operations. False if there are no other shards. */
bool og_begin_forwarding(const og_matching *matching, og_exchange *forwarded);
static inline void og_forward(og_exchange *forwarded, uint64_t key, const void *bytes, size_t size)
{
    og_exchange_put(forwarded, (uint32_t)(key % forwarded->analysers->count), bytes, size);
}
/* Delivers the operations, for og_exchange_next. From now on, results are collected for sending. */
void og_deliver_forwarded(og_matching *matching, og_exchange *forwarded);
/* Sends the results to their shards, and applies those that arrive. */
void og_send_results(og_matching *matching);
