/* Whom the members of collectives need. That depends on who comes last, so the members are kept
 * until the time axis is settled. */
#pragma once

#include "model/mpi/rank_sets.h"
#include "model/mpi/waits/needs.h"

/* One process's part in one collective. */
typedef struct {
    uint64_t key; /* of the collective, and the same in all shards */
    /* In ticks: the start of the collective, and both ends of the call that completes it. */
    uint64_t start, waits_from, end;
    og_partner_call call;    /* that starts it */
    uint32_t waiting_call;   /* the point of the call that completes it; 0 if none does */
    uint32_t position, size; /* as in og_membership */
    uint8_t operation, flow, side;
    uint8_t zeros_in_size; /* the leading ones, of the bytes that it sends or receives */
    bool is_inter : 1, is_root : 1;
    bool gives : 1; /* an edge leaves its start, for those that get from it */
    bool gets : 1;  /* such an edge leads to its end */
} og_timed_member;

typedef OG_ARRAY(og_timed_member) og_timed_members;

/* Adds a few needs for each member, and frees the members. All shards call it. */
void og_add_needs_of_members(og_needs *needs, const og_model *model, og_timed_members *members,
                             const og_listed_sources *listed);
