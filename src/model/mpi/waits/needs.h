/* What each MPI call needs of other calls before it can return.
 *
 * Needs are found as operations are matched, but times of two processes can be compared only once
 * the time axis is settled. So they are kept until then, packed, with the process that may wait. */
#pragma once

#include "distributed/exchange.h"
#include "model/model.h"

typedef struct {
    uint64_t time; /* when the partner's call began, in its own ticks */
    /* If the transfer may need the partner after that call: for how many of its ticks. */
    uint64_t open;
    uint64_t bytes; /* that are to be moved, if `open` is set */
    uint32_t call;  /* the point at which the call that may wait starts */
    og_partner_call partner;
    /* An og_call_part_kind. With OG_HAS_EDGE the call must wait; without, it has waited if the
     * partner came before it returned. */
    uint8_t flags;
} og_call_need;

typedef OG_ARRAY(og_call_need) og_need_list;

typedef struct {
    og_bytes bytes;
    og_call_need last;
} og_need_log;

/* Starts zeroed. */
typedef struct {
    OG_ARRAY(og_need_log) logs; /* by process */
    og_exchange *remote;        /* the needs of other shards' processes */
} og_needs;

/* From now on, needs may be added for the processes of any shard. All shards call it. */
void og_accept_remote_needs(og_needs *needs, const og_model *model);
void og_add_call_need(og_needs *needs, const og_model *model, uint32_t process,
                      const og_call_need *need);
/* Notes that the trace lacks a partner of a call. */
void og_add_unknown_need(og_needs *needs, const og_model *model, uint32_t process, uint32_t call);
/* Gives each shard the needs of its own processes. All shards call it. */
void og_deliver_needs(og_needs *needs, const og_model *model);
/* Replaces `list` by the needs of one process, in no order, and frees their log. Threads may take
 * those of different processes. */
void og_take_needs(og_needs *needs, uint32_t process, og_need_list *list);
void og_needs_free(og_needs *needs);

/* How much later than a call's end its partner may seem to come, and still be what it waited for.
 * Clocks that are only fitted, or presumed to agree, are never quite in step. */
static inline uint64_t og_slack_of_call(const og_clock *clock, const og_clock *partner,
                                        uint64_t length)
{
    const bool is_one_clock =
        og_share_clock(clock, partner) && clock->identity.trust == OG_CLOCK_IS_CERTAIN;
    return is_one_clock ? 0 : length / 100;
}
