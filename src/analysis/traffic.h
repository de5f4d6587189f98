/* Who sends to whom: the point-to-point messages of each pair of ranks, and the waiting for them.
 */
#pragma once

#include "graph/dag.h"

typedef struct {
    uint64_t ns;
    bool has_unknown; /* there may have been more */
} og_pair_wait;

typedef struct {
    og_messages_sent sent;
    og_pair_wait of_receiver, of_sender;
} og_pair;

typedef OG_ARRAY(og_pair) og_traffic;

/* The pairs whose senders are this shard's, by sender and receiver. The DAG's focus must select no
 * part; if it has times, the DAG must be built with `lists_traffic`. The caller frees the items. */
og_traffic og_sum_traffic(const og_dag *dag);

/* A wait of which nothing is known is not 0. */
static inline bool og_is_known(const og_pair_wait *wait)
{
    return wait->ns || !wait->has_unknown;
}

static inline og_pair_wait og_wait_of_both(const og_pair *pair)
{
    return (og_pair_wait){pair->of_receiver.ns + pair->of_sender.ns,
                          pair->of_receiver.has_unknown || pair->of_sender.has_unknown};
}

/* Adds the figures of `added`, whatever its processes. */
void og_add_pair(og_pair *sum, const og_pair *added);
