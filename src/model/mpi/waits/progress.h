/* Finds the transfers that stood still because a partner was outside MPI.
 *
 * Many an MPI moves a large message only while both sides are in some call. A trace does not show
 * that. It is inferred where a call lasts far longer than its data needs, the partner is outside
 * MPI for most of that time, and the call returns as the partner comes back. */
#pragma once

#include "model/mpi/waits/needs.h"

enum {
    OG_MAX_EAGER_BYTES = 1024 /* every MPI sends so short a message at once */
};

/* A stretch at the end of a call that no late partner explains. Its times are on the axis. */
typedef struct {
    uint64_t from_ns, to_ns;
    uint64_t closed_ns; /* when the partner's request was complete */
    uint64_t min_ns;    /* a shorter absence of the partner proves nothing */
    uint64_t away_ns;   /* the answer: for how long the partner held the transfer up */
    uint32_t process, call;
    og_partner_call partner;
    uint8_t kind;
} og_stall;

typedef OG_ARRAY(og_stall) og_stalls;

/* The time that a transfer may well take, on a slow network. */
static inline uint64_t og_plausible_transfer_ns(uint64_t bytes)
{
    enum {
        LATENCY_NS = 200000 /* beside a nanosecond for each byte */
    };
    return LATENCY_NS + OG_MIN(bytes, UINT64_MAX / 2);
}

/* The last part of each stalled call must be an empty one, at the stall's start. It becomes the
 * wait for the partner that was away longest. Frees the stalls. All shards call it. */
void og_explain_stalls(og_model *model, og_stalls *stalls);
