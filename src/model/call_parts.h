/* The parts of MPI calls in which no data is moved: the waits for other ranks, and a few more. What
 * is left of a call is its transfer. They follow from the times of the calls, and make no edges. */
#pragma once

#include "base/io/spill.h"

/* What a part of a call is spent on. */
typedef enum {
    OG_FOR_SENDER,
    OG_FOR_RECEIVER, /* to post its receive */
    OG_FOR_ROOT,
    OG_FOR_MEMBER, /* another of a collective */
    OG_FOR_ORIGIN, /* of one-sided transfers, to complete its epoch */
    OG_FOR_TARGET, /* to expose its window */
    OG_FOR_LOCK,   /* of a window, which the partner holds */
    /* Both sides have started, but nothing moves until the partner next calls MPI. */
    OG_FOR_SENDERS_PROGRESS,
    OG_FOR_RECEIVERS_PROGRESS,
    OG_FOR_MEMBERS_PROGRESS,
    OG_FOR_TARGETS_PROGRESS,
    /* These two have no partner, and do not count as waiting. */
    OG_FOR_UNKNOWN, /* the trace cannot tell waiting from transfer */
    OG_FOR_FILE,
    OG_CALL_PART_KIND_COUNT,
} og_call_part_kind;

static inline bool og_is_waiting(og_call_part_kind kind)
{
    return kind < OG_FOR_UNKNOWN;
}

static inline bool og_is_for_progress(og_call_part_kind kind)
{
    return kind >= OG_FOR_SENDERS_PROGRESS && og_is_waiting(kind);
}

/* An MPI call of any process. Its point and its site are numbered as that process's shard does. */
typedef struct {
    uint32_t process;
    uint32_t point; /* of its start */
    uint32_t site;
} og_partner_call;

/* These are added to a part's kind, in its flags. */
enum {
    OG_PART_KIND_MASK = 15,
    OG_HAS_EDGE = 16,      /* an edge makes the same wait in the graph */
    OG_IS_FOR_NOBODY = 32, /* it is shorter than the uncertainty of the two clocks */
    /* A message that a later receive at the same site takes had been sent before its end. */
    OG_IS_OUT_OF_ORDER = 64,
};

/* Its times are in the ticks of its own process. */
typedef struct {
    uint64_t from, length;
    uint64_t apart;      /* how long before `from` the process last heard from the partner */
    uint32_t call, site; /* `call` is the point of the call's start */
    og_partner_call partner;
    uint8_t flags;
} og_call_part;

/* Starts zeroed. The parts are in the order of their calls' points, and then of time. */
typedef struct {
    og_column from, length, apart, call, site, partner, partner_call, partner_site, flags;
} og_call_parts;

void og_add_call_part(og_call_parts *parts, const og_call_part *added);
void og_set_call_part(og_call_parts *parts, size_t index, const og_call_part *part);
/* The first part whose call has this point or a later one. */
size_t og_find_call_parts(const og_call_parts *parts, uint32_t call);
void og_spill_call_parts(og_spill *spill, og_call_parts *parts);
void og_call_parts_free(og_call_parts *parts);

static OG_INLINE og_call_part og_call_part_at(const og_call_parts *parts, size_t index)
{
    return (og_call_part){og_get(&parts->from, index),
                          og_get(&parts->length, index),
                          og_get(&parts->apart, index),
                          og_get_index(&parts->call, index),
                          og_get_index(&parts->site, index),
                          {og_get_index(&parts->partner, index),
                           og_get_index(&parts->partner_call, index),
                           og_get_index(&parts->partner_site, index)},
                          (uint8_t)og_get(&parts->flags, index)};
}

static inline og_call_part_kind og_kind_of_part(const og_call_part *part)
{
    return part->flags & OG_PART_KIND_MASK;
}
