/* Pairs sends with receives, and gathers the members of each collective. Order decides, and never
 * time, since clocks disagree. Both take the operations of one process after another.
 *
 * What an analyser cannot match among its own ranks goes to the one that a hash names. That applies
 * the same rules, and what follows from them goes back as orders. */
#pragma once

#include "distributed/exchange.h"
#include "model/communicators.h"
#include "model/mpi/mismatches.h"
#include "model/mpi/operations.h"

/* Which links share a wire, should they lead from one analyser to another. */
typedef enum {
    OG_ALONE,
    OG_BY_SOURCE,
    OG_BY_JOIN_POINT, /* that they lead to */
    OG_BY_CALL,       /* likewise */
} og_sharing;

/* What the analyser of a point is to do. */
typedef struct {
    uint32_t from, to; /* points */
    uint32_t peer;     /* the analyser at the other end of a link */
    uint8_t what, kind, sharing, unused;
} og_order;

/* Where the operations come from, and where the results go. Starts zeroed. */
typedef struct {
    og_model *model;
    uint32_t process;
    og_mismatches mismatches;
    bool has_shared_channel; /* threads of one rank use it */

    /* Only while the operations are those of any analyser. */
    og_exchange *orders;
    og_order *last_orders; /* by analyser */

    OG_ARRAY(og_order) halves; /* of links between analysers, which are still to be wired */
    uint64_t crossing_links;   /* that this analyser has ordered */
} og_matching;

/* Keeps the stronger kind, where one end of a call serves several operations. */
static inline void og_need_node(og_model *model, uint32_t point, og_node_kind kind)
{
    uint8_t *known = &model->point_kinds.items[point];
    if (point && (*known == OG_NO_NODE || kind == OG_NODE_SEND || kind == OG_NODE_RECEIVE))
        *known = kind;
}

/* These three are for points of any analyser. A point that is 0 makes no link. OG_EDGE_ARRIVE
 * stands for a link from the start of a collective, whose kind only its own analyser can tell. */
void og_order_link(og_matching *matching, og_global_point from, og_global_point to,
                   og_edge_kind kind, og_sharing sharing);
void og_order_node(og_matching *matching, og_global_point spot, og_node_kind kind);
void og_order_join_point(og_matching *matching, og_global_point meeting, uint32_t call);

/* Orders are posted from the first of these until the second, which carries them out. */
void og_begin_orders(og_matching *matching);
void og_end_orders(og_matching *matching);
/* After the last orders. Returns the count of links in the whole run. */
uint64_t og_lay_wires(og_matching *matching);

typedef struct og_messages og_messages;

og_messages *og_messages_new(void);
void og_add_message(og_messages *messages, og_matching *matching, const og_operation *operation,
                    const og_membership *own);
/* Matches what lies with other analysers, and reports what is left over. Frees the messages. */
void og_finish_messages(og_messages *messages, og_matching *matching);
void og_messages_free(og_messages *messages);

typedef struct og_collectives og_collectives;

og_collectives *og_collectives_new(void);
void og_add_collective(og_collectives *collectives, og_matching *matching,
                       const og_operation *operation, const og_membership *own);
/* Adds the links, and reports the instances that lack a member. Frees the collectives. */
void og_finish_collectives(og_collectives *collectives, og_matching *matching);
void og_collectives_free(og_collectives *collectives);
