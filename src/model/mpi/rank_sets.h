/* Numbers the sets of ranks that members of collectives get data from. Equal sets share a number.
 */
#pragma once

#include "base/containers/id_map.h"
#include "distributed/exchange.h"
#include "import/records/mpi.h"

enum {
    OG_ALL_RANKS = 0
};

/* Starts zeroed. */
typedef struct {
    og_id_map numbers;         /* by hash */
    og_indices ends;           /* in `ranges`, by number minus one */
    OG_ARRAY(og_range) ranges; /* those of a set are sorted, and do not touch */
} og_rank_sets;

/* `list` is as in a log of steps. A member needs itself anyway, so within one group it is added:
 * ranks that exchange among themselves then have one set. */
uint32_t og_number_sources(og_rank_sets *sets, const uint8_t *list, const og_membership *own);
/* For any set but OG_ALL_RANKS: where it lies in `ranges`. */
og_range og_ranges_of_set(const og_rank_sets *sets, uint32_t set);
/* These two take any set but OG_ALL_RANKS to another shard, which has its own numbers. */
void og_send_rank_set(const og_rank_sets *sets, uint32_t set, og_exchange *exchange,
                      uint32_t shard);
uint32_t og_receive_rank_set(og_rank_sets *sets, og_exchange *exchange);
void og_rank_sets_free(og_rank_sets *sets);

/* The sets of the members whose collectives one shard has linked. Starts zeroed. */
typedef struct {
    og_rank_sets sets;
    og_id_map by_member; /* by the hash of a collective's key and a process */
} og_listed_sources;

static inline void og_listed_sources_free(og_listed_sources *listed)
{
    og_rank_sets_free(&listed->sets);
    og_id_map_free(&listed->by_member);
}
