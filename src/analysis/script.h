/* The graph as a simulation reads it: a few bytes for each node, with all that it needs side by
 * side. A simulation jumps about, and takes nearly twice as long on the store's columns.
 *
 * A node is a row of varints:
 *
 *     with several processes: its pool of cores, which is its process plus one, or 0 for a meeting
 *     its in-degree, or 0 for a team; if that is not 1, the number of a counter
 *     its weight; of a team, also its threads and their work
 *     for each message or child that leaves before it ends: the offset plus one, and the target; 0
 *     each other successor, the onward one first; then 0
 *
 * A node is named by how many bytes back it lies. */
#pragma once

#include "analysis/weights.h"
#include "base/varint.h"

enum {
    OG_TEAM_IN_SCRIPT = 0,
    OG_POOL_OF_MEETINGS = 0 /* which need no core */
};

typedef struct {
    og_bytes bytes;
    OG_ARRAY(size_t) sources; /* the last first */
    bool names_pools;
    size_t counters;
    uint64_t max_process_work_ns;
} og_script;

og_script og_script_of(const og_weights *weights);
void og_script_free(og_script *script);

static OG_INLINE bool og_is_end_of_list(const uint8_t *at)
{
    return *at == 0;
}

static OG_INLINE const uint8_t *og_take_successor(const uint8_t **at)
{
    const uint8_t *from = *at;
    return from - og_take_varint(at);
}

static OG_INLINE void og_prefetch_successor(const uint8_t *at)
{
    __builtin_prefetch(og_take_successor(&at));
}
